-- A host backwards, with a dot at the end: all under a domain is then one range of an index.
CREATE FUNCTION pages.host_key(host text) RETURNS text LANGUAGE sql IMMUTABLE
	RETURN reverse(host) || '.';

CREATE FUNCTION pages.url_key(url text) RETURNS text LANGUAGE sql IMMUTABLE
	RETURN pages.host_key(split_part(split_part(url, '/', 3), ':', 1));

CREATE TABLE pages.records (
	url         text COLLATE "C" PRIMARY KEY,
	site        text COLLATE "C" NOT NULL,
	host_key    text COLLATE "C" NOT NULL GENERATED ALWAYS AS (pages.url_key(url)) STORED,
	title       text NOT NULL,
	description text NOT NULL,
	headings    jsonb NOT NULL,
	anchors     text[] NOT NULL
);
CREATE INDEX ON pages.records (site);
CREATE INDEX ON pages.records (host_key);

-- Links to other sites. They need no target, which may be crawled later.
CREATE TABLE pages.links (
	source     text COLLATE "C" NOT NULL REFERENCES pages.records ON DELETE CASCADE,
	target     text COLLATE "C" NOT NULL,
	target_key text COLLATE "C" NOT NULL GENERATED ALWAYS AS (pages.url_key(target)) STORED,
	text       text NOT NULL
);
CREATE INDEX ON pages.links (source);
CREATE INDEX ON pages.links (target_key, target);

CREATE TABLE pages.latest (site text COLLATE "C" PRIMARY KEY, started timestamptz NOT NULL);
CREATE TABLE pages.purged (host_key text COLLATE "C" PRIMARY KEY, started timestamptz NOT NULL);

-- What an indexer reads: each record with the link text from its own site and from others.
CREATE VIEW pages.joined AS
SELECT url, title, description, headings,
	anchors || ARRAY(SELECT DISTINCT text FROM pages.links WHERE target_key = host_key AND target = url AND text <> '') AS anchors
FROM pages.records;

-- Whether a domain above url was purged after a given time.
CREATE FUNCTION pages.purged_after(url text, since timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
	keys text[] := '{}';
	key text := '';
	label text;
BEGIN
	FOREACH label IN ARRAY string_to_array(rtrim(pages.url_key(url), '.'), '.') LOOP
		key := key || label || '.';
		keys := keys || key;
	END LOOP;
	RETURN EXISTS (SELECT FROM pages.purged WHERE host_key = ANY (keys) AND started > since);
END $$;

-- The four steps of crawler.Sink. As one statement it costs one round trip, and
-- a worker that freezes cannot hold its locks.
CREATE PROCEDURE pages.put(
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

	INSERT INTO pages.records (url, site, title, description, headings, anchors)
	SELECT url, of_site, title, description, coalesce(headings, '[]'), coalesce(anchors, '{}')
	FROM jsonb_to_recordset(new_records) AS r (url text, title text, description text, headings jsonb, anchors text[])
	WHERE NOT pages.purged_after(url, visit_started);
	GET DIAGNOSTICS stored = ROW_COUNT;
	IF stored < jsonb_array_length(new_records) THEN
		UPDATE pages.records SET anchors = '{}' WHERE site = of_site AND new_records @> jsonb_build_array(jsonb_build_object('url', url));
	END IF;

	INSERT INTO pages.links (source, target, text)
	SELECT l."from", l."to", l.text
	FROM jsonb_to_recordset(new_links) AS l ("from" text, "to" text, text text)
	WHERE NOT pages.purged_after(l."from", visit_started) AND NOT pages.purged_after(l."to", visit_started);
END $$
