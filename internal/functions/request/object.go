package request

import (
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Object is a JSON object that keeps the order of its members and the spelling of their values.
type Object []Member

// Member is one name and value of an [Object].
type Member struct {
	Name  string
	Value json.RawMessage
}

// Members splits valid JSON into an Object. Anything but an object gives nil.
func Members(raw []byte) Object {
	var o Object
	if v := gjson.ParseBytes(raw); v.IsObject() {
		for name, value := range v.ForEach {
			o = append(o, Member{name.Str, json.RawMessage(value.Raw)})
		}
	}
	return o
}

// Get returns the value of the named member, or nil.
func (o Object) Get(name string) json.RawMessage {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Set replaces the named member, or adds it at the end.
func (o *Object) Set(name string, value json.RawMessage) {
	if i := o.index(name); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{name, value})
}

// Without removes the named members, in place.
func (o Object) Without(names ...string) Object {
	return slices.DeleteFunc(o, func(m Member) bool { return slices.Contains(names, m.Name) })
}

func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Name == name })
}

// JSON encodes the object. An empty one is {}.
func (o Object) JSON() json.RawMessage {
	b := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(appendQuoted(b, m.Name), ':')
		b = append(b, m.Value...)
	}
	return append(b, '}')
}

// String encodes s as a JSON string.
func String(s string) json.RawMessage { return appendQuoted(nil, s) }

// appendQuoted leaves <, > and & alone, unlike encoding/json: an API should receive what was written.
func appendQuoted(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r < ' ':
			b = append(b, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}
