package frontier

import (
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/internal/weburl"
)

const origin = "https://a.test"

func TestOrder(t *testing.T) {
	f := New(1 << 20)
	for path := range strings.FieldsSeq("/?p=1 /blog/1 /blog/2 /blog/3 /blog/1 /docs/v1/intro /shop/a /about /blog/ /taken") {
		f.Add(weburl.URL(origin + path))
	}
	f.Take(origin + "/taken")
	f.Hold(origin + "/held")
	var got []string
	for u, ok := f.Next(); ok; u, ok = f.Next() {
		got = append(got, string(u[len(origin):]))
	}
	if want := "/about /blog/ /blog/1 /shop/a /blog/2 /docs/v1/intro /blog/3 /?p=1"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestRoom(t *testing.T) {
	f := New(overhead + len(origin+"/a"))
	if first, again, second := f.Add(origin+"/a"), f.Add(origin+"/a"), f.Add(origin+"/b"); !first || !again || second {
		t.Errorf("Add returned %t, %t, %t", first, again, second)
	}
}

func TestKinds(t *testing.T) {
	for path, want := range map[string][2]bool{
		"/a.JPG?w=1": {true, false}, "/menu.pdf": {true, false}, "/index.php": {}, "/v1.2/": {}, "/?file=a.pdf": {},
		"/sk/kosik/": {false, true}, "/Logout.aspx": {false, true}, "/?x&add-to-cart=1": {false, true},
		"/?action=delete": {false, true}, "/?action=view": {}, "/cartoons": {}, "/basketball": {},
		"/shop/cart": {false, true}, "/?route=checkout/cart/add": {false, true}, "/item/1/delete": {false, true},
		"/docs/git/checkout": {}, "/products/basket/willow": {},
	} {
		if u := weburl.URL(origin + path); [2]bool{IsFile(u), IsAction(u)} != want {
			t.Errorf("%s: file %t, action %t", path, IsFile(u), IsAction(u))
		}
	}
}
