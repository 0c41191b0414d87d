package crawlflags

import (
	"context"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/lohisoft/lohibot/crawler"
)

// SeedsFlag defines -seeds on set.
func SeedsFlag(set *flag.FlagSet) *string {
	return set.String("seeds", "", "`file` with a domain or URL on each line, or - for standard input")
}

// Seeds yields sites, then the seeds of the file at path if one is named. The
// sequence ends early, and without an error, when ctx does. The caller must end ctx
// sooner or later, as that closes the file.
func Seeds(ctx context.Context, sites []string, path string) (iter.Seq2[crawler.Seed, error], error) {
	sources := []iter.Seq2[crawler.Seed, error]{crawler.Seeds(sites...)}
	if path != "" {
		file, err := open(path)
		if err != nil {
			return nil, fmt.Errorf("-seeds: %w", err)
		}
		context.AfterFunc(ctx, func() { file.Close() })
		sources = append(sources, crawler.ReadSeeds(file))
	}
	return func(yield func(crawler.Seed, error) bool) {
		for _, source := range sources {
			for seed, err := range source {
				if ctx.Err() != nil || !yield(seed, err) {
					return
				}
			}
		}
	}, nil
}

func open(path string) (io.ReadCloser, error) {
	if path != "-" {
		return os.Open(path)
	}
	// Closing standard input would not end a read that is waiting on it.
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, os.Stdin)
		w.CloseWithError(err)
	}()
	return r, nil
}
