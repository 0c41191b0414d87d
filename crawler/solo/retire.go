package solo

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

func (d *database) Retire(ctx context.Context) (name string, release func(), _ error) {
	unlock, err := lock(context.WithoutCancel(ctx), d.path)
	if err != nil {
		return "", nil, err
	}
	// The fleet must not hear of the name before it is on the disk.
	err = d.writer.Exec(ctx, `
		PRAGMA synchronous = full; UPDATE lohibot_totals SET retired_as = coalesce(retired_as, ?); PRAGMA synchronous = normal`, rand.Text())
	if err == nil {
		name, err = d.retiredAs(ctx)
	}
	if err != nil {
		unlock()
		return "", nil, err
	}
	return name, unlock, nil
}

func (d *database) retiredAs(ctx context.Context) (name string, _ error) {
	err := d.Read(ctx, `SELECT coalesce(retired_as, '') FROM lohibot.totals`, nil, func(r driver.Row) error { return r.Scan(&name) })
	return name, err
}

// refuseIfRetired keeps a site from having two budgets, one here and one in the fleet.
func (d *database) refuseIfRetired(ctx context.Context) error {
	name, err := d.retiredAs(ctx)
	if name != "" {
		return fmt.Errorf("%s has been imported into a fleet, so %w", d.path, ErrBusy)
	}
	return err
}
