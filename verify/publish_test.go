package verify

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func listHandler(t *testing.T, bot Bot) http.Handler {
	t.Helper()
	h, err := ListHandler(bot)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func askList(h http.Handler, method, etag string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "/bot/ips.json", nil)
	r.Header.Set("If-None-Match", etag)
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestP10ListIsPublicJSON(t *testing.T) {
	site := serveTLS(t, listHandler(t, LohiSoftBot()))
	// A bare transport has no credentials and follows no redirect.
	resp, err := site.Client().Transport.RoundTrip(httptest.NewRequest(http.MethodGet, site.URL+"/bot/ips.json", nil))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Type") != "application/json" || resp.Header.Get("Cache-Control") != "public, max-age=3600" {
		t.Errorf("got %s with %v", resp.Status, resp.Header)
	}
	body, _ := io.ReadAll(resp.Body)
	const want = `"prefixes":[{"ipv4Prefix":"79.139.58.98/32"},{"ipv4Prefix":"79.139.58.121/32"}]}`
	if compact := strings.Join(strings.Fields(string(body)), ""); !strings.HasPrefix(compact, `{"creationTime":"`) || !strings.HasSuffix(compact, want) {
		t.Errorf("got %s", body)
	}
}

func TestListHandlerRoundTrip(t *testing.T) {
	bot := Bot{Sources: []Source{{Addr: ip("::ffff:192.0.2.1")}, {Addr: ip("2001:db8::1%eth0")}}}
	list, err := ParseList(askList(listHandler(t, bot), http.MethodGet, "").Body.Bytes())
	if err != nil || list.Created.IsZero() || !slices.Equal(list.Prefixes, networks("192.0.2.1/32", "2001:db8::1/128")) {
		t.Errorf("got %v, %v", list, err)
	}
}

func TestListHandlerMethods(t *testing.T) {
	h := listHandler(t, LohiSoftBot())
	if w := askList(h, http.MethodHead, ""); w.Code != http.StatusOK || w.Body.Len() != 0 || w.Header().Get("Content-Length") == "" {
		t.Errorf("HEAD: got %d %q %v", w.Code, w.Body, w.Header())
	}
	if w := askList(h, http.MethodPost, ""); w.Code != http.StatusMethodNotAllowed || w.Header().Get("Allow") != "GET, HEAD" {
		t.Errorf("POST: got %d %v", w.Code, w.Header())
	}
}

func TestETagOutlastsARestartButNotAMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bot := LohiSoftBot()
		etag := askList(listHandler(t, bot), http.MethodGet, "").Header().Get("ETag")
		time.Sleep(time.Hour)
		if w := askList(listHandler(t, bot), http.MethodGet, etag); w.Code != http.StatusNotModified {
			t.Errorf("after a restart: %d, want 304", w.Code)
		}
		bot.Sources[1].Addr = ip(client)
		if w := askList(listHandler(t, bot), http.MethodGet, etag); w.Code != http.StatusOK {
			t.Errorf("after a move: %d, want 200", w.Code)
		}
	})
}

func TestCreationTimeStaysFresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := listHandler(t, LohiSoftBot())
		syncToken := regexp.MustCompile(`"synctoken": "\w+"`)
		first := askList(h, http.MethodGet, "")
		time.Sleep(24 * time.Hour)
		second := askList(h, http.MethodGet, first.Header().Get("ETag"))
		if list, err := ParseList(second.Body.Bytes()); err != nil || !list.Created.Equal(time.Now()) {
			t.Errorf("a day later: got %d, %v, %v", second.Code, list, err)
		}
		if token := syncToken.FindString(first.Body.String()); token == "" || !strings.Contains(second.Body.String(), token) {
			t.Errorf("the synctoken is missing or has changed:\n%s%s", first.Body, second.Body)
		}
	})
}

func TestJAFARIsOnlyForThoseWhoAsk(t *testing.T) {
	h := listHandler(t, LohiSoftBot())
	typeOfETag := map[string]string{}
	for accept, want := range map[string]string{
		"":                       jsonType,
		"*/*":                    jsonType,
		"application/*":          jsonType,
		"text/html, */*;q=0.8":   jsonType,
		"application/jafar+json": jafarType,
		"Application/JAFAR+json; version=1.0, */*":        jafarType,
		"application/json;q=0.5, application/jafar+json":  jafarType,
		"application/json, application/jafar+json; q=0.9": jsonType,
		"application/jafar+json;q=0":                      jsonType,
	} {
		r := httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set("Accept", accept)
		w := httptest.NewRecorder()
		h.ServeHTTP(w, r)
		if w.Header().Get("Content-Type") != want || w.Header().Get("Vary") != "Accept" {
			t.Errorf("%q: got %v, want %s", accept, w.Header(), want)
		}
		typeOfETag[w.Header().Get("ETag")] = want
	}
	if len(typeOfETag) != 2 {
		t.Errorf("want one ETag for each type, got %v", typeOfETag)
	}
}

func TestListHandlerNeedsAddresses(t *testing.T) {
	_, err := ListHandler(Bot{})
	wantError(t, err, "Sources is empty")
	_, err = ListHandler(Bot{Sources: []Source{{Host: crawler1}}})
	wantError(t, err, "Sources[0] has no address")
}
