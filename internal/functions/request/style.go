package request

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

var styles = []Style{StyleComma, StyleSpace, StylePipe, StyleTab, StyleExplode, StyleDeep, StyleJSON, StyleLabel, StyleMatrix}

func (s Style) separator() string {
	switch s {
	case StyleSpace:
		return " "
	case StylePipe:
		return "|"
	case StyleTab:
		return "\t"
	default:
		return ","
	}
}

// A list repeats its field's name for each item, so small arguments can make a huge query or form.
const (
	maxFieldName = 1000
	maxFormBytes = 16 << 20
)

func checkFormSize(size int) error {
	if size > maxFormBytes {
		return fmt.Errorf("the arguments make too large a query or form; the limit is %d bytes", maxFormBytes)
	}
	return nil
}

// spread calls emit for each name and value that one field of a query or form becomes. Values come escaped,
// since a comma that divides a list must differ from a comma inside an item.
func (s Style) spread(name string, v gjson.Result, escape func(string) string, emit func(name, value string) error) (err error) {
	switch {
	case len(name) > maxFieldName:
		return fmt.Errorf("the field %.40q… has a name of %d bytes; the limit is %d", name, len(name), maxFieldName)
	case v.Type == gjson.Null:
		return nil
	case s == StyleJSON && v.Type == gjson.String:
		return emit(name, escape(string(String(v.Str))))
	case s == StyleJSON, v.Type != gjson.JSON, s == "" && v.IsObject():
		return emit(name, escape(plain(v)))
	case s != StyleDeep && s != StyleExplode && s != "":
		return emit(name, s.inline(name, v, escape))
	}
	for key, item := range v.ForEach {
		switch {
		case s == StyleDeep && v.IsArray():
			err = s.spread(name+step(key), item, escape, emit)
		case s == StyleDeep:
			err = s.spread(name+"["+key.Str+"]", item, escape, emit)
		case v.IsObject():
			err = Style("").spread(key.Str, item, escape, emit)
		case item.Type != gjson.Null:
			err = emit(name, escape(plain(item)))
		}
		if err != nil {
			break
		}
	}
	return err
}

// inline writes a value as one piece of text, as in a path or header.
func (s Style) inline(name string, v gjson.Result, escape func(string) string) string {
	prefix, between, pairs := "", ",", "="
	switch s {
	case StyleJSON:
		return escape(plain(v))
	case StyleLabel:
		prefix, between = ".", "."
	case StyleMatrix:
		prefix = ";"
		if !v.IsObject() {
			prefix += name + "="
		}
		between = prefix
	case StyleSpace, StylePipe, StyleTab:
		between = escape(s.separator())
		pairs = between
	case StyleExplode:
	default:
		pairs = ","
	}
	if v.Type != gjson.JSON {
		return prefix + escape(plain(v))
	}
	var items []string
	for key, item := range v.ForEach {
		written := escape(plain(item))
		if v.IsObject() {
			written = escape(key.Str) + pairs + written
		}
		items = append(items, written)
	}
	return prefix + strings.Join(items, between)
}

func verbatim(s string) string { return s }

// Each of these leaves * alone, as browsers do, so that a masked credential reads the same in a URL.
func escapeQuery(s string) string   { return percentEncode(s, "*") }
func escapeSegment(s string) string { return percentEncode(s, "*:@") }
func escapeCookie(s string) string  { return percentEncode(s, "*:@=/+!#$&'()<>?[]^`{|}") }

// percentEncode escapes all but the unreserved characters and those in keep.
func percentEncode(s, keep string) string {
	const hex = "0123456789ABCDEF"
	var b []byte
	for i := range len(s) {
		c := s[i]
		switch safe := isLetter(c) || isDigit(c) || c == '-' || c == '_' || c == '.' || c == '~' || strings.IndexByte(keep, c) >= 0; {
		case safe && b != nil:
			b = append(b, c)
		case !safe:
			if b == nil {
				b = append(make([]byte, 0, 2*len(s)), s[:i]...)
			}
			b = append(b, '%', hex[c>>4], hex[c&15])
		}
	}
	if b == nil {
		return s
	}
	return string(b)
}
