package extract_test

import (
	"fmt"
	"log"
	"net/http"
	"net/url"
	"strings"

	"github.com/lohisoft/lohibot/extract"
)

func ExampleParse() {
	const html = `<title>Caf&eacute; Lohi</title>
<meta name="description" content="Coffee by the river">
<h1>Welcome</h1>
<p>This text goes nowhere.</p>
<a href="../menu"><h2>Our menu</h2><p>Nor does this teaser.</p></a>`

	page, err := extract.Parse(strings.NewReader(html), extract.Options{
		URL:    &url.URL{Scheme: "https", Host: "example.com", Path: "/en/home"},
		Header: http.Header{"X-Robots-Tag": {"MyBot: nosnippet"}},
		Token:  "MyBot",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(page.Title, "|", page.Description)
	fmt.Println(page.Headings)
	for _, link := range page.Links {
		fmt.Println(link.URL, "|", link.Text)
	}
	fmt.Println("may show the description:", !page.NoSnippet)
	// Output:
	// Café Lohi | Coffee by the river
	// [{1 Welcome} {2 Our menu}]
	// https://example.com/menu | Our menu
	// may show the description: false
}
