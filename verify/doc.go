// Package verify tells a crawler from those who borrow its name, and lets the
// crawler's operator publish and check its identity.
//
// Anyone can send a crawler's User-Agent, so the proof is the address that a
// request comes from, or a signature. Forward-confirmed reverse DNS checks an
// address in two steps:
//
//  1. The address has a reverse DNS name under the bot's suffix.
//  2. That name resolves to the same address.
//
// Whoever holds an address can pass the first step. Only the owner of the
// suffix can pass the second.
//
// A signature (Web Bot Auth, on RFC 9421) holds from any address. It is checked
// against the keys that the bot publishes in its key directory, a JSON file at
// [DirectoryPath].
//
// A [Bot] says what to check against. [LohiSoftBot] is one; for another crawler,
// fill in Token and either Suffix or SignatureAgent.
//
// # For site owners
//
// [Verifier.Verify] finds an address [Genuine], an [Impostor], or [Unknown]
// when DNS fails. An outage proves nothing, so an Unknown verdict is never cached,
// and no request is refused for it. [Verifier.Middleware] does the same for each
// HTTP request that claims to be the bot, accepts a valid signature as well, and can
// turn impostors away.
//
// Where DNS is no option, as in a firewall, [FetchList] and [ParseList] read
// the addresses that the operator publishes as ips.json. A Verifier does not
// consult that list, so a crawler on a new address is Genuine even before the list is updated.
//
// # For operators
//
// A [Signer] signs requests, and [DirectoryHandler] publishes its key.
// [ListHandler] serves a Bot's ips.json. [Verifier.SelfCheck] confirms, before
// a crawl, that DNS and the published files say what the Bot says.
package verify
