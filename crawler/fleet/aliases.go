package fleet

import (
	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/list"
)

// These are the types of package list, which describes them.
type (
	Config    = list.Config
	Added     = list.Added
	Status    = list.Status
	History   = list.History
	Visit     = list.Visit
	Exclusion = list.Exclusion
)

// Removed is [list.Removed].
const Removed crawler.Outcome = list.Removed
