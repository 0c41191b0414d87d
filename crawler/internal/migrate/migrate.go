// Package migrate brings a database's tables to the version that this program needs.
package migrate

import (
	"fmt"
	"strings"
)

// A Schema is a set of tables, and the scripts that have built it.
type Schema struct {
	Name string // as errors call it, such as "the schema lohibot"

	// Scripts[n] leads from version n to version n+1. Never change one that has been released.
	Scripts []string

	// Mark is the statement that records a version, with %d in its place.
	Mark string
}

// Upgrade returns the SQL that leads from version to the latest, or "" if that
// is the latest. Run it in the transaction that read the version.
func (s Schema) Upgrade(version int) (string, error) {
	if version > len(s.Scripts) {
		return "", fmt.Errorf("%s is at version %d, newer than this program's %d: upgrade the program", s.Name, version, len(s.Scripts))
	}
	var statements []string
	for ; version < len(s.Scripts); version++ {
		statements = append(statements, strings.TrimRight(s.Scripts[version], ";\n"), fmt.Sprintf(s.Mark, version+1))
	}
	return strings.Join(statements, "\n;\n"), nil
}

// Check returns an error unless version is the latest.
func (s Schema) Check(version int) error {
	missing, err := s.Upgrade(version)
	if missing != "" {
		return fmt.Errorf("%s is at version %d and this program needs %d: run migrate", s.Name, version, len(s.Scripts))
	}
	return err
}
