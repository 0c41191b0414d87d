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
		{"other separators in a cell", "name,domain\nLuna; café,luna.test\nSol\tbar,sol.test\nA;b.test,c.test", "2:luna.test 3:sol.test 4:c.test"},
		{"commas in a cell", "name;domain\nLuna, café;luna.test", "2:luna.test"},
		{"a row with a separator of its own", "name,domain\nLuna;luna.test", "2:luna.test"},
		{"joined files with two separators", "name,domain\nA; b,a.test\nname;domain\nB, c;b.test", "2:a.test 4:b.test"},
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
		{"comma for a dot", "luna,test\nb.test", "1:luna,test 2:b.test"},
		{"comma for a dot, alone", "# owners\nLuna;SK", "2:Luna;SK"},
		{"comma for a dot, rare ending", "luna,shop\n\nb.test", "1:luna,shop 3:b.test"},
		{"comma for a dot, rare ending, alone", "luna,online", "1:luna,online"},
		{"comma for a dot, ending that names a column", "a.test\nluna,site\nb.test", "1:a.test 2:luna,site 3:b.test"},
		{"unknown header alone", "name,date", ""},
		{"comma for a dot, with notes", "luna,sk,by mail\nb.test,by phone", "1:luna,sk,by mail 2:b.test"},
		{"comma for a dot, as wide as the rows", "luna,sk\nb.test,by phone", "1:luna,sk 2:b.test"},
		{"comma for a dot, after a column's name", "a.test\nweb,de\nb.test", "1:a.test 2:web,de 3:b.test"},
		{"comma for the last dot", "www.luna,sk\nhttps://luna,test", "1:www.luna,sk 2:https://luna,test"},
		{"a column of countries", "a.test,sk\n192.0.2.1,cz\nhttps://b.test/x,de\nпример.рф,ru", "1:a.test 2:192.0.2.1 3:https://b.test/x,de 4:пример.рф"},
		{"headers of words that are endings", "company,email\na.test,jo@mail.test\ndomain,id\nb.test,7", "2:a.test 4:b.test"},
		{"header wider than its rows", "domain,date\na.test", "2:a.test"},
		{"unknown header wider than its rows", "who,why\na.test", "2:a.test"},
		{"header alone", "name,date\n", ""},
		{"scores", "1\t3.1E7\t1.2e-4\t1e.test", "1:1e.test"},
		{"Common Crawl's domains", "#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\t#n_hosts\n1\t3.1E7\t2\t0.013\tcom.example\t12\n", "2:example.com"},
		{"Common Crawl's hosts, saved again", "\ufeff#PR_POS,#HOST_REV\r\n1,uk.co.example.www\r\n", "2:www.example.co.uk"},
		{"Common Crawl's names alone", "#host_rev\ncom.example", "2:example.com"},
		{"a comment on reversed names", "# made from host_rev\na.test", "2:a.test"},
		{"starts with a language", "de.example.org\ncom.example", "1:de.example.org 2:com.example"},
		{"starts with a department", "it.corp", "1:it.corp"},
		{"overlong", strings.Repeat("x", 3*maxLine) + "\na.test", "1:" + strings.Repeat("x", 30) + " 2:a.test"},
	} {
		if got := entries(t, c.file); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	for file, advice := range map[string]string{
		"1\t3.1E7\t2\t0.013\tcom.google\t12\n": "#host_rev",
		"domain\nsk.aktuality\n":               "line 2",
		"7\tuk.co.example-shop\n":              "backwards",
		"\x1f\x8b\x08\x00a.test\nb.test":       "zcat",
	} {
		var got []error
		for _, err := range Read(strings.NewReader(file)) {
			got = append(got, err)
		}
		if len(got) != 1 || !strings.Contains(fmt.Sprint(got[0]), advice) {
			t.Errorf("%q: got %v", file, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("\ufeffrank,domain\r\n1,a.test # why\nluna,sk\n\"x\";#N/A;https://b.test/a,b")
	f.Add("#pos\t#host_rev\n3.1E7\tcom.example")
	f.Fuzz(func(t *testing.T, file string) {
		last := 1
		for e, err := range Read(strings.NewReader(file)) {
			if err == nil && e.Line < last {
				t.Errorf("line %d comes after line %d", e.Line, last)
			}
			last = e.Line
		}
	})
}
