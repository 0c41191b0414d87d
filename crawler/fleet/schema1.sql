CREATE TABLE lohibot.sites (
	site        text COLLATE "C" PRIMARY KEY,
	seed        text,                -- NULL: not on the list, only asked for another site's robots.txt
	moves       int NOT NULL DEFAULT 0,

	epoch       bigint NOT NULL DEFAULT 0,                -- grows with each lease, and fences the holder before
	lease_until timestamptz NOT NULL DEFAULT 'epoch',
	not_before  timestamptz NOT NULL DEFAULT 'epoch',     -- the site's own wait; only ever moves later
	spent       int NOT NULL DEFAULT 0,
	resets_at   timestamptz NOT NULL DEFAULT 'epoch',     -- of spent: an interval after the last request

	due_at      timestamptz,         -- of the next visit
	wake_at     timestamptz,         -- when the sweep next queues it; later than due_at while it is queued
	put_off     int NOT NULL DEFAULT 0, -- visits in a row that must be made again
	outcome     text                 -- of the last visit
) WITH (fillfactor = 80);            -- room to update a lease without touching an index

CREATE INDEX ON lohibot.sites (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE lohibot.visits (
	site       text COLLATE "C",
	epoch      bigint,
	worker     text NOT NULL,
	via        text NOT NULL,        -- the site whose robots.txt led here, or ''
	started_at timestamptz NOT NULL DEFAULT now(),
	requests   int NOT NULL DEFAULT 0,
	pages      int NOT NULL DEFAULT 0,
	outcome    text NOT NULL DEFAULT '',
	error      text NOT NULL DEFAULT '',
	PRIMARY KEY (site, epoch)
) WITH (fillfactor = 80);

CREATE TABLE lohibot.opt_outs (
	domain text COLLATE "C" PRIMARY KEY,
	site   text COLLATE "C" NOT NULL,
	since  timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX ON lohibot.opt_outs (site);

-- Results that no sink has accepted yet.
CREATE TABLE lohibot.outbox (
	id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	result   bytea NOT NULL,         -- JSON
	started  timestamptz NOT NULL,   -- by this clock, so that the results of all machines are in order
	due_at   timestamptz NOT NULL,   -- until then, one worker is delivering it
	attempts int NOT NULL DEFAULT 0
)
