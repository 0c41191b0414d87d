-- Version 2 replaces all that is derived from the pages and links, and leaves
-- those as they are. The upgrade then builds the entries of the stale sites.

DROP TABLE terms;

-- What the pages of a site share. A site without pages has no row.
CREATE TABLE sites (
  site    TEXT PRIMARY KEY,
  trust   INTEGER NOT NULL DEFAULT 7, -- from 0 to 7, which is a seed's
  start   TEXT NOT NULL DEFAULT '',   -- the first URL of the last whole visit
  weights TEXT NOT NULL DEFAULT '',   -- of the words that its inner pages inherit
  profile TEXT NOT NULL DEFAULT '{}'  -- JSON
) STRICT;

-- What each page is ranked by.
CREATE TABLE entries (
  page    INTEGER PRIMARY KEY,
  place   INTEGER NOT NULL, -- its rowid in terms
  digest  INTEGER NOT NULL, -- of the entry, to tell when it need not be written
  site    TEXT NOT NULL,
  prior   REAL NOT NULL,
  weights TEXT NOT NULL
) STRICT;

-- What each page is found by. The text is folded and cut into words before it
-- gets here, so the tokenizer only has to see the spaces.
CREATE VIRTUAL TABLE terms USING fts5 (
  best, own, host, inherited,
  tokenize = "ascii tokenchars '.-_=@|'", content = '', contentless_delete = 1
);
INSERT INTO terms (terms, rank) VALUES ('usermerge', 2); -- or a scrub could stop early

-- Every word of the entries, and on how many pages it stands.
CREATE TABLE vocabulary (word TEXT PRIMARY KEY, pages INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE waiting_counts (changes TEXT NOT NULL) STRICT; -- JSON; still to be added to vocabulary.pages
CREATE TABLE stems (stem TEXT NOT NULL, word TEXT NOT NULL, PRIMARY KEY (stem, word)) STRICT, WITHOUT ROWID;

-- The sites whose profiles may be out of date. Empty between transactions, once the upgrade is done.
CREATE TABLE stale_sites (site TEXT NOT NULL) STRICT;
CREATE INDEX stale_sites_by_site ON stale_sites (site);
CREATE TRIGGER site_grew AFTER INSERT ON pages BEGIN INSERT INTO stale_sites VALUES (new.site); END;
CREATE TRIGGER site_changed AFTER UPDATE ON pages BEGIN INSERT INTO stale_sites VALUES (old.site), (new.site); END;
CREATE TRIGGER site_shrank AFTER DELETE ON pages BEGIN INSERT INTO stale_sites VALUES (old.site); END;
CREATE TRIGGER site_rated AFTER UPDATE OF trust, start ON sites BEGIN INSERT INTO stale_sites VALUES (new.site); END;
DROP TRIGGER page_added;
DROP TRIGGER page_changed;
INSERT INTO stale_sites SELECT DISTINCT site FROM pages;

-- Has a row once the whole demo web is stored or a real crawl has begun. The
-- table visits stays until the crawl list has taken its rows over.
CREATE TABLE crawler (user_agent TEXT NOT NULL) STRICT;
INSERT INTO crawler SELECT '' WHERE EXISTS (SELECT 1 FROM demo) OR EXISTS (SELECT 1 FROM visits);
DROP TABLE demo;
