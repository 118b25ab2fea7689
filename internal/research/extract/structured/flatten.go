package structured

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Bounds on what one JSON record gives.
const (
	maxCells   = 200
	maxNesting = 4
	maxKey     = 120 // bytes; every row repeats its keys
)

// An entry is a record before its values are named and typed.
type entry []cell

// A cell is one value, under keys joined by dots.
type cell struct {
	key, text string
	literal   gjson.Type // String, unless JSON gave a number or a boolean
}

func (e *entry) add(key, text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		*e = append(*e, cell{key, text, gjson.String})
	}
}

func clipKey(key string) string {
	if len(key) <= maxKey {
		return key
	}
	return strings.ToValidUTF8(key[:maxKey], "")
}

// wrappers are keys that only box a record's real fields.
var wrappers = []string{"node", "data", "item", "attributes", "fields", "properties", "_source", "document"}

func flattenAll(nodes []gjson.Result) []entry {
	entries := make([]entry, 0, len(nodes))
	for _, node := range nodes {
		if node.IsObject() {
			entries = append(entries, flatten(node))
		}
	}
	return entries
}

func flatten(object gjson.Result) entry {
	e := make(entry, 0, 12)
	e.addObject("", object, 0)
	return e
}

func (e *entry) addObject(prefix string, object gjson.Result, depth int) {
	object.ForEach(func(key, v gjson.Result) bool {
		switch name := clipKey(key.Str); {
		case name == "@context" || name == "__typename" || prefix != "" && (name == "@type" || name == "@id"):
		case prefix == "" && v.IsObject() && depth < maxNesting && slices.Contains(wrappers, name):
			e.addObject("", v, depth+1)
		default:
			e.addValue(prefix+name, v, depth)
		}
		return len(*e) < maxCells
	})
}

func (e *entry) addValue(key string, v gjson.Result, depth int) {
	switch {
	case v.Type == gjson.String:
		e.add(key, v.Str)
	case v.Type == gjson.Null:
	case v.Type != gjson.JSON:
		*e = append(*e, cell{key, v.Raw, v.Type})
	case depth >= maxNesting:
	case v.IsObject():
		e.addObject(key+".", v, depth+1)
	default:
		e.addArray(key, v, depth)
	}
}

// addArray joins a list of words or of named things. Of anything else, such as
// images or offers, it keeps the first.
func (e *entry) addArray(key string, array gjson.Result, depth int) {
	items := array.Array()
	var names []string
	for _, item := range items {
		if item.IsObject() {
			item = item.Get("name")
		}
		if text := item.String(); text != "" && item.Type != gjson.JSON && !isLink(text) {
			names = append(names, text)
		}
	}
	switch {
	case len(items) > 1 && len(names) == len(items) && key != "offers":
		e.add(key, strings.Join(names, ", "))
	case len(items) > 0 && !items[0].IsArray():
		e.addValue(key, items[0], depth)
	}
}
