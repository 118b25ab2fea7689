package facts

import (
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
	// Nth counts the earlier texts with that path.
	Nth int `json:"nth,omitempty"`
	Margins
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
