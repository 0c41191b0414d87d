//go:build !unix

package conn

import "math"

// MaxSessions has no limit on open files to go by here.
func MaxSessions() int { return math.MaxInt32 }
