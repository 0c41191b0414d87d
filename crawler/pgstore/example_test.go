package pgstore_test

import (
	"context"
	"log"
	"os"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/pgstore"
)

func Example() {
	ctx := context.Background()
	store, err := pgstore.Open(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Print(err)
		return
	}
	defer store.Close()

	if err = store.Migrate(ctx); err == nil {
		cfg := crawler.Config{UserAgent: "MyBot/1.0 (+https://example.com/bot)"}
		err = crawler.Run(ctx, cfg, crawler.Seeds("example.com"), store)
	}
	if err != nil {
		log.Print(err)
	}
}
