package extract

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A text gathers characters up to a limit, with white space collapsed.
type text struct {
	buf        []byte
	room       int  // characters that may still be added
	wantSpace  bool // white space has come since the last character
	dropsIcons bool
}

func (t *text) reset(limit int) {
	t.buf = t.buf[:0]
	t.room, t.wantSpace, t.dropsIcons = limit, false, true
}

// isIcon reports whether r is a glyph of an icon font, or the zero-width space
// that some permalinks consist of.
func isIcon(r rune) bool { return '\ue000' <= r && r <= '\uf8ff' || r >= 0xf0000 || r == '\u200b' }

func (t *text) add(s []byte) {
	for len(s) > 0 && t.room > 0 {
		if n := skipSpace(s, 0); n > 0 {
			s, t.wantSpace = s[n:], true
			continue
		}
		r, size := rune(s[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(s)
		}
		s = s[size:]
		if r <= ' ' || r > '~' {
			if unicode.IsSpace(r) {
				t.wantSpace = true
				continue
			}
			if unicode.IsControl(r) || r == '\ufeff' || t.dropsIcons && isIcon(r) {
				continue
			}
		}
		if t.wantSpace && len(t.buf) > 0 {
			t.room--
			if t.room == 0 {
				return
			}
			t.buf = append(t.buf, ' ')
		}
		t.buf, t.wantSpace = utf8.AppendRune(t.buf, r), false
		t.room--
		n := plainRun(s[:min(len(s), t.room)])
		t.buf, t.room, s = append(t.buf, s[:n]...), t.room-n, s[n:]
	}
}

// plainRun returns how much of s needs no tidying: printable ASCII, with single spaces inside.
func plainRun(s []byte) (n int) {
	for i, c := range s {
		if c-'!' <= '~'-'!' {
			n = i + 1
		} else if c != ' ' || n < i {
			break
		}
	}
	return n
}

func tidy(s []byte, limit int) string {
	t := text{buf: make([]byte, 0, min(len(s), limit)), room: limit}
	t.add(s)
	return string(t.buf)
}

// attributeText cuts a value whose closing quote is missing where its tag was
// meant to end. The rest is the page, up to some later quote.
func attributeText(value []byte, limit int) string {
	if before, after, found := bytes.Cut(value, []byte(">")); found && !bytes.Contains(before, []byte("<")) && bytes.Contains(after, []byte("</")) {
		value = bytes.TrimSuffix(before, []byte("/"))
	}
	return tidy(value, limit)
}

// countVisible counts the bytes of s that are not white space.
func countVisible(s []byte) (n int) {
	for word := range bytes.FieldsSeq(s) {
		n += len(word)
	}
	return n
}
