package crawler

import (
	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/outage"
)

// ErrPrivateAddress is wrapped by the Err of a [Result] whose site has only
// addresses that are not public and not in [Network.AllowPrivate].
var ErrPrivateAddress = conn.ErrPrivate

// ErrNetworkDown is wrapped by the error of a crawl that has waited 15 minutes
// for this machine's DNS or routes to work again. No site is blamed for that:
// the open visits end as [Canceled].
var ErrNetworkDown = outage.ErrDown
