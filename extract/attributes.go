package extract

import "bytes"

// A key is the name of an attribute that matters here.
type key uint8

const (
	keyOther key = iota
	keyAlt
	keyAriaHidden
	keyCharset
	keyClass
	keyContent
	keyHidden
	keyHref
	keyHreflang
	keyHTTPEquiv
	keyID
	keyItemprop
	keyLang
	keyName
	keyRel
	keyRole
	keySrc
	keyStyle
	keyType
	keyXMLLang
	keyCount
)

var keyNames = [keyCount]string{
	keyAlt: "alt", keyAriaHidden: "aria-hidden", keyCharset: "charset", keyClass: "class", keyContent: "content",
	keyHidden: "hidden", keyHref: "href", keyHreflang: "hreflang", keyHTTPEquiv: "http-equiv", keyID: "id",
	keyItemprop: "itemprop", keyLang: "lang", keyName: "name", keyRel: "rel", keyRole: "role", keySrc: "src",
	keyStyle: "style", keyType: "type", keyXMLLang: "xml:lang",
}

// keySlot is a hash under which no two of keyNames collide.
func keySlot(first, second byte, length int) uint8 {
	return (first | 0x20) + (second | 0x20) + uint8(length)*7
}

// These are indexed by keySlot. packedBySlot has the key's name as packName returns
// it, or 0 if packName takes only a part of it, as of "aria-hidden".
var keysBySlot, packedBySlot = func() (slots [256]key, names [256]uint64) {
	for k := keyOther + 1; k < keyCount; k++ {
		name := keyNames[k]
		slot := keySlot(name[0], name[1], len(name))
		slots[slot] = k
		if packed, end := packName([]byte(name+`="value"`), 0); end == len(name) { // packName needs eight bytes to read
			names[slot] = packed
		}
	}
	return slots, names
}()

func keyOf(name []byte) key {
	if len(name) < 2 {
		return keyOther
	}
	k := keysBySlot[keySlot(name[0], name[1], len(name))]
	if want := keyNames[k]; len(name) == len(want) && (string(name) == want || hasPrefixFold(name, want)) {
		return k
	}
	return keyOther
}

// keyOfPacked is keyOf for a name that packName has packed.
func keyOfPacked(packed uint64, length int) key {
	if slot := keySlot(byte(packed), byte(packed>>8), length); packedBySlot[slot] == packed {
		return keysBySlot[slot]
	}
	return keyOther
}

// A tag is a start or end tag, with the places of its attributes' values.
type tag struct {
	element
	page    []byte
	present uint32 // a bit for each key
	values  [keyCount]struct{ start, end int32 }
}

func (t *tag) has(k key) bool { return t.present&(1<<k) != 0 }

func (t *tag) set(k key, start, end int) {
	t.present |= 1 << k
	t.values[k].start, t.values[k].end = int32(start), int32(end)
}

// raw returns an attribute's value as it is written, or nil if it is absent.
// That serves for keywords and class names, which nobody writes with entities.
func (t *tag) raw(k key) []byte {
	if !t.has(k) {
		return nil
	}
	return t.page[t.values[k].start:t.values[k].end]
}

// value returns an attribute's value as a browser reads it, or nil if it is absent.
func (s *skimmer) value(k key) []byte {
	value := s.tag.raw(k)
	if len(value) == 0 {
		return value
	}
	if decoded, ok := decodeSimply(value); ok {
		return decoded
	}
	s.askPlain(s.Raw())
	for more := true; more; {
		var name []byte
		name, value, more = s.plain.TagAttr()
		if string(name) == keyNames[k] {
			return bytes.Clone(value)
		}
	}
	return nil
}

// decodeSimply returns an attribute's value decoded, if &amp; is the only thing in
// it that needs decoding.
func decodeSimply(value []byte) (_ []byte, ok bool) {
	switch {
	case !mayNeedDecoding(value):
		return value, true
	case bytes.IndexByte(value, '\r') >= 0, bytes.IndexByte(value, 0) >= 0:
		return nil, false
	}
	for rest := value; ; {
		_, after, found := bytes.Cut(rest, []byte("&"))
		if !found {
			return bytes.ReplaceAll(value, []byte("&amp;"), []byte("&")), true
		}
		if !bytes.HasPrefix(after, []byte("amp;")) && !startsParameter(after) {
			return nil, false
		}
		rest = after
	}
}

// startsParameter reports whether b starts with "name=". After an ampersand in
// an attribute, that is never a character reference.
func startsParameter(b []byte) bool {
	i := 0
	for i < len(b) && (isLetter(b[i]) || b[i]-'0' < 10) {
		i++
	}
	return i < len(b) && b[i] == '='
}

// is compares an attribute's value with a keyword in lower case.
func is(value []byte, keyword string) bool {
	if len(value) > len(keyword) {
		value = trimSpace(value)
	}
	return len(value) == len(keyword) && hasPrefixFold(value, keyword)
}
