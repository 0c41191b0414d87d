package fleet_test

import (
	"context"
	"log"
	"os"

	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/index"
)

func ExampleFollower() {
	ctx := context.Background()
	follower, err := fleet.NewFollower(os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Print(err)
		return
	}
	defer follower.Close()
	sink, err := index.Open(ctx, "search.db", nil) // or any other sink
	if err != nil {
		log.Print(err)
		return
	}
	defer sink.Close()

	if err := follower.Follow(ctx, sink, nil); err != nil {
		log.Print(err)
	}
}
