// Command fleet shares one crawl between machines, through the PostgreSQL
// database that $DATABASE_URL names, and stores the records there.
// "fleet help" lists its commands.
//
// It exits with 0, 1 after an error, or 2 for wrong usage. The manual is
// docs/fleet.md in the repository.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/pgstore"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/history"
)

const usage = `usage: fleet COMMAND, with DATABASE_URL set to a PostgreSQL database

  migrate                        create or upgrade the tables
  add [-seeds FILE] [site ...]   put sites on the list
  import [-interval D] FILE      take over the list and the pages of a search that crawled alone
  work [flags]                   crawl until interrupted; work -h lists the flags
  opt-out DOMAIN ...             exclude domains on every machine, and purge them
  opt-in DOMAIN ...              take an opt-out back
  remove SITE ...                take sites off the list, and drop their records
  clear-wait SITE ...            end a wait that the site's owner says was a mistake
  make-due SITE ...              visit sites now, within their budgets
  status [-json]                 count the sites
  site DOMAIN [TIME]             show a site's history, and its requests in the last visit or at a time
  server ADDRESS [TIME]          show the requests to all sites at an IP address

` + history.TimeUsage + "\n"

func main() {
	os.Exit((&app{url: os.Getenv("DATABASE_URL"), stdout: os.Stdout, stderr: os.Stderr}).main(os.Args[1:]))
}

type app struct {
	url            string
	network        crawler.Network
	stdout, stderr io.Writer

	fleet *fleet.Fleet
	store *pgstore.Store
}

// A command takes from least to most arguments, where -1 is any number. Its
// flags function defines its flags and returns what to do.
type command struct {
	least, most int
	flags       func(*flag.FlagSet) action
}

type action func(ctx context.Context, args []string) error

func (a *app) commands() map[string]command {
	noFlags := func(do action) func(*flag.FlagSet) action { return func(*flag.FlagSet) action { return do } }
	return map[string]command{
		"migrate":    {0, 0, noFlags(a.migrate)},
		"add":        {0, -1, a.add},
		"import":     {1, 1, a.importFile},
		"work":       {0, 0, a.work},
		"opt-out":    {1, -1, noFlags(a.optOut)},
		"opt-in":     {1, -1, noFlags(a.optIn)},
		"remove":     {1, -1, noFlags(a.remove)},
		"clear-wait": {1, -1, noFlags(a.clearWait)},
		"make-due":   {1, -1, noFlags(a.makeDue)},
		"status":     {0, 0, a.status},
		"site":       {1, -1, noFlags(a.site)},
		"server":     {1, -1, noFlags(a.server)},
	}
}

func (a *app) main(args []string) int {
	name := append(args, "")[0]
	cmd, known := a.commands()[name]
	if !known {
		fmt.Fprint(a.stderr, usage)
		if name == "help" || name == "-h" || name == "-help" || name == "--help" {
			return 0
		}
		return 2
	}
	set := crawlflags.NewSet(usage, a.stderr)
	do := cmd.flags(set)
	args, err := crawlflags.Parse(set, args[1:])
	switch {
	case err != nil:
		return crawlflags.ExitCode(err)
	case len(args) < cmd.least || cmd.most >= 0 && len(args) > cmd.most:
		fmt.Fprint(a.stderr, usage)
		return 2
	}
	err = a.run(do, args)
	if err != nil {
		fmt.Fprintln(a.stderr, "error:", err)
	}
	return crawlflags.ExitCode(err)
}

func (a *app) run(do action, args []string) (err error) {
	if a.url == "" {
		return fmt.Errorf("%w: set DATABASE_URL, as in postgres://user:password@localhost/crawl", crawlflags.ErrUsage)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a.fleet, err = fleet.Open(ctx, a.url)
	if err != nil {
		return err
	}
	a.store, err = pgstore.Open(ctx, a.url)
	if err != nil {
		a.fleet.Close()
		return err
	}
	err = do(ctx, args)
	cancel()                           // or closing would wait for a running count for /metrics
	if !errors.Is(err, errAbandoned) { // closing would wait for the connections that are busy
		a.store.Close()
		a.fleet.Close()
	}
	return err
}
