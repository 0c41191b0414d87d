package verify

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
)

// VerifyRequest returns the verdict that [Verifier.Middleware] would reach, for
// frameworks that do not use http.Handler as middleware. It checks the signature and
// then the address, and returns false if r does not claim to be the bot.
//
// A valid signature has the tag web-bot-auth, and covers @authority or
// @target-uri and the bot's entry in Signature-Agent. That entry may be a string
// or in a dictionary, and hold the origin or the directory's URL. The signature
// may also cover any header, dictionary member or derived component of a
// request. For the scheme, a trusted proxy's X-Forwarded-Proto is believed.
//
// A signature may be dated up to 5 seconds ahead of our clock, and be valid for up
// to 24 hours. Only the first 4 signatures for the bot are tried. Each may cover up
// to 32 components, and a signature header may have up to 8 KiB.
func (v *Verifier) VerifyRequest(r *http.Request) (Verdict, bool) {
	mentions := v.signatures.mentions(r.Header)
	if len(mentions) == 0 && !slices.ContainsFunc(r.Header.Values("User-Agent"), v.bot.ClaimedBy) {
		return Verdict{}, false
	}
	addr, addrErr := clientAddr(r, v.proxies)
	if len(mentions) == 0 {
		return v.withoutSignature(r, addr, addrErr), true
	}

	keyID, err := v.signatures.check(r, clientScheme(r, v.proxies), mentions)
	if err == nil {
		reason := fmt.Sprintf("signed with the key %s of %s", keyID, v.signatures.agent)
		return v.named(Verdict{Status: Genuine, Proof: Signature, Addr: addr, Reason: reason}), true
	}
	verdict := v.withoutSignature(r, addr, addrErr)
	verdict.Reason += "; the signature proves nothing: " + err.Error()
	if verdict.Status == Impostor && errors.Is(err, errNoDirectory) {
		verdict.Status = Unknown
	}
	return verdict, true
}

// withoutSignature judges a request that no signature has proved.
func (v *Verifier) withoutSignature(r *http.Request, addr netip.Addr, addrErr error) Verdict {
	switch {
	case v.bot.Suffix == "":
		return v.named(Verdict{Status: Impostor, Addr: addr, Reason: "only a signature can prove this bot"})
	case addrErr != nil:
		return v.named(unknown(addr, addrErr.Error()))
	}
	return v.Verify(r.Context(), addr)
}
