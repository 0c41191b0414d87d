ALTER TABLE lohibot_sites ADD stamp INTEGER;
ALTER TABLE lohibot_sites ADD set_at INTEGER;
ALTER TABLE lohibot_sites ADD moved_from INTEGER;
UPDATE lohibot_sites SET set_at = lease_until WHERE lease_until > unixepoch('now', '+1 day') * 1000000;
CREATE INDEX lohibot_sites_by_setting ON lohibot_sites (set_at) WHERE set_at IS NOT NULL;
CREATE INDEX lohibot_sites_moved_back ON lohibot_sites (moved_from) WHERE moved_from IS NOT NULL;
CREATE INDEX lohibot_targets ON lohibot_sites (led_by) WHERE moves > 0;

ALTER TABLE lohibot_opt_outs ADD source TEXT NOT NULL DEFAULT '';
ALTER TABLE lohibot_opt_outs ADD is_erased INTEGER NOT NULL DEFAULT 0;
CREATE INDEX lohibot_opt_outs_to_erase ON lohibot_opt_outs (domain) WHERE NOT is_erased;
ALTER TABLE lohibot_opt_ins ADD is_logged INTEGER NOT NULL DEFAULT 1;
CREATE INDEX lohibot_opt_ins_to_log ON lohibot_opt_ins (domain) WHERE NOT is_logged;

ALTER TABLE lohibot_memories DROP padding;

-- With a rowid, a row of up to 4 KB stays in its page. Without, one of over 1 KB takes a page more.
ALTER TABLE lohibot_visits RENAME TO lohibot_old_visits;
CREATE TABLE lohibot_visits (
  site       TEXT NOT NULL,
  epoch      INTEGER NOT NULL,
  worker     TEXT NOT NULL,
  via        TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  requests   INTEGER NOT NULL DEFAULT 0,
  pages      INTEGER NOT NULL DEFAULT 0,
  outcome    TEXT NOT NULL DEFAULT '',
  error      TEXT NOT NULL DEFAULT '',
  record     TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (site, epoch)
) STRICT;
INSERT INTO lohibot_visits SELECT *, '' FROM lohibot_old_visits;
DROP TABLE lohibot_old_visits;

CREATE TABLE lohibot_servers (name TEXT, since INTEGER, server TEXT, started_at INTEGER NOT NULL, PRIMARY KEY (name, since, server)) STRICT, WITHOUT ROWID;
CREATE INDEX lohibot_servers_by_address ON lohibot_servers (server, since);

CREATE TABLE lohibot_looks (id INTEGER PRIMARY KEY, site TEXT NOT NULL UNIQUE, looked_at INTEGER) STRICT;
CREATE INDEX lohibot_looks_in_order ON lohibot_looks (looked_at, id);
ALTER TABLE lohibot_opt_outs ADD is_resent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX lohibot_opt_outs_to_resend ON lohibot_opt_outs (domain) WHERE NOT is_resent AND domain <> site;

ALTER TABLE lohibot_outbox RENAME TO lohibot_old_outbox;
CREATE TABLE lohibot_outbox (
  id        INTEGER PRIMARY KEY AUTOINCREMENT, -- never used again, as one result may be in delivery twice
  started   INTEGER NOT NULL,
  priority  INTEGER NOT NULL DEFAULT 2,
  holds_up  TEXT,
  due_at    INTEGER NOT NULL DEFAULT 0,        -- of the next try; a fleet leaves that to River
  attempts  INTEGER NOT NULL DEFAULT 0,
  has_pages INTEGER NOT NULL DEFAULT 1,
  result    BLOB NOT NULL
) STRICT;
INSERT INTO lohibot_outbox (id, started, priority, attempts, has_pages, result)
SELECT id, started, 1 + has_pages, attempts, has_pages, result FROM lohibot_old_outbox;
DROP TABLE lohibot_old_outbox;
CREATE INDEX lohibot_outbox_in_order ON lohibot_outbox (priority, id, due_at);
CREATE INDEX lohibot_outbox_by_site ON lohibot_outbox (holds_up);

ALTER TABLE lohibot_totals ADD new_votes INTEGER NOT NULL DEFAULT 1000000;
ALTER TABLE lohibot_totals ADD purge_stamp INTEGER NOT NULL DEFAULT 0;
ALTER TABLE lohibot_totals ADD retired_as TEXT; -- its name in the fleet that has taken it over

-- What is left to do for Scrub.
ALTER TABLE lohibot_totals ADD erased_since INTEGER;                    -- the first opt-out since the tables were rewritten
ALTER TABLE lohibot_totals ADD erasures INTEGER NOT NULL DEFAULT 0;     -- since the write-ahead log was emptied
CREATE TRIGGER lohibot_erased AFTER UPDATE OF is_erased ON lohibot_opt_outs BEGIN
  UPDATE lohibot_totals SET erased_since = coalesce(erased_since, new.since), erasures = erasures + 1;
END;
