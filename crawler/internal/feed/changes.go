package feed

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler/internal/pages"
	"github.com/lohisoft/lohibot/crawler/internal/postgres"
)

// patience is how long the database may take over a query before it counts as down.
const patience = 10 * time.Second

// A source is the database of a fleet. No transaction outlasts a query, so a follower holds up no vacuum.
type source struct {
	pool  *pgxpool.Pool
	list  postgres.Schema
	trust func(context.Context, ...string) (map[string]float64, error)
}

// query has PostgreSQL plan the statement anew each time. A plan cached while a
// table was nearly empty would scan all of it once it is large.
func query[T any](ctx context.Context, s source, scan pgx.RowToFunc[T], sql string, args pgx.NamedArgs) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	rows, _ := s.pool.Query(ctx, sql, pgx.QueryExecModeExec, args) // CollectRows reports the error
	return pgx.CollectRows(rows, scan)
}

const (
	// xmin is the transaction that wrote a row. It matches txn unless the row was
	// restored from a dump, in which case txn is another server's number.
	allChanges = `(
		SELECT name, is_purge, txn, version, xmin, false AS is_withdrawal FROM pages.changes UNION ALL
		SELECT name, is_purge, txn, version, xmin, true FROM lohibot.withdrawals) AS c`
	isOurs = `xmin::text::bigint = txn % 4294967296`
)

// A head is the state of the database at one moment.
type head struct {
	Database string
	Witness  witness
	Mark     mark

	now       time.Time // by its clock
	continues bool      // the sink's position is valid here: this is the same database, and not an older copy
}

// look returns the head of the database.
func (s source) look(ctx context.Context, at position) (head, error) {
	if err := s.checkSchemas(ctx); err != nil {
		return head{}, err
	}
	asked := time.Now()
	heads, err := query(ctx, s, func(row pgx.CollectableRow) (h head, _ error) {
		w := &h.Witness
		h.Mark.At = asked
		err := row.Scan(&h.Database, &h.continues, &h.now, &w.Name, &w.IsPurge, &w.IsWithdrawal, &w.Txn, &w.Version, &h.Mark.Next, &h.Mark.Open)
		return h, err
	}, `
		SELECT database, continues, now(),
			coalesce(name, ''), coalesce(is_purge, false), coalesce(is_withdrawal, false), coalesce(txn, 0), coalesce(version, 0), next,
			ARRAY(
				SELECT x::text::bigint FROM pg_snapshot_xip(snapshot) AS x WHERE x::text::bigint < next
				UNION -- a replica's snapshot does not list them
				SELECT x FROM (
					SELECT unnest(@open::bigint[]) WHERE continues UNION ALL
					SELECT generate_series(greatest(known, oldest), next - 1) WHERE pg_is_in_recovery()) AS unsure (x)
				WHERE x >= oldest AND pg_is_in_recovery() AND pg_xact_status(x::text::xid8) = 'in progress'
				ORDER BY 1)
		FROM pg_current_snapshot() AS snapshot
		LEFT JOIN LATERAL (SELECT * FROM `+allChanges+` WHERE txn < pg_snapshot_xmax(snapshot)::text::bigint ORDER BY txn DESC LIMIT 1) AS newest ON true,
		LATERAL (SELECT xmin || ' ' || extract(epoch FROM applied_at) AS database FROM pages.versions WHERE version = 1) AS identity,
		LATERAL (SELECT database = @database AND @next::bigint <= pg_snapshot_xmax(snapshot)::text::bigint AND (@version::bigint = 0 OR EXISTS (
			SELECT FROM `+allChanges+` WHERE name = @name AND is_purge = @is_purge AND is_withdrawal = @is_withdrawal
				AND (version > @version OR version = @version AND txn = @txn))) AS continues) AS history,
		LATERAL (SELECT CASE WHEN continues THEN @next::bigint ELSE 0 END AS known, pg_snapshot_xmin(snapshot)::text::bigint AS oldest) AS low,
		LATERAL (SELECT greatest(known, txn + 1) AS next) AS high`,
		pgx.NamedArgs{
			"database": at.Database, "next": at.Urgent.Next, "open": at.Urgent.Open, "name": at.Witness.Name,
			"is_purge": at.Witness.IsPurge, "is_withdrawal": at.Witness.IsWithdrawal, "txn": at.Witness.Txn, "version": at.Witness.Version,
		})
	if err == nil && len(heads) == 0 {
		err = errors.New("the table pages.versions has lost its first row")
	}
	if err != nil {
		return head{}, err
	}
	return heads[0], nil
}

// checkSchemas is asked in each round, as a follower may outlive a migration.
func (s source) checkSchemas(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := s.list.Check(ctx, s.pool); err != nil {
		return err
	}
	return pages.Schema.Check(ctx, s.pool)
}

// urgentBetween returns the purges and removals between two marks, the newest first.
func (s source) urgentBetween(ctx context.Context, from, to mark) ([]change, error) {
	if from.equals(to) {
		return nil, nil
	}
	return query(ctx, s, pgx.RowToStructByPos[change], `
		SELECT name, is_purge, max(txn) FROM `+allChanges+`
		WHERE (is_purge OR is_withdrawal) AND (txn = ANY(@open::bigint[]) OR txn >= @from AND txn < @to) AND `+isOurs+`
		GROUP BY name, is_purge ORDER BY 3 DESC, name`,
		pgx.NamedArgs{"open": from.Open, "from": from.Next, "to": to.Next})
}

// hasUrgent reports whether a purge or a removal is known to have come after a position.
func (s source) hasUrgent(ctx context.Context, at position) bool {
	head, err := s.look(ctx, at)
	if err != nil {
		return false
	}
	news, _ := s.urgentBetween(ctx, at.Urgent, head.Mark) // the next round reports an error that lasts
	return len(news) > 0
}

// allWithdrawn returns the domains that are opted out, and the sites that were ever removed, the newest first.
func (s source) allWithdrawn(ctx context.Context) ([]change, error) {
	return query(ctx, s, pgx.RowToStructByPos[change], `
		SELECT name, is_purge, txn FROM lohibot.withdrawals
		WHERE NOT is_purge OR EXISTS (SELECT FROM lohibot.opt_outs WHERE domain = name) ORDER BY stamp DESC`, nil)
}

// changedSites returns up to limit sites that changed between two marks, oldest
// change first, starting past the change after.
func (s source) changedSites(ctx context.Context, from, to mark, after change, limit int) ([]change, error) {
	later := after
	if later.Txn < from.Next {
		later = change{Txn: from.Next}
	}
	const first = `(SELECT name, is_purge, txn FROM pages.changes WHERE NOT is_purge AND ` + isOurs
	return query(ctx, s, pgx.RowToStructByPos[change],
		first+` AND txn = ANY(@open::bigint[]) AND (txn, name) > (@txn, @name) ORDER BY txn, name LIMIT @limit) UNION ALL `+
			first+` AND txn < @to AND (txn, name) > (@later_txn, @later_name) ORDER BY txn, name LIMIT @limit) ORDER BY txn, name LIMIT @limit`,
		pgx.NamedArgs{"open": from.Open, "txn": after.Txn, "name": after.Name, "later_txn": later.Txn, "later_name": later.Name, "to": to.Next, "limit": limit})
}

// storedSites returns the first sites after a name, also those that were stored before there was a table of changes.
func (s source) storedSites(ctx context.Context, after string, limit int) ([]string, error) {
	return query(ctx, s, pgx.RowTo[string], `
		WITH RECURSIVE walk (site) AS (
			SELECT min(site) FROM pages.records WHERE site > @after UNION ALL
			SELECT (SELECT min(site) FROM pages.records WHERE site > walk.site) FROM walk WHERE site IS NOT NULL)
		SELECT site FROM walk WHERE site IS NOT NULL LIMIT @limit`,
		pgx.NamedArgs{"after": after, "limit": limit})
}

func (s source) estimateSites(ctx context.Context) (int, error) {
	estimates, err := query(ctx, s, pgx.RowTo[int], `SELECT reltuples::bigint FROM pg_class WHERE oid = 'pages.latest'::regclass`, nil)
	if err != nil {
		return 0, err
	}
	return estimates[0], nil
}
