package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/internal/pause"
)

// A cluster sends requests to the node that answered last. All of them may safely be sent twice.
type cluster struct {
	name    string // of the index
	nodes   []*url.URL
	current atomic.Int64
	client  *http.Client
}

// requestLimit is well below gc_deletes in index.json, so a dropped page is
// remembered for as long as an older write of it may be on its way.
const requestLimit = time.Minute

var indexName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]*$`)

func newCluster(cfg Config) (*cluster, error) {
	if len(cfg.URLs) == 0 {
		return nil, errors.New("is empty")
	}
	c := &cluster{client: &http.Client{
		Timeout:       requestLimit,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: (&net.Dialer{Timeout: 5 * time.Second}).DialContext, TLSClientConfig: cfg.TLS,
			MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute,
		},
	}}
	for _, text := range cfg.URLs {
		// The errors quote nothing, since any part of a mistyped URL may be the password.
		u, err := url.Parse(strings.TrimSpace(text))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.ContainsAny(text, "?#") {
			return nil, errors.New("has one that is not like https://user:password@host:9200/name, with signs in the password %-escaped")
		}
		name := cmp.Or(strings.Trim(u.Path, "/"), "lohibot")
		if c.name = cmp.Or(c.name, name); name != c.name || !indexName.MatchString(name) {
			return nil, errors.New("must all have the same path: an index's name, of small letters, digits and _.-")
		}
		if _, has := u.User.Password(); !has && u.User != nil {
			u.User = url.UserPassword(u.User.Username(), cfg.Password)
		}
		c.nodes = append(c.nodes, u)
	}
	return c, nil
}

// An object is a part of a request in the engine's query language.
type object map[string]any

// lines are the body of a bulk request.
type lines []any

// call sends a body as JSON and decodes the answer, where they are not nil. It tries each node once.
func (c *cluster) call(ctx context.Context, method, path string, body, answer any) (err error) {
	values, isBulk := body.(lines)
	if !isBulk && body != nil {
		values = lines{body}
	}
	var encoded bytes.Buffer
	for _, value := range values {
		if err := json.NewEncoder(&encoded).Encode(value); err != nil {
			return err
		}
	}
	first := int(c.current.Load())
	for i := range c.nodes {
		n := (first + i) % len(c.nodes)
		err = c.send(ctx, c.nodes[n], method, path, encoded.Bytes(), answer)
		if !mayPass(err) || hasStatus(err, http.StatusConflict) {
			break
		}
		c.current.Store(int64(n+1) % int64(len(c.nodes))) // also if ctx has ended, as the node may hang
		if ctx.Err() != nil {
			break
		}
	}
	return err
}

func (c *cluster) send(ctx context.Context, node *url.URL, method, path string, body []byte, answer any) error {
	req, err := http.NewRequestWithContext(ctx, method, node.Scheme+"://"+node.Host+"/"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if password, has := node.User.Password(); has {
		req.SetBasicAuth(node.User.Username(), password)
	}
	resp, err := c.client.Do(req)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(resp.Body)
	}
	switch _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err); {
	case isUntrusted:
		return err
	case err != nil:
		return fmt.Errorf("%w: %w", errNoAnswer, err)
	case resp.StatusCode >= http.StatusMultipleChoices:
		refused := &refusal{}
		_ = json.Unmarshal(body, refused) // a proxy's page says no more than its status
		refused.Status = resp.StatusCode
		return refused
	case answer == nil:
		return nil
	}
	if err := json.Unmarshal(body, answer); err != nil {
		return fmt.Errorf("%s does not answer as OpenSearch does: %w", node.Host, err)
	}
	return nil
}

var errNoAnswer = errors.New("no answer from OpenSearch")

// A refusal is the engine's answer to a request, or to one item of a bulk request, that has failed.
type refusal struct {
	Status int
	Cause  struct{ Type, Reason string } `json:"error"`
}

func (r *refusal) Error() string {
	text := fmt.Sprint("OpenSearch answers ", r.Status, " ", http.StatusText(r.Status))
	if r.Cause.Type != "" {
		text += fmt.Sprintf(": %q", r.Cause.Type+": "+r.Cause.Reason)
	}
	return text
}

func hasStatus(err error, status int) bool {
	r, isRefusal := errors.AsType[*refusal](err)
	return isRefusal && r.Status == status
}

// mayPass reports whether an error may end by itself: an outage, a full queue or disk, or a race with another writer.
func mayPass(err error) bool {
	if r, isRefusal := errors.AsType[*refusal](err); isRefusal {
		return r.Status >= http.StatusInternalServerError || r.Status == http.StatusTooManyRequests ||
			r.Status == http.StatusRequestTimeout || r.Status == http.StatusConflict
	}
	return errors.Is(err, errNoAnswer)
}

// persist repeats a write until it succeeds, ctx ends, or it fails in a way that needs a person.
func (x *Index) persist(ctx context.Context, write func() error) error {
	for wait := 50 * time.Millisecond; ; wait = min(2*wait, longestWait) {
		err := write()
		if !mayPass(err) || ctx.Err() != nil {
			return err
		}
		if !hasStatus(err, http.StatusConflict) {
			x.log.Warn("the index cannot be written to; trying again", "in", wait, "err", err)
		}
		if ended := pause.For(ctx, wait); ended != nil {
			return fmt.Errorf("%w, after: %w", ended, err)
		}
	}
}

const longestWait = 5 * time.Second

// mostHits is how far the engine lets a search page on.
const mostHits = 10000

// search runs a search, and fails if any shard does, since a partial answer would look complete.
// Replicas may score a little differently, so searches with the same topic are sent to the same
// replicas.
func (c *cluster) search(ctx context.Context, topic string, body object) (a answer, err error) {
	err = c.call(ctx, http.MethodPost, c.name+"/_search?allow_partial_search_results=false&preference=p"+hash(topic), body, &a)
	return a, err
}

type answer struct {
	Hits struct {
		Total struct{ Value int }
		Hits  []struct {
			Page  page                   `json:"_source"`
			Inner struct{ Site *answer } `json:"inner_hits"`
		}
	}
	Aggregations bucket
}

// A bucket holds the aggregations that this package asks for, under their names.
type bucket struct {
	Key     string
	Count   int `json:"doc_count"`
	Value   int
	Buckets []bucket
	Within  *bucket
}

// within makes a chain of aggregations, each inside the one before it.
func within(first object, rest ...object) object {
	if len(rest) > 0 {
		first["aggs"] = within(rest[0], rest[1:]...)
	}
	return object{"within": first}
}

// buckets returns those of the next aggregation in the chain that has any.
func (b bucket) buckets() []bucket {
	for next := b.Within; next != nil; next = next.Within {
		if next.Buckets != nil {
			return next.Buckets
		}
	}
	return nil
}

func oneOf(field string, values ...string) object {
	return object{"terms": object{field: append([]string{}, values...)}}
}

func inLinks(query object) object { return object{"nested": object{"path": "links", "query": query}} }
