package verify

import (
	"context"
	"net/http"
)

type verdictKey struct{}

// Middleware verifies each request that claims to be the bot, and hands next
// the verdict, for [FromContext]. Other requests pass untouched and cost no
// lookup. A request claims to be the bot by its User-Agent, or by naming the Bot's
// SignatureAgent in its Signature-Agent header.
//
// A valid signature by a key from that directory makes the request [Genuine],
// from any address. Any other signature proves nothing, and the address decides.
// But if the directory cannot be read, the signature may be valid, so a request from
// a wrong address is [Unknown] and not an [Impostor].
//
// With [Config.RejectImpostors], an Impostor gets 403 instead. A request
// whose verdict is Unknown always reaches next.
//
// The address checked is the connection's. If the connection is from one of
// [Config.TrustedProxies], it is the last address in X-Forwarded-For that is not a
// trusted proxy. A trusted proxy that names no client makes the verdict Unknown, as
// does a connection over a Unix socket.
func (v *Verifier) Middleware(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		verdict, claimed := v.VerifyRequest(r)
		if !claimed {
			next.ServeHTTP(w, r)
			return
		}
		if verdict.Status == Impostor && v.rejectImpostors {
			// A shared cache must not replay this to the real bot.
			w.Header().Set("Cache-Control", "no-store")
			http.Error(w, v.refusal(), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), verdictKey{}, verdict)))
	})
}

// refusal tells an impostor which proof it lacks.
func (v *Verifier) refusal() string {
	lack := "its address is not that bot's"
	if v.bot.Suffix == "" {
		lack = "it has no valid signature of that bot"
	}
	return "This request claims to be " + v.bot.Token + ", but " + lack + "."
}

// FromContext returns the verdict that [Verifier.Middleware] reached. It
// returns false if the request did not claim to be the bot. If the request
// claims the bots of several nested middlewares, the verdict is the innermost's.
func FromContext(ctx context.Context) (Verdict, bool) {
	verdict, ok := ctx.Value(verdictKey{}).(Verdict)
	return verdict, ok
}
