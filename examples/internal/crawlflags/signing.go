package crawlflags

import (
	"errors"
	"flag"
	"fmt"

	"github.com/lohisoft/lohibot/examples/internal/keyfile"
	"github.com/lohisoft/lohibot/verify"
)

// signing holds the flags of Web Bot Auth.
type signing struct {
	keyFile, agent string
	dictionary     bool
}

func (s *signing) register(set *flag.FlagSet) {
	set.StringVar(&s.keyFile, "key", "", "sign each request with the Ed25519 key in this PEM `file`; needs -signature-agent")
	set.StringVar(&s.agent, "signature-agent", "", "the `URL` of the site that publishes the key, such as https://bot.example.com")
	set.BoolVar(&s.dictionary, "signature-dictionary", false, "send Signature-Agent as the IETF draft's dictionary, not as the bare string")
}

// signer returns nil if none of the flags is given.
func (s *signing) signer() (*verify.Signer, error) {
	if *s == (signing{}) {
		return nil, nil
	}
	if s.keyFile == "" || s.agent == "" {
		return nil, fmt.Errorf("%w: signing needs both -key and -signature-agent", ErrUsage)
	}
	key, err := keyfile.Read(s.keyFile)
	if err != nil {
		return nil, fmt.Errorf("-key: %w", err)
	}
	signer, err := verify.NewSigner(key, s.agent)
	if err != nil { // the key has been checked, so the origin is at fault
		return nil, fmt.Errorf("%w: -signature-agent: %w", ErrUsage, errors.Unwrap(err))
	}
	if s.dictionary {
		return signer.WithDictionary(), nil
	}
	return signer, nil
}
