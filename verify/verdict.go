package verify

import (
	"fmt"
	"net/netip"
)

// A Status is the outcome of a check.
type Status int

const (
	// Unknown means that the check could not be finished, most often because
	// DNS or the bot's key directory failed. It is no evidence either way.
	Unknown Status = iota

	// Genuine means that the address belongs to the bot, or that the bot signed
	// the request.
	Genuine

	// Impostor means that the address is not the bot's, and that there is no valid
	// signature either.
	Impostor
)

// String returns "unknown", "genuine" or "impostor".
func (s Status) String() string {
	switch s {
	case Unknown:
		return "unknown"
	case Genuine:
		return "genuine"
	case Impostor:
		return "impostor"
	}
	return fmt.Sprintf("Status(%d)", int(s))
}

// A Proof is what shows a visitor to be [Genuine].
type Proof string

const (
	// ReverseDNS means that forward-confirmed reverse DNS ties the address to the bot.
	ReverseDNS Proof = "reverse DNS"

	// Signature means that a key from the bot's directory signed the request.
	// It says nothing about the address.
	Signature Proof = "signature"
)

// A Verdict is what a [Verifier] found out about one address or request.
// The wording of Reason and Trace is for people and may change.
type Verdict struct {
	Status Status

	// Token names the bot that the address was checked against.
	Token string

	// Addr is the address, without a zone and not IPv4-mapped. It is the zero
	// Addr if the address of a request's client could not be found.
	Addr netip.Addr

	// Host is the reverse DNS name that the verdict rests on, if there is one,
	// in lower case and without the final dot. Unless Status is Genuine, do not trust
	// it: whoever holds an address can give it any name.
	Host string

	// Reason explains Status in one line.
	Reason string

	// Trace shows the DNS questions and their answers, one a line.
	Trace string

	// Proof is the proof that held. It is empty unless Status is Genuine.
	Proof Proof
}

// String returns the status and the reason.
func (v Verdict) String() string { return v.Status.String() + ": " + v.Reason }

func unknown(addr netip.Addr, reason string) Verdict {
	return Verdict{Status: Unknown, Addr: addr, Reason: reason}
}
