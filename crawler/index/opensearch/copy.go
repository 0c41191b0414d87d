package opensearch

import (
	"context"
	"net/http"
)

const positionID = "position"

// A bookmark is the document that says how far the index has followed a fleet.
type bookmark struct {
	Position string `json:"position"`
}

// Position returns what [Index.SetPosition] last stored, or "".
func (x *Index) Position(ctx context.Context) (string, error) {
	// Read from any replica. A cluster that has lost its primaries still serves pages, so its follower
	// must still be able to start and have Put hide opted-out ones.
	docs, err := get[bookmark](ctx, x, "", []string{positionID})
	if err != nil {
		return "", err
	}
	return docs[0].Source.Position, nil
}

// SetPosition notes how far the index has followed a fleet. The note is
// kept beside the pages, so it is lost or restored with them.
func (x *Index) SetPosition(ctx context.Context, position string) error {
	return x.persist(ctx, func() error {
		return x.call(ctx, http.MethodPut, x.name+"/_doc/"+positionID+"?require_alias=true", bookmark{position}, nil)
	})
}

// Sites returns, in the order of their bytes, up to limit sites that have pages and come after a name.
func (x *Index) Sites(ctx context.Context, after string, limit int) (sites []string, err error) {
	if err := x.refresh(ctx); err != nil {
		return nil, err
	}
	var a struct {
		Aggregations struct {
			Within struct {
				Buckets []struct{ Key struct{ Site string } }
			}
		}
	}
	err = x.call(ctx, http.MethodPost, x.name+"/_search?allow_partial_search_results=false", object{"size": 0, "aggs": within(object{"composite": object{
		"size": limit, "after": object{"site": after}, "sources": []object{{"site": object{"terms": object{"field": "site"}}}},
	}})}, &a)
	for _, bucket := range a.Aggregations.Within.Buckets {
		sites = append(sites, bucket.Key.Site)
	}
	return sites, err
}
