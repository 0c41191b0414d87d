-- Times are microseconds since 1970. A host is written backwards
-- ("com.example.www."), so that a domain and all under it are one range. An
-- address is a URL without the parts that links often get wrong.

CREATE TABLE pages (
  id          INTEGER PRIMARY KEY,
  url         TEXT NOT NULL UNIQUE CHECK (url GLOB 'http://*' OR url GLOB 'https://*'),
  site        TEXT NOT NULL,
  host        TEXT NOT NULL,
  address     TEXT NOT NULL,
  title       TEXT NOT NULL,
  description TEXT NOT NULL,
  headings    TEXT NOT NULL, -- JSON
  anchors     TEXT NOT NULL  -- JSON; from the same site
) STRICT;
CREATE INDEX pages_by_site ON pages (site);
CREATE INDEX pages_by_host ON pages (host);
CREATE INDEX pages_by_address ON pages (address);

-- Links to other sites, whose targets may be stored later or never.
CREATE TABLE links (
  source  INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
  address TEXT NOT NULL,    -- of the target
  hash    INTEGER NOT NULL, -- of the text
  host    TEXT NOT NULL,    -- of the target
  text    TEXT NOT NULL,
  PRIMARY KEY (source, address, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_address ON links (address, hash);
CREATE INDEX links_by_host ON links (host);

-- What each page is found by, under the page's id. The text is folded and cut
-- into words before it gets here, so the tokenizer only has to see the spaces.
CREATE VIRTUAL TABLE terms USING fts5 (title, links, headings, description, tokenize = ascii);
INSERT INTO terms (terms, rank) VALUES ('usermerge', 2); -- or a scrub could stop early

-- The pages whose terms may be out of date. Empty between transactions.
CREATE TABLE stale (page INTEGER NOT NULL) STRICT;
CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN INSERT INTO stale VALUES (new.id); END;
CREATE TRIGGER page_changed AFTER UPDATE ON pages BEGIN INSERT INTO stale VALUES (new.id); END;
CREATE TRIGGER page_dropped AFTER DELETE ON pages BEGIN INSERT INTO stale VALUES (old.id); END;
CREATE TRIGGER link_added AFTER INSERT ON links BEGIN INSERT INTO stale SELECT id FROM pages WHERE address = new.address; END;
CREATE TRIGGER link_dropped AFTER DELETE ON links BEGIN INSERT INTO stale SELECT id FROM pages WHERE address = old.address; END;

-- When the newest result of a site started, and the newest that purged a domain.
CREATE TABLE results (site TEXT PRIMARY KEY, started INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE purges (domain TEXT PRIMARY KEY, started INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- What each site has been asked, and when it may be asked again.
CREATE TABLE visits (
  site       TEXT PRIMARY KEY,
  latest     INTEGER NOT NULL,
  spent      INTEGER NOT NULL,
  tries      INTEGER NOT NULL,
  finished   INTEGER NOT NULL,
  not_before INTEGER NOT NULL,
  rest_until INTEGER NOT NULL,
  moved_to   TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Has a row once the whole demo web is stored.
CREATE TABLE demo (finished INTEGER NOT NULL) STRICT;
