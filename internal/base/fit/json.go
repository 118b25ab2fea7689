package fit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// CutField is the member of a cut document that says what was left out.
const CutField = "_truncated"

const (
	maxNotes    = 4
	maxPath     = 60
	maxDepth    = 32
	smallestCut = 48 // the fewest bytes worth giving to a value that has to be cut
	noteRoom    = 300 + maxNotes*(6*maxPath+50)
)

// Valid is json.Valid at twice the speed. Unlike gjson's, it refuses nesting deep enough to overflow the stack.
func Valid(data []byte) bool {
	return jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// JSON returns valid JSON data within limit bytes, which must be at least 4,000.
// What is too long loses the tails of its longest arrays and strings, and comes
// back as an object (under "value" if it was none) whose CutField says so and
// ends with advice: the way to the rest.
func JSON(data []byte, limit int, advice string) (fitted []byte, cut bool) {
	if len(data) <= limit {
		return data, false
	}
	if data = pretty.Ugly(data); len(data) <= limit {
		return data, false
	}
	s, budget := shrinker{out: make([]byte, 0, limit)}, limit-noteRoom-len(advice)
	if root := gjson.ParseBytes(data); root.IsObject() {
		s.value(root, "", budget, 0)
	} else {
		s.out = append(s.out, `{"value":`...)
		s.value(root, "value", budget-len(s.out), 0)
		s.out = append(s.out, '}')
	}
	if s.cuts > maxNotes {
		s.notes = append(s.notes, fmt.Sprintf("and %d more cuts", s.cuts-maxNotes))
	}
	note, _ := json.Marshal(strings.TrimSpace(fmt.Sprintf("Cut from %d bytes to fit %d: %s. %s", len(data), limit, strings.Join(s.notes, "; "), advice)))
	out := s.out[:len(s.out)-1]
	if len(out) > 1 {
		out = append(out, ',')
	}
	return fmt.Appendf(out, "%q:%s}", CutField, note), true
}

type shrinker struct {
	out   []byte
	notes []string
	cuts  int
}

func (s *shrinker) note(path, format string, args ...any) {
	if s.cuts++; s.cuts <= maxNotes {
		path, _ = Bytes(cmp.Or(strings.TrimPrefix(path, "."), "the reply"), maxPath)
		s.notes = append(s.notes, path+" "+fmt.Sprintf(format, args...))
	}
}

// value writes v in at most budget bytes.
func (s *shrinker) value(v gjson.Result, path string, budget, depth int) {
	switch {
	case len(v.Raw) <= budget:
		s.out = append(s.out, v.Raw...)
	case v.Type == gjson.String:
		s.text(v.Str, path, budget)
	case v.IsArray() && depth < maxDepth:
		s.array(v, path, budget, depth)
	case v.IsObject() && depth < maxDepth:
		s.object(v, path, budget, depth)
	default:
		s.note(path, "is left out")
		s.out = append(s.out, "null"...)
	}
}

func (s *shrinker) text(text, path string, budget int) {
	for room := budget; ; {
		kept, _ := Bytes(text, room)
		quoted, _ := json.Marshal(kept + "…")
		if len(quoted) <= budget || room == 0 {
			s.note(path, "keeps %d of %d bytes", len(kept), len(text))
			s.out = append(s.out, quoted...)
			return
		}
		room = max(0, min(room-1, room*budget/len(quoted)))
	}
}

// array keeps whole leading items, or a part of the first if not even that fits.
func (s *shrinker) array(v gjson.Result, path string, budget, depth int) {
	end := len(s.out) + budget - 1
	s.out = append(s.out, '[')
	kept, total := 0, 0
	v.ForEach(func(_, item gjson.Result) bool {
		switch room := end - len(s.out); {
		case total == 0 && room >= min(len(item.Raw), len("null")+2):
			s.value(item, path+"[0]", room, depth+1)
			kept++
		case kept == total && len(item.Raw) < room:
			s.out = append(append(s.out, ','), item.Raw...)
			kept++
		}
		total++
		return true
	})
	s.out = append(s.out, ']')
	if kept < total {
		s.note(path, "keeps %d of %d items", kept, total)
	}
}

// object keeps small members whole and shares what is left among the large.
func (s *shrinker) object(v gjson.Result, path string, budget, depth int) {
	type member struct {
		key, value gjson.Result
		share      int
	}
	var members []*member
	total, spare := 0, budget-2
	v.ForEach(func(key, value gjson.Result) bool {
		least := min(len(value.Raw), smallestCut)
		if need := len(key.Raw) + 2 + least; len(members) == total && need <= spare {
			members = append(members, &member{key, value, least})
			spare -= need
		}
		total++
		return true
	})
	bySize := slices.SortedFunc(slices.Values(members), func(a, b *member) int { return len(a.value.Raw) - len(b.value.Raw) })
	for i, m := range bySize {
		more := min(len(m.value.Raw)-m.share, spare/(len(bySize)-i))
		m.share += more
		spare -= more
	}
	if len(members) < total {
		s.note(path, "keeps %d of %d fields", len(members), total)
	}
	s.out = append(s.out, '{')
	for i, m := range members {
		if i > 0 {
			s.out = append(s.out, ',')
		}
		s.out = append(append(s.out, m.key.Raw...), ':')
		s.value(m.value, path+"."+m.key.Str, m.share, depth+1)
	}
	s.out = append(s.out, '}')
}
