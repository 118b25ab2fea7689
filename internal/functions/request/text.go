package request

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// text is a parsed template string: literals and placeholders, in order.
type text []piece

// piece is a literal, or a placeholder when name is set.
type piece struct {
	literal string
	name    string
	verb    byte   // 's' for any value, 'd' for an integer, 'f' for a number
	format  string // a fmt verb, when the placeholder has a width or precision as in %(price).2f
	orUUID  bool   // a new UUID takes the place of an argument that was left out
}

// Escape returns the template that stands for the constant s, also when a placeholder is put after it.
func Escape(s string) string {
	var b strings.Builder
	for i := range len(s) {
		if s[i] == '%' && (i+1 == len(s) || s[i+1] == '%' || s[i+1] == '(') {
			b.WriteByte('%')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// parseText reads Python's %(name)s notation. %% is one percent sign, and so is a % that starts no placeholder.
func parseText(s string) (text, error) {
	var t text
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			t = append(t, piece{literal: literal.String()})
			literal.Reset()
		}
	}
	for s != "" {
		switch {
		case strings.HasPrefix(s, "%%"):
			literal.WriteByte('%')
			s = s[2:]
		case strings.HasPrefix(s, "%("):
			p, n, err := parsePlaceholder(s)
			if err != nil {
				return nil, err
			}
			flush()
			t, s = append(t, p), s[n:]
		default:
			literal.WriteByte(s[0])
			s = s[1:]
		}
	}
	flush()
	return t, nil
}

// parsePlaceholder reads the placeholder that starts s, and returns its length.
func parsePlaceholder(s string) (piece, int, error) {
	name, rest, closed := strings.Cut(s[len("%("):], ")")
	after := strings.TrimLeft(rest, "0123456789.+-")
	flags := rest[:len(rest)-len(after)]
	if !closed || name == "" || after == "" || !strings.Contains("sidf", after[:1]) || !usableFlags(flags) {
		return piece{}, 0, fmt.Errorf("has a broken placeholder at %.30q: write %%(name)s, %%(name)i or %%(name)f, or %%%% for a percent sign", s)
	}
	p := piece{name: name, verb: after[0]}
	if p.verb == 'i' {
		p.verb = 'd'
	}
	if flags != "" {
		p.format = "%" + flags + string(p.verb)
	}
	return p, len(s) - len(after) + 1, nil
}

// usableFlags accepts a sign, then a width and a precision of up to two digits each.
func usableFlags(flags string) bool {
	width, precision, _ := strings.Cut(strings.TrimLeft(flags, "+-0"), ".")
	return len(width) <= 2 && len(precision) <= 2 && strings.Trim(width+precision, "0123456789") == ""
}

// constant returns the text of a template that has no placeholder.
func (t text) constant() (string, bool) {
	switch {
	case len(t) == 0:
		return "", true
	case len(t) == 1 && t[0].name == "":
		return t[0].literal, true
	}
	return "", false
}

// writer appends the value of the named placeholder, escaped for the place where the text will stand.
type writer func(b []byte, name string, v gjson.Result) []byte

// fill appends the text. It is not present when one of its optional arguments is absent or null.
func (t text) fill(b []byte, vs *values, write writer) (_ []byte, present bool, err error) {
	present = true
	for _, p := range t {
		if p.name == "" {
			b = append(b, p.literal...)
			continue
		}
		v, err := vs.resolve(p)
		if err != nil {
			return nil, false, err
		}
		if v.Type == gjson.Null {
			present = false
			continue
		}
		b = write(b, p.name, v)
	}
	return b, present, nil
}

// split divides the text at each separator in its literals.
func (t text) split(separator string) []text {
	parts := []text{nil}
	add := func(p piece) { parts[len(parts)-1] = append(parts[len(parts)-1], p) }
	for _, p := range t {
		if p.name != "" {
			add(p)
			continue
		}
		for i, literal := range strings.Split(p.literal, separator) {
			if i > 0 {
				parts = append(parts, nil)
			}
			if literal != "" {
				add(piece{literal: literal})
			}
		}
	}
	return parts
}

// firstName returns the name of the first placeholder, or "".
func (t text) firstName() string {
	for _, p := range t {
		if p.name != "" {
			return p.name
		}
	}
	return ""
}
