package verify

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

const (
	jsonType = "application/json"

	// jafarType is the media type that the IETF's draft for crawlers' address
	// lists (JAFAR) gives to the same content.
	jafarType = "application/jafar+json"
)

// ListHandler returns a handler that serves the bot's Sources as an ips.json,
// in the shape that [ParseList] reads. It answers GET and HEAD on any path,
// never redirects, and lets caches keep the list for an hour.
//
// The list is application/json, or application/jafar+json for a client that
// asks for that. Its creationTime is the time of the request, since readers may
// distrust a list that is days old. Its "synctoken" field changes only when the
// addresses do, so readers can tell that nothing is new.
func ListHandler(bot Bot) (http.Handler, error) {
	if err := bot.checkSources(); err != nil {
		return nil, err
	}
	var list listServer
	for _, source := range bot.Sources {
		list.entries = append(list.entries, entryFor(plain(source.Addr)))
	}
	list.syncToken = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, list.entries)))
	return readOnly(list), nil
}

type listServer struct {
	entries   []listEntry
	syncToken string
}

func (l listServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now := time.Now().UTC()
	body, _ := json.MarshalIndent(struct { // strings always encode
		CreationTime string      `json:"creationTime"`
		SyncToken    string      `json:"synctoken"`
		Prefixes     []listEntry `json:"prefixes"`
	}{now.Format(time.RFC3339), l.syncToken, l.entries}, "", "  ")

	contentType := jsonType
	if prefersJAFAR(r.Header) {
		contentType = jafarType
	}
	h := w.Header()
	h.Set("Content-Type", contentType)
	h.Add("Vary", "Accept")
	h.Set("Cache-Control", "public, max-age=3600")
	// The ETag holds the date and not the time: replicas agree on it, and a cached
	// copy still gets a new creationTime each day.
	h.Set("ETag", fmt.Sprintf(`W/"%.12x"`, sha256.Sum256([]byte(l.syncToken+contentType+now.Format(time.DateOnly)))))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(append(body, '\n')))
}

// prefersJAFAR reports whether Accept names jafarType, and does not rank plain JSON above it.
func prefersJAFAR(h http.Header) bool {
	weights := map[string]float64{}
	for entry := range strings.SplitSeq(strings.Join(h.Values("Accept"), ","), ",") {
		mediaType, params, _ := mime.ParseMediaType(entry)
		weight, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			weight = 1
		}
		weights[mediaType] = weight
	}
	return weights[jafarType] > 0 && weights[jafarType] >= weights[jsonType]
}

func entryFor(addr netip.Addr) listEntry {
	prefix := netip.PrefixFrom(addr, addr.BitLen()).String()
	if addr.Is4() {
		return listEntry{IPv4: prefix}
	}
	return listEntry{IPv6: prefix}
}

// readOnly refuses all methods but GET and HEAD.
func readOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "Only GET and HEAD are allowed.", http.StatusMethodNotAllowed)
			return
		}
		next.ServeHTTP(w, r)
	})
}
