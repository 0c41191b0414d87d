package verify

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"time"
)

// ListHandler returns a handler that serves the bot's Sources as an ips.json,
// in the shape that [ParseList] reads. It answers GET and HEAD on any path,
// never redirects, and lets caches keep the list for an hour. The list's
// creationTime is the time of this call.
func ListHandler(bot Bot) (http.Handler, error) {
	if err := bot.checkSources(); err != nil {
		return nil, err
	}
	file := listFile{CreationTime: time.Now().UTC().Format(time.RFC3339)}
	for _, source := range bot.Sources {
		file.Prefixes = append(file.Prefixes, entryFor(plain(source.Addr)))
	}
	body, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("verify: %w", err)
	}
	body = append(body, '\n')
	// Weak, and blind to creationTime, so that replicas and restarts agree on it.
	etag := fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(fmt.Append(nil, file.Prefixes)))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "Only GET and HEAD are allowed.", http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "public, max-age=3600")
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	}), nil
}

func entryFor(addr netip.Addr) listEntry {
	prefix := netip.PrefixFrom(addr, addr.BitLen()).String()
	if addr.Is4() {
		return listEntry{IPv4: prefix}
	}
	return listEntry{IPv6: prefix}
}
