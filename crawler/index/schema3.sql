-- Version 3 reads texts anew, so the upgrade builds all entries again. The
-- pages stay as they are.

-- A hash of the address of the page on another site that this one names as canonical, or 0.
ALTER TABLE pages ADD COLUMN original INTEGER NOT NULL DEFAULT 0;

-- A page's links to other sites, whose targets may be stored later or never.
CREATE TABLE outlinks (page INTEGER PRIMARY KEY, links TEXT NOT NULL) STRICT;
CREATE TABLE backlinks (host TEXT, key INTEGER, source INTEGER, PRIMARY KEY (host, key, source)) STRICT, WITHOUT ROWID;

-- The upgrade moves the rows of this table into those two, and leaves it empty.
DROP TRIGGER link_added;
DROP TRIGGER link_dropped;
DROP INDEX links_by_address;
DROP INDEX links_by_host;
ALTER TABLE links RENAME TO old_links;

-- Hashes of the texts that stand on several of the site's pages.
ALTER TABLE sites ADD COLUMN repeated BLOB;

DROP TABLE entries;
CREATE TABLE entries (
  page       INTEGER PRIMARY KEY,
  place      INTEGER NOT NULL, -- its rowid in terms
  digest     INTEGER NOT NULL, -- of the entry, to tell when it need not be written
  site       TEXT NOT NULL,
  prior      REAL NOT NULL,
  is_contact INTEGER NOT NULL,
  identity   INTEGER NOT NULL, -- a hash of its address, title and headings
  copy_of    INTEGER NOT NULL, -- the identity that its original would have, or 0
  names      TEXT NOT NULL,    -- of its site, as they stand in vocabulary; only a home page has them
  weights    TEXT NOT NULL
) STRICT;

-- The words that have no stems yet. Empty between transactions.
CREATE TABLE new_words (word TEXT NOT NULL) STRICT;
CREATE TRIGGER word_added AFTER INSERT ON vocabulary BEGIN INSERT INTO new_words VALUES (new.word); END;

INSERT INTO terms (terms) VALUES ('delete-all');
DELETE FROM vocabulary;
DELETE FROM waiting_counts;
DELETE FROM stems;
INSERT INTO stale_sites SELECT DISTINCT site FROM pages;

-- Has one row.
CREATE TABLE upkeep (
  scrubs_due INTEGER NOT NULL, -- how often a scrub has been asked for since the last one began
  opt_outs   INTEGER NOT NULL, -- a hash of the opt-out list that was last applied, or 0
  is_open    INTEGER NOT NULL  -- a program has the index open, or was killed while it had
) STRICT;
INSERT INTO upkeep VALUES (EXISTS (SELECT 1 FROM purges), 0, false);

-- How far the index has followed a fleet. It has one row at most.
CREATE TABLE feed (position TEXT NOT NULL) STRICT;
