package fetch

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/robots"
)

// RobotsFiles returns what each origin's robots.txt has answered, if its server was reached.
func (f *Fetcher) RobotsFiles() (files []seen.RobotsFile) {
	for origin, got := range f.robots.origins {
		file := seen.RobotsFile{Root: weburl.URL(origin + "/"), Asked: got.asked.UTC().Truncate(time.Second)}
		switch why := fate.Of(got.err); {
		case got.rules != nil:
			file.Status, file.Lines = got.rules.Status(), maps.Collect(got.rules.Lines())
			file.Use, file.Barring = f.robots.gate.Use, f.robots.barring
		case errors.Is(got.err, errNoBudget): // we did not follow its redirect, which says nothing of the file
			continue
		case why == fate.RobotsFailed, why == fate.Challenge:
			file.Failed = true
			if unavailable, ok := errors.AsType[*robots.UnavailableError](got.err); ok {
				file.Status = unavailable.Status
			}
		default:
			continue
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b seen.RobotsFile) int { return cmp.Compare(b.Root, a.Root) })
	return files
}
