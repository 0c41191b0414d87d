-- A link meets its page by crawler.PageKey, which the workers work out. The rows
-- that are here already get theirs from this copy of the rule, which is then dropped.
CREATE FUNCTION pages.page_key(url text) RETURNS text LANGUAGE sql IMMUTABLE
	RETURN regexp_replace(url, '^[a-z]+://(www[.])?|/$', '', 'g');
ALTER TABLE pages.records ADD page_key text COLLATE "C" NOT NULL GENERATED ALWAYS AS (pages.page_key(url)) STORED;
ALTER TABLE pages.records ALTER page_key DROP EXPRESSION;
DROP INDEX pages.links_target_key_target_idx;
ALTER TABLE pages.links ADD page_key text COLLATE "C" NOT NULL GENERATED ALWAYS AS (pages.page_key(target)) STORED;
ALTER TABLE pages.links ALTER page_key DROP EXPRESSION;
DROP FUNCTION pages.page_key;

CREATE INDEX ON pages.links (target_key); -- for a purge
CREATE INDEX ON pages.links (page_key);

CREATE OR REPLACE VIEW pages.joined AS
SELECT url, title, description, headings,
	anchors || ARRAY(SELECT DISTINCT text FROM pages.links l WHERE l.page_key = r.page_key AND text <> '') AS anchors
FROM pages.records r;

-- The four steps of crawler.Sink. As one statement it costs one round trip, and
-- a worker that freezes cannot hold its locks.
CREATE OR REPLACE PROCEDURE pages.put(
	of_site text, visit_started timestamptz, purge text[], only_purge boolean,
	replace boolean, gone text[], new_records jsonb, new_links jsonb
) LANGUAGE plpgsql AS $$
DECLARE
	domain text;
	low text;
	high text;
	stored int;
BEGIN
	-- A purge waits for the results being stored, so none can slip in beside it.
	IF cardinality(purge) > 0 THEN
		PERFORM pg_advisory_xact_lock(hashtext('pages.put'));
	ELSE
		PERFORM pg_advisory_xact_lock_shared(hashtext('pages.put'));
	END IF;

	FOREACH domain IN ARRAY coalesce(purge, '{}') LOOP
		low := pages.host_key(domain);
		high := rtrim(low, '.') || '/'; -- the character after the dot
		DELETE FROM pages.records WHERE host_key >= low AND host_key < high;
		IF FOUND THEN
			UPDATE pages.records SET anchors = '{}' WHERE site = of_site;
		END IF;
		DELETE FROM pages.links WHERE target_key >= low AND target_key < high;
		INSERT INTO pages.purged AS p VALUES (low, visit_started)
		ON CONFLICT (host_key) DO UPDATE SET started = greatest(p.started, visit_started);
	END LOOP;
	IF only_purge THEN
		RETURN;
	END IF;

	INSERT INTO pages.latest AS l VALUES (of_site, visit_started)
	ON CONFLICT (site) DO UPDATE SET started = visit_started WHERE l.started <= visit_started;
	IF NOT FOUND THEN
		RETURN;
	END IF;

	IF replace THEN
		DELETE FROM pages.records WHERE site = of_site;
	END IF;
	DELETE FROM pages.records WHERE url = ANY (gone || ARRAY(SELECT r->>'url' FROM jsonb_array_elements(new_records) AS r));

	INSERT INTO pages.records (url, page_key, site, title, description, headings, anchors)
	SELECT url, page_key, of_site, title, description, coalesce(headings, '[]'), coalesce(anchors, '{}')
	FROM jsonb_to_recordset(new_records) AS r (url text, page_key text, title text, description text, headings jsonb, anchors text[])
	WHERE NOT pages.purged_after(url, visit_started);
	GET DIAGNOSTICS stored = ROW_COUNT;
	IF stored < jsonb_array_length(new_records) THEN
		UPDATE pages.records SET anchors = '{}' WHERE site = of_site AND new_records @> jsonb_build_array(jsonb_build_object('url', url));
	END IF;

	INSERT INTO pages.links (source, target, page_key, text)
	SELECT l."from", l."to", l.page_key, l.text
	FROM jsonb_to_recordset(new_links) AS l ("from" text, "to" text, page_key text, text text)
	WHERE NOT pages.purged_after(l."from", visit_started) AND NOT pages.purged_after(l."to", visit_started);
END $$
