package crawler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Pack returns r as JSON, for a queue or a sink on another machine.
// [UnpackResult] of this or any later release reads it.
//
// Err keeps its text, and still matches [ErrPrivateAddress], [ErrNetworkDown] and
// the errors of package context if it did. As in all JSON, a byte that is not
// UTF-8 becomes U+FFFD. Records and Links have none.
func (r *Result) Pack() ([]byte, error) {
	p := packedResult{Result: r}
	if r.Err != nil {
		p.Err = new(r.Err.Error())
	}
	for _, name := range slices.Sorted(maps.Keys(wellKnownErrors)) {
		if errors.Is(r.Err, wellKnownErrors[name]) {
			p.ErrIs = append(p.ErrIs, name)
		}
	}
	return json.Marshal(p)
}

// UnpackResult returns the result that [Result.Pack] was called on.
func UnpackResult(packed []byte) (*Result, error) {
	p := packedResult{Result: new(Result)}
	if err := json.Unmarshal(packed, &p); err != nil {
		return nil, fmt.Errorf("unpacking a result: %w", err)
	}
	if p.Err != nil {
		p.Result.Err = &unpackedError{text: *p.Err, is: p.ErrIs}
	}
	return p.Result, nil
}

// A packedResult's keys are the names of Result's fields, which no release changes.
type packedResult struct {
	*Result
	Err   *string  `json:",omitzero"` // hides the Result's, which JSON cannot hold
	ErrIs []string `json:",omitzero"` // keys of wellKnownErrors
}

var wellKnownErrors = map[string]error{
	"private-address": ErrPrivateAddress,
	"network-down":    ErrNetworkDown,
	"canceled":        context.Canceled,
	"deadline":        context.DeadlineExceeded,
}

type unpackedError struct {
	text string
	is   []string
}

func (e *unpackedError) Error() string { return e.text }

func (e *unpackedError) Is(target error) bool {
	return slices.ContainsFunc(e.is, func(name string) bool { return errors.Is(wellKnownErrors[name], target) })
}
