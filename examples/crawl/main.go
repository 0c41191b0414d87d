// Command crawl visits sites and prints a line of JSON for each page.
//
//	crawl [flags] [site ...]
//
// With no site and no -seeds, it crawls a built-in demo web on loopback. It
// exits with 0 even if sites failed, 1 if the crawl could not run, store or
// reach the network, and 2 for wrong usage. The manual is docs/crawl.md in the
// repository.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/schedule"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
	"github.com/lohisoft/lohibot/verify"
)

func main() {
	// The heap is small and has few pointers, so collecting it more often
	// saves a tenth of the memory for a little more processor time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(75)
	}
	os.Exit(run(os.Args[1:], crawler.Network{}, os.Stdout, os.Stderr))
}

type options struct {
	*crawlflags.Flags
	sites              []string
	seeds, out, report string
	resume             bool
}

func run(args []string, network crawler.Network, stdout, stderr io.Writer) int {
	finishing, running, release := crawlflags.Interrupts()
	defer release()
	return runUntil(finishing, running, args, network, stdout, stderr)
}

// runUntil takes no more sites when finishing ends, and stops when running does.
func runUntil(finishing, running context.Context, args []string, network crawler.Network, stdout, stderr io.Writer) int {
	set := crawlflags.NewSet("usage: crawl [flags] [site ...]\n\nPrints a line of JSON for each page. With no site, it crawls a built-in demo web.\n", stderr)
	o := options{Flags: crawlflags.Register(set)}
	seeds := crawlflags.SeedsFlag(set)
	set.StringVar(&o.out, "out", "", "`file` for the records (default standard output)")
	set.StringVar(&o.report, "report", "", "`file` for a line of JSON about each site")
	set.BoolVar(&o.resume, "resume", false, "continue the crawl that -out and -report hold")
	sites, err := crawlflags.Parse(set, args)
	if err != nil {
		return crawlflags.ExitCode(err)
	}
	o.sites, o.seeds, o.Network = sites, *seeds, network

	err = start(finishing, running, o, stdout, stderr)
	if err != nil {
		fmt.Fprintln(stderr, "crawl:", err)
	}
	return crawlflags.ExitCode(err)
}

func start(finishing, running context.Context, o options, stdout, stderr io.Writer) error {
	if o.resume && (o.out == "" || o.report == "") {
		return fmt.Errorf("%w: -resume needs both -out and -report", crawlflags.ErrUsage)
	}
	isDemo := len(o.sites) == 0 && o.seeds == ""
	if isDemo {
		web := demoweb.Start()
		defer web.Close()
		o.sites, o.Network = demoweb.Seeds, web.Network()
	}
	cfg, err := o.Config()
	if err != nil {
		return err
	}
	c := &crawl{options: o, progress: newProgress(stderr)}
	c.taking, c.stopTaking = context.WithCancel(finishing)
	defer c.stopTaking()
	seeds, err := crawlflags.Seeds(c.taking, o.sites, o.seeds)
	if err != nil {
		return err
	}
	policy := schedule.Policy{Budget: verify.LohiSoftBot().Budget, Delay: cfg.Limits.Delay} // the budget is any bot's default
	c.journal, err = openJournal(o, c.progress.above(stdout), policy, c.stopTaking)
	if err != nil {
		return err
	}
	defer c.journal.close() // for an early return; run closes it too
	if isDemo {
		if site := c.journal.past.realSite(); site != "" {
			return fmt.Errorf("%w: %s is about %s, not the demo web; resume with the seeds that the crawl began with", crawlflags.ErrUsage, o.report, site)
		}
		c.progress.say("No site given: crawling the built-in demo web on loopback.")
	}

	stopShowing := c.progress.show(finishing)
	err = c.run(running, cfg, seeds)
	stopShowing()
	c.progress.summarize()
	c.advise(err, finishing.Err() != nil)
	return err
}
