-- No column added here rewrites a table. Package list's clock.go explains the first three.

ALTER TABLE lohibot.sites
	ADD stamp      timestamptz,      -- the Started of its last result
	ADD set_at     timestamptz,      -- when its other times were set
	ADD moved_from timestamptz;      -- set_at before the clock went back

-- A lease that ends tomorrow was taken while the clock was ahead.
UPDATE lohibot.sites SET set_at = lease_until WHERE lease_until > now() + interval '1 day';

CREATE INDEX ON lohibot.sites (set_at) WHERE set_at IS NOT NULL;
CREATE INDEX ON lohibot.sites (moved_from) WHERE moved_from IS NOT NULL;
CREATE INDEX ON lohibot.sites (led_by) WHERE moves > 0;

ALTER TABLE lohibot.opt_outs
	ADD source    text NOT NULL DEFAULT '',         -- what may end it
	ADD is_erased boolean NOT NULL DEFAULT false;
CREATE INDEX ON lohibot.opt_outs (domain) WHERE NOT is_erased;

ALTER TABLE lohibot.opt_ins ADD is_logged boolean NOT NULL DEFAULT true;
CREATE INDEX ON lohibot.opt_ins (domain) WHERE NOT is_logged;

ALTER TABLE lohibot.totals
	ADD new_votes   bigint NOT NULL DEFAULT 1000000,       -- since the candidates were trimmed
	ADD purge_stamp timestamptz NOT NULL DEFAULT 'epoch';  -- the Started of the last purge

ALTER TABLE lohibot.outbox
	DROP due_at,
	ADD priority smallint NOT NULL DEFAULT 2,       -- 1 is a purge
	ADD holds_up text COLLATE "C";                  -- the site that is not visited until this is delivered
UPDATE lohibot.outbox SET priority = 1 WHERE NOT has_pages;
CREATE INDEX ON lohibot.outbox (holds_up);

-- The visit's requests. Package list's record.go has the format.
ALTER TABLE lohibot.visits ADD record text NOT NULL DEFAULT '';

-- Finds the visits whose records have requests to an address.
CREATE TABLE lohibot.servers (
	since      timestamptz,          -- of a request; the row stands for those of the next minutes too
	started_at timestamptz NOT NULL, -- of the visit
	name       text COLLATE "C",     -- the site, backwards as in mentions
	server     text COLLATE "C",
	PRIMARY KEY (name, since, server)
);
CREATE INDEX ON lohibot.servers (server, since);

-- Owners who have asked for robots.txt to be read again. A row stays for an hour after that, and so keeps the next one out.
CREATE TABLE lohibot.looks (
	id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	site      text COLLATE "C" NOT NULL UNIQUE,
	looked_at timestamptz
);
CREATE INDEX ON lohibot.looks (looked_at, id);

ALTER TABLE lohibot.opt_outs ADD is_resent boolean NOT NULL DEFAULT false; -- the rest of its site has gone to the sink again
CREATE INDEX ON lohibot.opt_outs (domain) WHERE NOT is_resent AND domain <> site;

-- How far each step of list.TakeOver has got with each list.
CREATE TABLE lohibot.imports (
	list      text,
	step      text,
	last_site text NOT NULL DEFAULT '',
	began_at  timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (list, step)
);

-- Each row of the outbox gets its job in the same transaction. River's client could
-- add it too, but the transaction would then stay open while that process is frozen.
-- The job has only the row's number, so an opt-out need not look into River's tables.
CREATE FUNCTION lohibot.queue_delivery(id bigint, priority smallint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO lohibot.river_job (kind, queue, args, priority, max_attempts, scheduled_at)
	VALUES ('lohibot_delivery', 'deliveries', jsonb_build_object('id', queue_delivery.id), queue_delivery.priority, 32767, 'epoch');
END $$;

CREATE FUNCTION lohibot.queue_new_delivery() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM lohibot.queue_delivery(new.id, new.priority);
	RETURN NULL;
END $$;

CREATE TRIGGER added AFTER INSERT ON lohibot.outbox FOR EACH ROW EXECUTE FUNCTION lohibot.queue_new_delivery();

SELECT lohibot.queue_delivery(id, priority) FROM lohibot.outbox ORDER BY id
