package facts

import (
	"cmp"
	"slices"
	"strings"

	"errand/internal/research/query"
)

// Teach finds where a column's example value stands on its page. Of several such places it prefers
// those that have a value on the site's other pages too. It gives nil if the page lacks the value.
func Teach(page *Page, others []*Page, c query.Column) *Recipe {
	w := newWanted(c, Subject{})
	places := page.placesOf(squeeze(c.Example.Value), w)
	if len(places) == 0 {
		return nil
	}
	worth := map[Place]int{}
	for _, place := range places {
		values := map[string]bool{}
		for _, other := range others {
			if v, ok := other.follow(w, &Recipe{Places: []Place{place}}); ok {
				values[v.Text] = true
				worth[place]++
			}
		}
		// A label is surer than a position, which is taken only if it does much better.
		worth[place] += len(values)
		if place.Path == "" && len(values) > 0 {
			worth[place] += len(others) + 1
		}
	}
	best := slices.MaxFunc(places, func(a, b Place) int { return cmp.Compare(worth[a], worth[b]) })
	return &Recipe{Places: []Place{best}, Taught: true}
}

// placesOf returns the places that give a value, the surest first.
func (p *Page) placesOf(example string, w *wanted) (places []Place) {
	const mostPlaces = 20
	want, typed := read(w.kind, example, p.convention)
	consider := func(place Place, text string) {
		if len(places) >= mostPlaces || len(text) > maxText {
			return
		}
		if v, ok := read(w.kind, text, p.convention); ok && typed && v.Value == want.Value {
			places = append(places, place)
		} else if margins, ok := MarginsOf(example, text); ok {
			place.Margins = margins
			places = append(places, place)
		}
	}
	for _, found := range p.labelled {
		consider(Place{Label: found.Label}, found.Text)
	}
	for _, f := range p.declared {
		consider(Place{Data: f.Label}, f.Text)
	}
	counts := map[string]int{}
	for i, c := range p.pieces {
		path := p.path(i)
		if c.region < card {
			known := len(places)
			if consider(Place{Path: path, Nth: counts[path]}, c.text); len(places) > known && i > 0 && isLabel(p.pieces[i-1].text) {
				places = slices.Insert(places, known, Place{Label: p.pieces[i-1].text, Margins: places[known].Margins})
			}
			counts[path]++
		}
	}
	return places
}

// Margins are the words on either side of a value within a longer text.
type Margins struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// MarginsOf finds a value among the words of a text.
func MarginsOf(value, text string) (Margins, bool) {
	before, after, ok := cutWords(text, value)
	return Margins{lastWord(before), firstWord(after)}, ok
}

// Cut returns what stands between the margins in another text.
func (m Margins) Cut(text string) (string, bool) {
	_, text, ok := strings.Cut(text, m.Before)
	if ok && m.After != "" {
		text, _, ok = strings.Cut(text, m.After)
	}
	return text, ok
}

// cutWords cuts a text around a part of it, in any case, that starts and ends where words do.
func cutWords(text, part string) (before, after string, found bool) {
	lower := strings.ToLower(text)
	at := strings.Index(lower, strings.ToLower(part))
	end := at + len(part)
	if at < 0 || len(lower) != len(text) || end > len(text) || at > 0 && isWordByte(text[at-1]) || end < len(text) && isWordByte(text[end]) {
		return "", "", false
	}
	return text[:at], text[end:], true
}

// lastWord and firstWord return what is next to a value: a mark, or a word with its space.
func lastWord(text string) string {
	bare := strings.TrimRight(text, " ")
	if bare != "" && !isWordByte(bare[len(bare)-1]) && bare[len(bare)-1] < 0x80 {
		return text[len(bare)-1:]
	}
	return text[strings.LastIndexByte(bare, ' ')+1:]
}

func firstWord(text string) string {
	bare := strings.TrimLeft(text, " ")
	length := strings.IndexByte(bare+" ", ' ')
	if bare != "" && !isWordByte(bare[0]) && bare[0] < 0x80 {
		length = 1
	}
	return text[:len(text)-len(bare)+length]
}

// follow reads a value from the first of a recipe's places that has one.
func (p *Page) follow(w *wanted, r *Recipe) (Value, bool) {
	for _, place := range r.Places {
		found := p.at(place)
		text, hasMargins := place.Cut(found.Text)
		if v, ok := read(w.kind, text, r.Convention.Or(p.convention)); ok && hasMargins {
			v.Quote = around(strings.TrimPrefix(found.Label+": "+found.Text, ": "), v.Text)
			return v, true
		}
	}
	return Value{}, false
}

// at returns what stands at a place, if anything does.
func (p *Page) at(place Place) Fact {
	if place.Data != "" {
		return Fact{place.Data, valueOf(p.declared, place.Data)}
	}
	if i := slices.IndexFunc(p.labelled, func(f pair) bool { return f.Label == place.Label && p.pieces[f.from].region < card }); i >= 0 {
		return p.labelled[i].Fact
	}
	nth := 0
	for i, c := range p.pieces {
		switch {
		case c.region >= card:
		case c.text == place.Label && i+1 < len(p.pieces):
			return Fact{c.text, p.pieces[i+1].text}
		case strings.Contains(place.Path, p.elements[c.owner].Data) && p.path(i) == place.Path:
			if nth == place.Nth {
				return Fact{Text: c.text}
			}
			nth++
		}
	}
	return Fact{}
}
