package listfile

import (
	"fmt"
	"strings"
	"testing"
)

func entries(t *testing.T, file string) string {
	t.Helper()
	var got []string
	for e, err := range Read(strings.NewReader(file)) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprintf("%d:%.30s", e.Line, e.Text))
	}
	return strings.Join(got, " ")
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, file, want string }{
		{"plain", "a.test\nb.test", "1:a.test 2:b.test"},
		{"BOM and CRLF", "\ufeffa.test\r\n\r\n b.test \r\n", "1:a.test 3:b.test"},
		{"CR", "a.test\rb.test\r", "1:a.test 2:b.test"},
		{"UTF-16", "\xff\xfea\x00.\x00s\x00k\x00\r\x00\n\x00", "1:a.sk"},
		{"comments", "# list\na.test # why\nhttps://b.test/#top", "2:a.test 3:https://b.test/#top"},
		{"error cells", "#N/A,a.test\n1\t#REF!\tb.test\n#c.test,x", "1:a.test 2:b.test"},
		{"header", "Domain\na.test", "2:a.test"},
		{"header in Slovak", "Poradie;Doména\n1;a.test\n;\n", "2:a.test"},
		{"unknown header", "nr,name\n1,a.test", "2:a.test"},
		{"joined files", "url\na.test\n\ufeffurl\nb.test", "2:a.test 4:b.test"},
		{"ranks", "1,a.test\n2\tb.test\n3 c.test\n\"4\",\"d.test\"", "1:a.test 2:b.test 3:c.test 4:d.test"},
		{"rank last", "origin,rank\nhttps://a.test,1000\nhttps://b.test/,5", "2:https://a.test 3:https://b.test/"},
		{"named column", "host,asked via\na.test,form.test", "2:a.test"},
		{"more than the header has", "domain\na.test, b.test", "2:a.test 2:b.test"},
		{"bad cell in the named column", "domain,note\nmy shop.test,ticket.pdf\n,x.test", "2:my shop.test 3:,x.test"},
		{"spaces between", "a.test b.test,c.test", "1:a.test 1:b.test 1:c.test"},
		{"after a path", "https://a.test/x,b.test", "1:https://a.test/x 1:b.test"},
		{"notes", "a.test,jo@mail.test,24.12.2026,\"Asked, twice.\"", "1:a.test"},
		{"two on a line", "a.test, b.test", "1:a.test 1:b.test"},
		{"comma in a path", "https://a.test/x,y.html", "1:https://a.test/x,y.html"},
		{"address", "1,192.0.2.1", "1:192.0.2.1"},
		{"first line is bad", "not a domain\na.test", "1:not a domain 2:a.test"},
		{"mistyped", "1,a..test\n2,nodot", "1:a..test 2:2,nodot"},
		{"overlong", strings.Repeat("x", 3*maxLine) + "\na.test", "1:" + strings.Repeat("x", 30) + " 2:a.test"},
	} {
		if got := entries(t, c.file); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
