//go:build unix

package main

import (
	"testing"

	"github.com/lohisoft/lohibot/examples/opensearchtest"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

func init() {
	runTests = func(m *testing.M) int { return opensearchtest.Main(withPostgres{m}) }
}

type withPostgres struct{ m *testing.M }

func (w withPostgres) Run() int { return pgtest.Main(w.m) }
