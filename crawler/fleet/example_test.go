package fleet_test

import (
	"context"
	"log"
	"os"
	"os/signal"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/fleet"
)

// Run the same program on each machine.
func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	f, err := fleet.Open(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Print(err)
		return
	}
	defer f.Close()

	if err = f.Migrate(ctx); err == nil {
		_, err = f.Add(ctx, crawler.Seeds("example.com", "example.org"))
	}
	if err == nil {
		cfg := fleet.Config{Crawler: crawler.Config{UserAgent: "MyBot/1.0 (+https://example.com/bot)"}}
		err = f.Work(ctx, cfg, crawler.JSONLines(os.Stdout))
	}
	if err != nil {
		log.Print(err)
	}
}
