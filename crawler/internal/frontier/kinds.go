package frontier

import (
	"path"
	"strings"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

var (
	fileTypes = wordSet(`jpg jpeg png gif webp avif heic svg ico bmp tif tiff psd eps
		mp3 m4a aac wav flac ogg oga opus mp4 m4v mov avi wmv mkv webm mpg mpeg flv swf m3u8
		pdf doc docx xls xlsx ppt pptx odt ods odp rtf csv txt bib epub mobi ics vcf gpx kml dwg
		zip gz tgz bz2 xz zst 7z rar tar iso dmg exe msi apk deb rpm pkg jar bin torrent
		css js mjs json xml rss atom woff woff2 ttf otf eot wasm`)

	actionSegments = wordSet(`add-to-cart addtocart add_to_cart cart-add shopping-cart shopping_cart shoppingcart
		logout log-out log_out logoff signout sign-out sign_out unsubscribe wp-admin cdn-cgi odhlasenie odhlasit abmelden deconnexion`)

	// These name an action only near the root: /products/basket is a product.
	shopSegments = wordSet(`cart basket checkout wishlist kosik pokladna warenkorb kasse panier`)

	actionKeys = wordSet(`add-to-cart add_to_cart addtocart add_to_wishlist add-to-wishlist add_to_compare
		remove_item logout unsubscribe replytocom _wpnonce`)

	shareTargets = wordSet(`email print facebook twitter x linkedin pinterest reddit tumblr pocket telegram whatsapp jetpack-whatsapp mastodon bluesky threads`)

	actionValues = wordSet(`add addtocart add_to_cart add-to-cart buy buy_now cart checkout delete remove edit
		login logout logoff signout unsubscribe vote`)
)

// Unwanted returns why u is never worth a request, if that is so.
func Unwanted(u weburl.URL) (why fate.Fate, unwanted bool) {
	switch {
	case IsFile(u):
		return fate.File, true
	case IsAction(u), wall.IsSignInLink(u):
		return fate.Action, true
	}
	return 0, false
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// IsFile reports whether u's extension is that of media or a download.
func IsFile(u weburl.URL) bool {
	return fileTypes[strings.ToLower(strings.TrimPrefix(path.Ext(u.Path()), "."))]
}

// IsAction reports whether asking for u would do something, such as fill a
// cart or log someone out.
func IsAction(u weburl.URL) bool {
	for pair := range strings.SplitSeq(strings.ToLower(u.Query()), "&") {
		key, value, _ := strings.Cut(pair, "=")
		if actionKeys[key] || key == "share" && shareTargets[value] || key == "route" && isActionPath(value) ||
			actionValues[value] && (key == "action" || key == "do" || key == "act" || key == "task" || key == "controller") {
			return true
		}
	}
	return isActionPath(strings.ToLower(u.Path()))
}

func isActionPath(p string) bool {
	nearRoot, name := true, ""
	for segment := range strings.SplitSeq(strings.Trim(p, "/"), "/") {
		name, _, _ = strings.Cut(segment, ".")
		if actionSegments[name] || nearRoot && shopSegments[name] {
			return true
		}
		nearRoot = nearRoot && (len(name) == 2 || len(name) == 5 && name[2] == '-' || strings.Contains(name, "shop") || name == "store" || name == "index")
	}
	return name == "delete" || name == "remove"
}
