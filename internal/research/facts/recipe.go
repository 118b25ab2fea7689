package facts

import (
	"cmp"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/query"
)

// A Recipe is what the pages of one site have shown about one column.
type Recipe struct {
	// Places are where the value stood, the most usual first.
	Places []Place `json:"places,omitempty"`
	// Furniture holds the values that were the same on every page, and so are the site's own. See furnitureKey.
	Furniture  []string         `json:"furniture,omitempty"`
	Convention value.Convention `json:"convention,omitzero"`
	// Taught says that the places came from an example. The value is then looked for nowhere else.
	Taught bool `json:"taught,omitempty"`
}

// A Place is where a value stands in a site's template. One of Data, Label and Path is set.
type Place struct {
	Data  string `json:"data,omitempty"`  // a key of structured data
	Label string `json:"label,omitempty"` // the label before it
	Path  string `json:"path,omitempty"`  // the elements around it
	// Nth counts the earlier texts with that path. Before and After are the words around the value in its text.
	Nth    int    `json:"nth,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// How many pages of a site are needed to learn from, and how many are enough.
const (
	LeastSamples = 2
	SamplePages  = 8
)

// Learn compares pages of one site, each about another subject. With too few to tell, it gives nil.
func Learn(pages []*Page, c query.Column, subject Subject) *Recipe {
	if len(pages) < LeastSamples {
		return nil
	}
	w, recipe := newWanted(c, subject), &Recipe{}
	found := make([][]candidate, len(pages))
	var survey value.Survey
	for i, p := range pages {
		found[i] = p.candidates(w, p.convention)
		if len(found[i]) > 0 {
			survey.Add(found[i][0].value.Text)
		}
	}
	recipe.Convention, recipe.Furniture = survey.Convention(), furniture(pages, found, w.kind)

	votes := map[Place]float64{}
	for i, p := range pages {
		recipe.adjust(p, found[i], w.kind)
		if len(found[i]) > 0 && found[i][0].score > leastScore-usualBonus {
			votes[p.placeOf(found[i][0])]++
		}
	}
	for place, count := range votes {
		if 2*count > float64(len(pages)) {
			recipe.Places = append(recipe.Places, place)
		}
	}
	return recipe
}

// furniture returns the values that nearly all the pages have, and that are not plainly said of each subject.
func furniture(pages []*Page, found [][]candidate, kind valueType) (texts []string) {
	identifies := kind.identifies()
	counts, stated, subjects := map[string]int{}, map[string]bool{}, map[string]bool{}
	for i, candidates := range found {
		subjects[pages[i].head+pages[i].Title] = true
		seen := map[string]bool{}
		for _, c := range candidates {
			text := pages[i].furnitureKey(c, kind)
			if !seen[text] {
				counts[text]++
			}
			isSure := c.stated && c.at < 0 || c.score > 0.7 && !identifies
			seen[text], stated[text] = true, stated[text] || isSure
		}
	}
	for text, count := range counts {
		if len(subjects) > 1 && 5*count >= 4*len(pages) && !stated[text] {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return texts
}

// identifies reports whether two subjects would hardly share a value of the type, as they may a genre or a price.
func (t valueType) identifies() bool {
	return slices.Contains([]valueType{nameType, codeType, phoneType, emailType, urlType, addressType}, t)
}

// furnitureKey is a value, with its place unless it identifies: a menu lists every genre, and one of them is the subject's too.
func (p *Page) furnitureKey(c candidate, kind valueType) string {
	if kind.identifies() {
		return c.value.Text
	}
	place := p.placeOf(c)
	return place.Data + place.Label + place.Path + ": " + c.value.Text
}

// usualBonus is what a candidate gains by standing where the value does on most of the site's pages.
const usualBonus = 0.12

// adjust scores a page's candidates again by what the site's other pages showed, and sorts them.
func (r *Recipe) adjust(p *Page, found []candidate, kind valueType) {
	if r == nil {
		return
	}
	for i, c := range found {
		switch {
		case r.isFurniture(p, c, kind):
			found[i].score = 0
		case len(r.Places) > 0 && slices.Contains(r.Places, p.placeOf(c)):
			found[i].score += usualBonus
		}
	}
	slices.SortStableFunc(found, byScore)
}

func (r *Recipe) isFurniture(p *Page, c candidate, kind valueType) bool {
	return r != nil && len(r.Furniture) > 0 && slices.Contains(r.Furniture, p.furnitureKey(c, kind))
}

func (r *Recipe) convention() value.Convention {
	if r == nil {
		return value.Convention{}
	}
	return r.Convention
}

func (p *Page) placeOf(c candidate) Place {
	if c.place.Path != "" {
		return Place{Path: p.path(min(c.at, len(p.pieces)-1))}
	}
	return c.place
}

// path names the few elements around a piece, each by its tag and its first class or id that has no digit.
func (p *Page) path(piece int) string {
	const levels = 4
	var steps []string
	for e := p.pieces[piece].owner; e > 0 && len(steps) < levels; e = p.elements[e].parent {
		step := p.elements[e].Data
		for name := range strings.FieldsSeq(p.elements[e].names) {
			if !hasDigit(name) {
				step += "." + name
				break
			}
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return strings.Join(steps, " > ")
}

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
		} else if before, after, ok := cutWords(text, example); ok {
			place.Before, place.After = lastWord(before), firstWord(after)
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
				places = slices.Insert(places, known, Place{Label: p.pieces[i-1].text, Before: places[known].Before, After: places[known].After})
			}
			counts[path]++
		}
	}
	return places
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
		_, text, hasBefore := strings.Cut(found.Text, place.Before)
		hasAfter := true
		if place.After != "" {
			text, _, hasAfter = strings.Cut(text, place.After)
		}
		if v, ok := read(w.kind, text, r.Convention.Or(p.convention)); ok && hasBefore && hasAfter {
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
