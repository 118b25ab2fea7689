package dashboard

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"errand/internal/functions/request"
)

// sameJSON tells whether two values differ in their layout at most.
func sameJSON(a, b json.RawMessage) bool {
	compact := func(raw json.RawMessage) []byte {
		value := jsontext.Value(raw).Clone()
		if value.Format() != nil {
			return raw
		}
		return value
	}
	return bytes.Equal(compact(a), compact(b))
}

// mergeEdits joins two edits of one JSON value, member by member. Where both changed the same one, ours counts.
// Nil stands for a member that is absent.
func mergeEdits(base, ours, theirs json.RawMessage) json.RawMessage {
	switch {
	case sameJSON(ours, base):
		return theirs
	case sameJSON(theirs, base), !gjson.ParseBytes(ours).IsObject(), !gjson.ParseBytes(theirs).IsObject():
		return ours
	}
	before, mine, other := request.Members(base), request.Members(ours), request.Members(theirs)
	var merged request.Object
	for _, member := range slices.Concat(mine, other) {
		name := member.Name
		merge := mergeEdits
		if name == "required" {
			merge = mergeLists
		}
		if value := merge(before.Get(name), mine.Get(name), other.Get(name)); value != nil {
			merged.Set(name, value)
		}
	}
	return merged.JSON()
}

// mergeLists joins two edits of a schema's required names, since each side may have added or removed a parameter.
func mergeLists(base, ours, theirs json.RawMessage) json.RawMessage {
	var before, mine, other []string
	for list, raw := range map[*[]string]json.RawMessage{&before: base, &mine: ours, &other: theirs} {
		if raw != nil && json.Unmarshal(raw, list) != nil { // a field that merely has this name
			return mergeEdits(base, ours, theirs)
		}
	}
	merged := []string{}
	for _, name := range slices.Concat(mine, other) {
		removed := slices.Contains(before, name) && (!slices.Contains(mine, name) || !slices.Contains(other, name))
		if !removed && !slices.Contains(merged, name) {
			merged = append(merged, name)
		}
	}
	return asJSON(text(merged))
}
