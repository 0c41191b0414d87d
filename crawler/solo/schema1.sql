-- The tables of package fleet, whose scripts describe the columns. Times are
-- microseconds since 1970, and 0 stands for "never".

CREATE TABLE lohibot_sites (
  site         TEXT PRIMARY KEY,
  seed         TEXT,
  moves        INTEGER NOT NULL DEFAULT 0,
  led_by       TEXT NOT NULL DEFAULT '',
  removed      INTEGER NOT NULL DEFAULT 0,
  not_admitted INTEGER NOT NULL DEFAULT 0,
  wait_cleared INTEGER NOT NULL DEFAULT 0,
  epoch        INTEGER NOT NULL DEFAULT 0,
  lease_until  INTEGER NOT NULL DEFAULT 0,
  not_before   INTEGER NOT NULL DEFAULT 0,
  spent        INTEGER NOT NULL DEFAULT 0,
  resets_at    INTEGER NOT NULL DEFAULT 0,
  due_at       INTEGER,
  wake_at      INTEGER,
  put_off      INTEGER NOT NULL DEFAULT 0,
  unchanged    INTEGER NOT NULL DEFAULT 0,
  first_failed INTEGER NOT NULL DEFAULT 0,
  last_failed  INTEGER NOT NULL DEFAULT 0,
  dead_for     INTEGER NOT NULL DEFAULT 0,
  outcome      TEXT
) STRICT, WITHOUT ROWID;
CREATE INDEX lohibot_sites_by_wake ON lohibot_sites (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX lohibot_sites_unvisited ON lohibot_sites (due_at) WHERE outcome IS NULL AND seed IS NOT NULL;

CREATE TABLE lohibot_visits (
  site       TEXT,
  epoch      INTEGER,
  worker     TEXT NOT NULL,
  via        TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  requests   INTEGER NOT NULL DEFAULT 0,
  pages      INTEGER NOT NULL DEFAULT 0,
  outcome    TEXT NOT NULL DEFAULT '',
  error      TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (site, epoch)
) STRICT, WITHOUT ROWID;

CREATE TABLE lohibot_opt_outs (domain TEXT PRIMARY KEY, site TEXT NOT NULL, since INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX lohibot_opt_outs_by_site ON lohibot_opt_outs (site);
CREATE TABLE lohibot_opt_ins (domain TEXT PRIMARY KEY, since INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- When SQLite moves the start of a row to another page, it may leave a copy that
-- secure_delete never finds. The rest of a long row has pages of its own, which
-- do not move. So the two tables that hold pages' text have a page of padding before it.

CREATE TABLE lohibot_outbox (
  id        INTEGER PRIMARY KEY AUTOINCREMENT, -- never used again, as one result may be in delivery twice
  started   INTEGER NOT NULL,
  due_at    INTEGER NOT NULL,
  attempts  INTEGER NOT NULL DEFAULT 0,
  has_pages INTEGER NOT NULL DEFAULT 1,
  padding   BLOB DEFAULT (zeroblob(4096)),
  result    BLOB NOT NULL
) STRICT;
CREATE INDEX lohibot_outbox_by_due ON lohibot_outbox (due_at);
CREATE INDEX lohibot_outbox_with_pages ON lohibot_outbox (id) WHERE has_pages;

CREATE TABLE lohibot_memories (site TEXT PRIMARY KEY, padding BLOB DEFAULT (zeroblob(4096)), memory TEXT NOT NULL) STRICT;
CREATE TABLE lohibot_mentions (site TEXT, host TEXT, PRIMARY KEY (site, host)) STRICT, WITHOUT ROWID;
CREATE INDEX lohibot_mentions_by_host ON lohibot_mentions (host);

CREATE TABLE lohibot_totals (
  sites       INTEGER NOT NULL,
  answered_at INTEGER NOT NULL,
  interval    INTEGER -- the Config.Interval by which the sites' times were set
) STRICT;
INSERT INTO lohibot_totals VALUES (0, 0, NULL);

CREATE TRIGGER lohibot_site_added AFTER INSERT ON lohibot_sites WHEN new.seed IS NOT NULL BEGIN
  UPDATE lohibot_totals SET sites = sites + 1;
END;
CREATE TRIGGER lohibot_site_changed AFTER UPDATE OF seed ON lohibot_sites BEGIN
  UPDATE lohibot_totals SET sites = sites + (new.seed IS NOT NULL) - (old.seed IS NOT NULL);
END;
CREATE TRIGGER lohibot_site_deleted AFTER DELETE ON lohibot_sites WHEN old.seed IS NOT NULL BEGIN
  UPDATE lohibot_totals SET sites = sites - 1;
END;

CREATE TABLE lohibot_votes (
  target TEXT,
  voter  TEXT,
  source TEXT NOT NULL,
  share  REAL NOT NULL,
  PRIMARY KEY (target, voter)
) STRICT, WITHOUT ROWID;
CREATE INDEX lohibot_votes_by_source ON lohibot_votes (source);

CREATE TABLE lohibot_trust (site TEXT PRIMARY KEY, received REAL NOT NULL, candidate INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX lohibot_candidates ON lohibot_trust (received) WHERE candidate;

CREATE TRIGGER lohibot_vote_added AFTER INSERT ON lohibot_votes BEGIN
  INSERT INTO lohibot_trust
  VALUES (new.target, new.share, NOT EXISTS (SELECT 1 FROM lohibot_sites WHERE site = new.target AND (seed IS NOT NULL OR removed)))
  ON CONFLICT (site) DO UPDATE SET received = received + new.share;
END;
CREATE TRIGGER lohibot_vote_changed AFTER UPDATE ON lohibot_votes BEGIN
  UPDATE lohibot_trust SET received = max(0, received - old.share + new.share) WHERE site = old.target;
END;
CREATE TRIGGER lohibot_vote_deleted AFTER DELETE ON lohibot_votes BEGIN
  UPDATE lohibot_trust SET received = max(0, received - old.share) WHERE site = old.target;
  DELETE FROM lohibot_trust WHERE site = old.target AND NOT EXISTS (SELECT 1 FROM lohibot_votes WHERE target = old.target);
END;
