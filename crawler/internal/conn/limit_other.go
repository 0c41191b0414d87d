//go:build !unix

package conn

import "math"

// MaxSessions is unlimited here, as the system has no limit on open files to read.
func MaxSessions() int { return math.MaxInt32 }
