// Package panics keeps a panic in a caller's hook from ending the process.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Catch calls f, and returns its panic, if any, as an error with the stack.
func Catch(f func()) (panicked error) {
	defer func() {
		if p := recover(); p != nil {
			panicked = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	f()
	return nil
}
