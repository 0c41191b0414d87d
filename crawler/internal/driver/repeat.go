package driver

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/lohisoft/lohibot/internal/pause"
)

// Tick is the time between two looks for due work.
const Tick = 250 * time.Millisecond

// BackOff is the pause after so many failures in a row of the database.
func BackOff(failures int) time.Duration { return Tick << min(failures-1, 4) }

// UntilStopped returns a context that is cancelled when ctx ends, also if that is by
// a deadline. Neither a [Log] nor River then takes the stop for a step that timed out.
func UntilStopped(ctx context.Context) (_ context.Context, stop func()) {
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, cancel)
	if ctx.Err() != nil {
		cancel()
	}
	return running, func() {
		unwatch()
		cancel()
	}
}

// A Log reports failures. One cause, such as a full disk, can fail thousands of
// steps, so after ten warnings of a kind it lets one through every ten seconds.
type Log struct {
	*slog.Logger

	mu     sync.Mutex
	limits map[string]*rate.Limiter // by message
}

// Failure logs err, unless it is nil or only says that the work was stopped.
func (l *Log) Failure(ctx context.Context, doing string, err error, attrs ...slog.Attr) {
	if err != nil && !errors.Is(err, context.Canceled) && l.allows(doing) {
		l.LogAttrs(ctx, slog.LevelWarn, doing, append(attrs, slog.Any("err", err))...)
	}
}

func (l *Log) allows(message string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.limits == nil {
		l.limits = map[string]*rate.Limiter{}
	}
	if l.limits[message] == nil {
		l.limits[message] = rate.NewLimiter(rate.Every(10*time.Second), 10)
	}
	return l.limits[message].Allow()
}

// Retry calls try until it succeeds or ctx ends. A script whose answer was lost runs twice.
func (l *Log) Retry(ctx context.Context, doing string, try func(context.Context) error) error {
	for failures := 1; ; failures++ {
		err := try(ctx)
		if !errors.Is(ctx.Err(), context.Canceled) { // a stop may also show as a connection that broke
			l.Failure(ctx, doing, err)
		}
		if err == nil || pause.For(ctx, BackOff(failures)) != nil {
			return err
		}
	}
}

// Repeat runs step until ctx ends. After a success it waits for every to pass, or
// for a value from sooner. After a failure it backs off, whatever sooner says.
func (l *Log) Repeat(ctx context.Context, doing string, every time.Duration, sooner <-chan struct{}, step func(context.Context) error) {
	for ctx.Err() == nil && l.Retry(ctx, doing, step) == nil {
		select {
		case <-time.After(every):
		case <-sooner:
		case <-ctx.Done():
		}
	}
}
