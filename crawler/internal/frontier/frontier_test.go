package frontier

import (
	"testing"

	"github.com/lohisoft/lohibot/internal/weburl"
)

const origin = "https://a.test"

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
