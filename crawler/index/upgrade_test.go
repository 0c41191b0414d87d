package index

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

// contents returns the rows that an upgrade must keep, and those that it derives from them.
func (x testIndex) contents() (rows []string) {
	must(x.t, x.read(x.t.Context(), func(t *txn) {
		rows = column[string](t, `
			SELECT json_array(id, url, site, title, description, headings, anchors) FROM pages
			UNION ALL SELECT json_array(page, links) FROM outlinks
			UNION ALL SELECT json_array(host, key, source) FROM backlinks
			UNION ALL SELECT json_array(site, trust, start, weights) FROM sites
			UNION ALL SELECT json_array(site, started) FROM results
			UNION ALL SELECT json_array(domain, started) FROM purges
			UNION ALL SELECT json_array(place, digest) FROM entries
			UNION ALL SELECT json_array(rowid) FROM terms('many')
			UNION ALL SELECT json_array(word, pages) FROM vocabulary ORDER BY 1`)
	}))
	return rows
}

func TestAKilledUpgradeLosesNothing(t *testing.T) {
	if path := os.Getenv("INDEX_TO_UPGRADE"); path != "" {
		openAt(t, path)
		select {} // until it is killed
	}
	slow(t)
	eachRelease(t, func(t *testing.T, path string) {
		const sites = 3 * rebuildStep
		file, err := sqlite.Connect(path, "")
		must(t, err)
		_, err = file.Exec(fmt.Sprintf(`
			WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
			INSERT INTO pages SELECT NULL, 'https://s' || i || '.test/', 's' || i || '.test', 'test.s' || i || '.', 's' || i || '.test', 'Many', '', '[]', '[]' FROM n;
			DELETE FROM stale`, sites))
		must(t, err)
		must(t, file.Close())
		spared := filepath.Join(t.TempDir(), "spared.db")
		copyFile(t, path, spared)

		file, err = sqlite.Connect(path, "")
		must(t, err)
		defer file.Close()
		for _, moment := range []string{ // once the schema is new, and once some entries are built
			fmt.Sprint(`SELECT user_version = `, len(schema.Scripts), ` FROM pragma_user_version`),
			`SELECT count(*) > 0 FROM entries`,
		} {
			upgrade := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAKilledUpgradeLosesNothing$")
			upgrade.Env = append(os.Environ(), "INDEX_TO_UPGRADE="+path)
			must(t, upgrade.Start())
			eventually(t, moment, func() (hasCome bool) { return file.QueryRow(moment).Scan(&hasCome) == nil && hasCome })
			must(t, upgrade.Process.Kill())
			if upgrade.Wait() == nil {
				t.Fatal("it ended by itself")
			}
		}
		if got, want := openAt(t, path).contents(), openAt(t, spared).contents(); len(want) < sites || !slices.Equal(got, want) {
			t.Errorf("its %d rows differ from the %d of an upgrade that was not killed", len(got), len(want))
		}
		testOpensWhole(t, path)
	})
}

func TestAnUpgradeMovesEveryLink(t *testing.T) {
	slow(t)
	eachRelease(t, func(t *testing.T, path string) {
		const pages = oldLinksStep/2 + 1 // with the link that is there, a step ends within a page
		file, err := sqlite.Connect(path, "")
		must(t, err)
		_, err = file.Exec(fmt.Sprintf(`
			WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
			INSERT INTO pages SELECT NULL, 'https://c.test/' || i, 'c.test', 'test.c.', 'c.test/' || i, '', '', '[]', '[]' FROM n;
			INSERT INTO links SELECT id, 'b.test', 1, 'test.b.www.', 'rye' FROM pages WHERE site = 'c.test';
			INSERT INTO links SELECT id, 'd.test:8080/' || id, 2, 'test.d.', '' FROM pages WHERE site = 'c.test';
			DELETE FROM stale`, pages))
		must(t, errors.Join(err, file.Close()))

		x := openAt(t, path)
		x.expect("rye", "https://www.b.test/")
		for _, step := range []struct {
			optOut string
			links  int
		}{{"e.test", 2 * pages}, {"d.test", pages}, {"b.test", 0}} {
			x.store(optOut(step.optOut))
			if links, err := x.Links(t.Context(), "c.test"); err != nil || len(links) != step.links {
				t.Errorf("after the opt-out of %s there are %d links (%v), want %d", step.optOut, len(links), err, step.links)
			}
		}
	})
}
