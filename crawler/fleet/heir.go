package fleet

import "context"

// ForgetDelivered deletes the delivery jobs of results that an import has already delivered.
// Otherwise the workers' own results would queue behind them.
func (d *database) ForgetDelivered(ctx context.Context) error {
	_, err := d.pool.Exec(ctx, `
		DELETE FROM lohibot.river_job
		WHERE state = 'available' AND queue = $1 AND NOT EXISTS (SELECT FROM lohibot.outbox AS o WHERE o.id = (args->>'id')::bigint)`, deliveryQueue)
	return err
}
