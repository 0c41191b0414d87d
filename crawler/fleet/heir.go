package fleet

import "context"

// ForgetDelivered spares the workers a job for each imported site, behind which their own results would wait.
func (d *database) ForgetDelivered(ctx context.Context) error {
	_, err := d.pool.Exec(ctx, `
		DELETE FROM lohibot.river_job
		WHERE state = 'available' AND queue = $1 AND NOT EXISTS (SELECT FROM lohibot.outbox AS o WHERE o.id = (args->>'id')::bigint)`, deliveryQueue)
	return err
}
