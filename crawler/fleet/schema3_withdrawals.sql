-- The last opt-out of each domain, and the last removal of each site. Followers
-- read them here, as only a worker takes them to the schema pages.
CREATE TABLE lohibot.withdrawals (
	name     text COLLATE "C",
	is_purge boolean,                -- an opt-out
	stamp    timestamptz NOT NULL,   -- the Started of the result that a worker delivers for it
	txn      bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint, -- these two as in pages.changes
	version  bigint NOT NULL DEFAULT 1,
	PRIMARY KEY (name, is_purge)
);
CREATE INDEX ON lohibot.withdrawals (txn);

INSERT INTO lohibot.withdrawals (name, is_purge, stamp)
SELECT domain, true, since FROM lohibot.opt_outs UNION ALL SELECT site, false, now() FROM lohibot.sites WHERE removed AND seed IS NULL;

CREATE FUNCTION lohibot.note_withdrawal() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
	noted lohibot.withdrawals;
BEGIN
	noted.is_purge := tg_table_name = 'opt_outs';
	IF noted.is_purge THEN
		SELECT new.domain, purge_stamp INTO noted.name, noted.stamp FROM lohibot.totals;
	ELSE
		SELECT new.site, coalesce(new.stamp, now()) INTO noted.name, noted.stamp;
	END IF;
	INSERT INTO lohibot.withdrawals AS w (name, is_purge, stamp) VALUES (noted.name, noted.is_purge, noted.stamp)
	ON CONFLICT (name, is_purge) DO UPDATE SET stamp = greatest(w.stamp, excluded.stamp), txn = DEFAULT, version = w.version + 1;
	RETURN NULL;
END $$;

CREATE TRIGGER withdrawn AFTER INSERT ON lohibot.opt_outs FOR EACH ROW EXECUTE FUNCTION lohibot.note_withdrawal();
CREATE TRIGGER withdrawn AFTER UPDATE OF seed ON lohibot.sites FOR EACH ROW
	WHEN (new.seed IS NULL AND old.seed IS NOT NULL) EXECUTE FUNCTION lohibot.note_withdrawal()
