-- No column added here rewrites a table. Each is NULL in the rows of earlier versions.

ALTER TABLE pages.records
	ADD original text COLLATE "C",   -- the page of another site that it names as canonical
	ADD place    int;                -- among the records of its visit
CREATE INDEX ON pages.records ((pages.url_key(original) COLLATE "C")) WHERE original IS NOT NULL; -- for a purge

ALTER TABLE pages.latest
	ADD home  text COLLATE "C",      -- the first record of the last whole visit
	ADD trust float8;                -- of the last result with records, unless that had none

-- The last change of each site, and the last purge of each domain. Package feed says how they are read.
CREATE TABLE pages.changes (
	name     text COLLATE "C",
	is_purge boolean,
	txn      bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint,
	version  bigint NOT NULL DEFAULT 1,
	PRIMARY KEY (name, is_purge)
);
CREATE INDEX ON pages.changes (txn, name);
CREATE INDEX ON pages.changes (txn) WHERE is_purge;

CREATE PROCEDURE pages.note_changes(names text[], are_purges boolean) LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO pages.changes AS c (name, is_purge) SELECT DISTINCT unnest(names), are_purges
	ON CONFLICT (name, is_purge) DO UPDATE SET txn = DEFAULT, version = c.version + 1;
END $$;

DROP PROCEDURE pages.put;

-- The four steps of crawler.Sink. As one statement it costs one round trip, and
-- a worker that freezes cannot hold its locks.
CREATE PROCEDURE pages.put(
	of_site text, visit_started timestamptz, purge text[], only_purge boolean,
	replace boolean, gone text[], new_records jsonb, new_links jsonb, site_trust float8
) LANGUAGE plpgsql AS $$
DECLARE
	domain text;
	low text;
	high text;
	stored int;
	altered text[];
	has_dropped boolean;
	first_url text := new_records->0->>'url';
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
		WITH rest AS (
			UPDATE pages.records SET anchors = '{}'
			WHERE site IN (SELECT site FROM pages.records WHERE host_key >= low AND host_key < high) AND NOT (host_key >= low AND host_key < high)
			RETURNING site)
		SELECT ARRAY(SELECT site FROM rest) INTO altered;
		DELETE FROM pages.records WHERE host_key >= low AND host_key < high;
		has_dropped := FOUND;
		WITH copies AS (
			UPDATE pages.records SET original = NULL
			WHERE original IS NOT NULL AND pages.url_key(original) COLLATE "C" >= low AND pages.url_key(original) COLLATE "C" < high
			RETURNING site)
		SELECT altered || ARRAY(SELECT site FROM copies) INTO altered;
		DELETE FROM pages.links WHERE target_key >= low AND target_key < high;
		IF FOUND OR has_dropped THEN -- visits that meet an opted-out domain purge it again and again
			CALL pages.note_changes(ARRAY[domain], true);
		END IF;
		CALL pages.note_changes(altered, false);
		INSERT INTO pages.purged AS p VALUES (low, visit_started)
		ON CONFLICT (host_key) DO UPDATE SET started = greatest(p.started, visit_started);
	END LOOP;
	IF only_purge THEN
		RETURN;
	END IF;

	INSERT INTO pages.latest AS l VALUES (of_site, visit_started, first_url, nullif(site_trust, 0))
	ON CONFLICT (site) DO UPDATE SET started = visit_started,
		home = CASE WHEN replace THEN first_url ELSE coalesce(l.home, first_url) END,
		trust = CASE WHEN first_url IS NULL THEN l.trust ELSE excluded.trust END
	WHERE l.started <= visit_started;
	IF NOT FOUND THEN
		RETURN;
	END IF;
	CALL pages.note_changes(ARRAY[of_site], false);

	IF replace THEN
		DELETE FROM pages.records WHERE site = of_site;
	END IF;
	DELETE FROM pages.records WHERE url = ANY (gone || ARRAY(SELECT r->>'url' FROM jsonb_array_elements(new_records) AS r));

	INSERT INTO pages.records (url, page_key, site, title, description, headings, anchors, place, original)
	SELECT url, page_key, of_site, title, description, coalesce(headings, '[]'), coalesce(anchors, '{}'), place,
		CASE WHEN original IS NULL OR pages.purged_after(original, visit_started) THEN NULL ELSE original END
	FROM jsonb_to_recordset(new_records) AS r (url text, page_key text, title text, description text, headings jsonb, anchors text[], place int, original text)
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
