package opensearch

import (
	"context"
	"fmt"
	"net/http"
)

// A document is the engine's answer to reading or writing one by its id.
type document[T any] struct {
	ID          string `json:"_id"`
	Found       bool
	Source      T     `json:"_source"`
	Version     int64 `json:"_version"`
	SeqNo       int64 `json:"_seq_no"`
	PrimaryTerm int64 `json:"_primary_term"`
	refusal
}

// fromPrimary is the option of a get that must see every write: a replica that is cut off may lack some.
const fromPrimary = "preference=_primary"

func get[T any](ctx context.Context, x *Index, options string, ids []string) ([]document[T], error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var got struct{ Docs []document[T] }
	if err := x.call(ctx, http.MethodPost, x.name+"/_mget?"+options, object{"ids": ids}, &got); err != nil {
		return nil, err
	}
	if len(got.Docs) != len(ids) {
		return nil, fmt.Errorf("OpenSearch answers with %d documents for %d", len(got.Docs), len(ids))
	}
	for _, doc := range got.Docs { // a failed read has no status, and must not look like a missing document
		if doc.Cause.Type == "index_not_found_exception" {
			return nil, &refusal{http.StatusNotFound, doc.Cause}
		} else if doc.Cause.Type != "" {
			return nil, &refusal{http.StatusServiceUnavailable, doc.Cause}
		}
	}
	return got.Docs, nil
}

type target struct {
	ID          string `json:"_id"`
	Routing     string `json:"routing,omitzero"`
	Version     int64  `json:"version"`
	VersionType string `json:"version_type"`
}

// bulk makes versioned writes, and fails if any does. A write that loses to a later version counts as a success.
func (x *Index) bulk(ctx context.Context, writes lines) error {
	if len(writes) == 0 {
		return nil
	}
	var done struct{ Items []map[string]*refusal }
	if err := x.call(ctx, http.MethodPost, x.name+"/_bulk?require_alias=true", writes, &done); err != nil {
		return err
	}
	for _, item := range done.Items {
		for _, outcome := range item {
			if outcome.Cause.Type != "" && outcome.Status != http.StatusConflict {
				return outcome
			}
		}
	}
	return nil
}

// onAllShards sends a request that the engine may answer with 200 although it has done only a part.
func (x *Index) onAllShards(ctx context.Context, verb string, body any) error {
	var done struct {
		TimedOut bool `json:"timed_out"`
		Failures []struct{}
		Shards   struct{ Failed int } `json:"_shards"`
	}
	err := x.call(ctx, http.MethodPost, x.name+"/"+verb, body, &done)
	if err == nil && (done.TimedOut || len(done.Failures)+done.Shards.Failed > 0) {
		return fmt.Errorf("%w: a shard did not finish %s", errNoAnswer, verb)
	}
	return err
}

// refresh makes all that has been written visible to searches.
func (x *Index) refresh(ctx context.Context) error { return x.onAllShards(ctx, "_refresh", nil) }
