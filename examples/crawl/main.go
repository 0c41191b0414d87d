// Command crawl visits sites and prints a line of JSON for each page.
//
//	crawl [flags] [site ...]
//
// With no site and no -seeds, it crawls a built-in demo web on loopback. It
// exits with 0 even if sites failed, 1 if the crawl could not run or store, and
// 2 for wrong usage. The manual is docs/crawl.md in the repository.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
)

func main() {
	// The heap is small and has few pointers, so collecting it twice as often
	// saves a fifth of the memory for a tenth more processor time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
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

	if err = crawl(o, stdout, stderr); err != nil {
		fmt.Fprintln(stderr, "crawl:", err)
	}
	return crawlflags.ExitCode(err)
}

func crawl(o options, stdout, stderr io.Writer) error {
	if o.resume && (o.out == "" || o.report == "") {
		return fmt.Errorf("%w: -resume needs both -out and -report", crawlflags.ErrUsage)
	}
	finishing, running, release := crawlflags.Interrupts()
	defer release()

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
	seeds, err := crawlflags.Seeds(finishing, o.sites, o.seeds)
	if err != nil {
		return err
	}
	progress := newProgress(stderr)
	journal, err := openJournal(o, progress.above(stdout))
	if err != nil {
		return err
	}
	defer journal.Close()
	if isDemo {
		if site := journal.past.realSite(); site != "" {
			return fmt.Errorf("%w: %s is about %s, not the demo web; resume with the seeds that the crawl began with", crawlflags.ErrUsage, o.report, site)
		}
		progress.say("No site given: crawling the built-in demo web on loopback.")
	}

	cfg.Observe, cfg.Guard = progress.observe, journal.past.guard
	cfg.Admit = func(_ context.Context, site string) bool { return finishing.Err() == nil && journal.past.isDue(site) }
	stopShowing := progress.show(finishing)
	err = crawler.Run(running, cfg, journal.past.unfinishedThen(seeds), crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
		if r.Outcome == crawler.Canceled { // half a site; a resume visits it anew
			return nil
		}
		if err := journal.Put(ctx, r); err != nil {
			return err
		}
		progress.stored(r)
		return nil
	}))
	stopShowing()
	progress.summarize(journal.past.waiting())

	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; the open visits were discarded")
	}
	if (err != nil || finishing.Err() != nil) && o.out != "" && o.report != "" {
		progress.say("The crawl stopped early. To go on, run it again with -resume.")
	}
	return errors.Join(err, journal.Close())
}
