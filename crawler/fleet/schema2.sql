-- The start of 1970 stands for "never". No column added here rewrites a table.

ALTER TABLE lohibot.sites
	ADD unchanged    int NOT NULL DEFAULT 0,               -- these four as in schedule.Standing
	ADD first_failed timestamptz NOT NULL DEFAULT 'epoch',
	ADD last_failed  timestamptz NOT NULL DEFAULT 'epoch',
	ADD dead_for     interval NOT NULL DEFAULT '0',
	ADD removed      boolean NOT NULL DEFAULT false,       -- then neither a link nor a move lists it again
	ADD not_admitted boolean NOT NULL DEFAULT false,       -- Config.Admit refused its last visit
	ADD wait_cleared boolean NOT NULL DEFAULT false,       -- a worker may remember a wait that no longer holds
	ADD led_by       text NOT NULL DEFAULT '';             -- the site that linked or moved to it

CREATE INDEX ON lohibot.sites (due_at) WHERE outcome IS NULL AND seed IS NOT NULL;

ALTER TABLE lohibot.outbox ADD has_pages boolean NOT NULL DEFAULT true;
CREATE INDEX ON lohibot.outbox (due_at, id);
CREATE INDEX ON lohibot.outbox (id) WHERE has_pages;

CREATE TABLE lohibot.opt_ins (
	domain text COLLATE "C" PRIMARY KEY,
	since  timestamptz NOT NULL
);

CREATE TABLE lohibot.memories (
	site   text COLLATE "C" PRIMARY KEY,
	memory text NOT NULL
);

-- The hosts that a site's memory has words about.
CREATE TABLE lohibot.mentions (
	site text COLLATE "C",
	host text COLLATE "C",           -- backwards: "com.example.www."
	PRIMARY KEY (site, host)
);

CREATE INDEX ON lohibot.mentions (host);

-- Has one row.
CREATE TABLE lohibot.totals (
	sites       bigint NOT NULL,     -- on the list
	answered_at timestamptz NOT NULL -- when any site last gave a page, to within a minute
);

INSERT INTO lohibot.totals SELECT count(*), 'epoch' FROM lohibot.sites WHERE seed IS NOT NULL;

CREATE FUNCTION lohibot.count_new_sites() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	UPDATE lohibot.totals SET sites = sites + n FROM (SELECT count(seed) AS n FROM added) AS counted WHERE n > 0;
	RETURN NULL;
END $$;

CREATE FUNCTION lohibot.count_changed_site() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	UPDATE lohibot.totals SET sites = sites + (new.seed IS NOT NULL)::int - (old.seed IS NOT NULL)::int;
	RETURN NULL;
END $$;

CREATE TRIGGER added AFTER INSERT ON lohibot.sites REFERENCING NEW TABLE AS added EXECUTE FUNCTION lohibot.count_new_sites();
CREATE TRIGGER changed AFTER UPDATE OF seed ON lohibot.sites FOR EACH ROW
	WHEN ((new.seed IS NULL) <> (old.seed IS NULL)) EXECUTE FUNCTION lohibot.count_changed_site();
CREATE TRIGGER deleted AFTER DELETE ON lohibot.sites FOR EACH ROW EXECUTE FUNCTION lohibot.count_changed_site();

CREATE TABLE lohibot.votes (
	target text COLLATE "C",
	voter  text COLLATE "C",         -- the source, or its hosting suffix
	source text COLLATE "C" NOT NULL,
	share  float8 NOT NULL,
	PRIMARY KEY (target, voter)
);

CREATE INDEX ON lohibot.votes (source);

-- The sum of the votes for each site that has any.
CREATE TABLE lohibot.trust (
	site      text COLLATE "C" PRIMARY KEY,
	received  float8 NOT NULL,
	candidate boolean NOT NULL       -- neither listed nor removed
);

CREATE INDEX ON lohibot.trust (received) WHERE candidate;

CREATE FUNCTION lohibot.sum_votes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	IF tg_op = 'INSERT' THEN
		INSERT INTO lohibot.trust AS t
		VALUES (new.target, new.share, NOT EXISTS (SELECT FROM lohibot.sites WHERE site = new.target AND (seed IS NOT NULL OR removed)))
		ON CONFLICT (site) DO UPDATE SET received = t.received + new.share;
	ELSIF EXISTS (SELECT FROM lohibot.votes WHERE target = old.target) THEN
		UPDATE lohibot.trust SET received = greatest(0, received - old.share + coalesce(new.share, 0)) WHERE site = old.target;
	ELSE
		DELETE FROM lohibot.trust WHERE site = old.target;
	END IF;
	RETURN NULL;
END $$;

CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON lohibot.votes FOR EACH ROW EXECUTE FUNCTION lohibot.sum_votes()
