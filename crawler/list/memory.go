package list

import (
	"context"

	"github.com/lohisoft/lohibot/crawler"
)

// Memory returns what the last visit of a site has left for the next one, or "".
// The site is spelled as [crawler.SiteOf] does.
func (l *List) Memory(ctx context.Context, site string) (crawler.Memory, error) {
	var memory crawler.Memory
	err := l.db.Read(ctx, `SELECT memory FROM lohibot.memories WHERE site = @site`, args{"site": site}, into(&memory))
	return memory, l.wrap(err)
}
