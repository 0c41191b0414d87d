//go:build !unix || aix || solaris

package main

import "os"

func isLocked(*os.File) bool { return false }
