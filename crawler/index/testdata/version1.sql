-- An index as version 1 wrote it. Users have such files, so never change this one.
PRAGMA application_id = 1282369641;
PRAGMA user_version = 1;
BEGIN;
CREATE TABLE pages (
  id          INTEGER PRIMARY KEY,
  url         TEXT NOT NULL UNIQUE CHECK (url GLOB 'http://*' OR url GLOB 'https://*'),
  site        TEXT NOT NULL,
  host        TEXT NOT NULL,
  address     TEXT NOT NULL,
  title       TEXT NOT NULL,
  description TEXT NOT NULL,
  headings    TEXT NOT NULL,
  anchors     TEXT NOT NULL
) STRICT;
CREATE INDEX pages_by_site ON pages (site);
CREATE INDEX pages_by_host ON pages (host);
CREATE INDEX pages_by_address ON pages (address);
CREATE TABLE links (
  source  INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
  address TEXT NOT NULL,
  hash    INTEGER NOT NULL,
  host    TEXT NOT NULL,
  text    TEXT NOT NULL,
  PRIMARY KEY (source, address, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_address ON links (address, hash);
CREATE INDEX links_by_host ON links (host);
CREATE VIRTUAL TABLE terms USING fts5 (title, links, headings, description, tokenize = ascii);
INSERT INTO terms (terms, rank) VALUES ('usermerge', 2);
CREATE TABLE stale (page INTEGER NOT NULL) STRICT;
CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN INSERT INTO stale VALUES (new.id); END;
CREATE TRIGGER page_changed AFTER UPDATE ON pages BEGIN INSERT INTO stale VALUES (new.id); END;
CREATE TRIGGER page_dropped AFTER DELETE ON pages BEGIN INSERT INTO stale VALUES (old.id); END;
CREATE TRIGGER link_added AFTER INSERT ON links BEGIN INSERT INTO stale SELECT id FROM pages WHERE address = new.address; END;
CREATE TRIGGER link_dropped AFTER DELETE ON links BEGIN INSERT INTO stale SELECT id FROM pages WHERE address = old.address; END;
CREATE TABLE results (site TEXT PRIMARY KEY, started INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE purges (domain TEXT PRIMARY KEY, started INTEGER NOT NULL) STRICT, WITHOUT ROWID;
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
CREATE TABLE demo (finished INTEGER NOT NULL) STRICT;
INSERT INTO pages VALUES
  (1, 'https://a.test/', 'a.test', 'test.a.', 'a.test', 'Káva', 'Malá kaviareň', '[{"level":1,"text":"Cœur"}]', '["Úvod"]'),
  (2, 'https://www.b.test/', 'b.test', 'test.b.www.', 'b.test', 'Straße', '', '[]', '[]');
INSERT INTO links VALUES (1, 'b.test', 2233364705, 'test.b.', 'Pekáreň');
INSERT INTO terms (rowid, title, links, headings, description) VALUES
  (1, 'kava', 'uvod', 'coeur', 'mala kaviaren'),
  (2, 'strasse', 'pekaren', '', '');
DELETE FROM stale;
INSERT INTO results VALUES ('a.test', 1577836800000000), ('b.test', 1577836800000000);
INSERT INTO purges VALUES ('gone.test', 1577836800000000);
INSERT INTO visits VALUES
  ('a.test', 1577836801000000, 1, 1, 1, 0, 1577836802000000, ''),
  ('b.test', 1577836801000000, 3, 1, 0, 4102444800000000, 1577836802000000, '');
COMMIT;
