package question

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"errand/internal/base/filter"
	"errand/internal/research/extract"
)

// A list is what the rows of one page have in common.
type list struct {
	rows     int
	headings func() []string
	general  func() bool       // the headings promise things of all kinds
	shared   map[string]string // see sharedText
	locates  bool              // some row has a location
	usages   map[*test]*usage
}

// newList takes the page of some rows, which is zero if it is not at hand.
func newList(page extract.Page, rows []extract.Row) *list {
	l := &list{shared: sharedText(rows), usages: map[*test]*usage{}}
	l.headings = sync.OnceValue(func() []string { return append(headings(page), slices.Sorted(maps.Values(l.shared))...) })
	l.general = sync.OnceValue(func() bool {
		return slices.ContainsFunc(tokenize(strings.Join(l.headings(), " ")), func(t token) bool { return t.is("events|products|businesses|listings|classifieds") })
	})
	return l
}

// A habit is how a site writes some words. It tells what a row means by leaving them out.
type habit struct {
	spoken  bool     // some row has them
	leads   bool     // most titles that have them start with them, as with a brand
	columns []string // the fields that hold them and little else
}

func (h *habit) join(other habit) {
	h.spoken, h.leads, h.columns = h.spoken || other.spoken, h.leads || other.leads, distinct(slices.Concat(h.columns, other.columns))
}

// A usage is how the rows of one list use some words.
type usage struct {
	habit
	rows            int       // that have them
	titled, leading int       // titles that have them, and that start with them
	headed          int       // titles that name the entity as what they are: see namesLast
	prices          []float64 // of the headed rows
	sorted          bool
	heading         *string // evidence from the heading that has them, once it was looked for
}

func (l *list) usage(t *test) *usage {
	if l.usages[t] == nil {
		l.usages[t] = &usage{}
	}
	return l.usages[t]
}

// survey notes how a row uses the question's words.
func (j *Judge) survey(s *sheet) {
	s.list.rows++
	s.list.locates = s.list.locates || slices.ContainsFunc(s.facts, func(f fact) bool { return f.field.name == locationField })
	for _, root := range j.tests {
		root.each(func(t *test) {
			if t.wanted != nil {
				s.list.usage(t).observe(t, s)
			}
		})
	}
}

func (u *usage) observe(t *test, s *sheet) {
	if before, titled := t.wanted.cut(s.facts[0].stemLine()); titled {
		if u.titled++; before == "" {
			u.leading++
		}
		u.leads = 2*u.leading > u.titled
		if t.Kind == Entity && t.namesLast(s) {
			if u.headed++; s.price() > 0 {
				u.prices, u.sorted = append(u.prices, s.price()), false
			}
		}
	}
	// For most words it is enough to know that some row has them.
	counts := t.Kind == Name || t.Kind == Feature || t.Kind == Entity && t.wanted.trusted()
	if u.spoken && !counts || t.find(s).truth != filter.Yes {
		return
	}
	u.spoken, u.rows = true, u.rows+1
	for _, f := range s.where(func(f *fact) bool { return f.brief() && !slices.Contains(u.columns, f.column()) }) {
		alone := f.field.sort == textual || strings.Count(f.stemLine(), " ") <= strings.Count(t.wanted.spellings[0], " ")+4
		// A row may have many features, but a field that is all of one, as "industry: fintech" is, holds no more.
		sole := slices.Contains(t.wanted.spellings, strings.TrimSpace(f.stemLine())) && !f.numeral && !among(f.name, "text|tag|badge") && t.wanted.concept.class != "stock"
		if t.Kind == Name && alone && t.wanted.in(f) || t.Kind == Feature && sole {
			u.columns = append(u.columns, f.column())
		}
	}
}

// brief reports whether a fact is a field with a value such as a brand, a place or a tag.
func (f *fact) brief() bool {
	const longest = 60
	return f.name != "" && f.name != titleField && f.field.sort <= textual && f.text != "" && len(f.text) <= longest && !f.prose()
}

// column names a field. "tag" and "tag_2" are one, but "text" and "text_2" have nothing in common.
func (f *fact) column() string {
	if f.field.sort != 0 {
		return f.field.name
	}
	return f.name
}

// contrast returns what a row says where others say the words.
func (h *habit) contrast(s *sheet) *fact {
	if found := s.where(func(f *fact) bool { return len(h.columns) > 0 && f.brief() && slices.Contains(h.columns, f.column()) }); len(found) > 0 {
		return found[0]
	}
	return nil
}

// displaced reports whether a row has another maker or place where other rows have the words, and lacks them in its title.
func (t *test) displaced(s *sheet) bool {
	columns := s.list.usage(t).columns
	homes := s.where(func(f *fact) bool { return f.is(makerFields+"|"+placeFields) && slices.Contains(columns, f.column()) })
	return len(homes) > 0 && !slices.ContainsFunc(append(homes, &s.facts[0]), t.wanted.in)
}

func (s *sheet) price() float64 {
	price, _ := s.row.Fields[priceField].(float64)
	return price
}

// share gives a row's price as a share of the middle price of the rows that surely are the entity, or 0.
func (u *usage) share(s *sheet) float64 {
	if len(u.prices) < 2 {
		return 0
	}
	if !u.sorted {
		slices.Sort(u.prices)
		u.sorted = true
	}
	return s.price() / u.prices[len(u.prices)/2]
}

// heading returns evidence that the page says the words of all its rows. "Kettles & Toasters" says nothing of each.
func (t *test) heading(s *sheet) string {
	u := s.list.usage(t)
	if u.heading != nil {
		return *u.heading
	}
	u.heading = new("")
	for _, text := range s.list.headings() {
		f := &fact{label: labelOf("the page's heading"), text: strings.TrimSpace(text)}
		several := slices.ContainsFunc(f.tokens(), func(t token) bool { return t.is("and|&|or|,|/|+|und|et") })
		if (!several || !u.spoken) && slices.ContainsFunc(t.wanted.spellings, func(spelling string) bool { return t.findIn(f, spelling).truth == filter.Yes }) {
			*u.heading = f.quote()
			break
		}
	}
	return *u.heading
}

// sharedText returns the nameless text that every row repeats, such as a site's
// own name. It tells no row from another, so it counts as a heading does.
func sharedText(rows []extract.Row) (shared map[string]string) {
	const fewest = 5
	if len(rows) < fewest {
		return nil
	}
	for name, v := range rows[0].Fields {
		text, _ := v.(string)
		if l := labelOf(name); text == "" || l.field.sort != 0 || !slices.Equal(l.stems, []string{"text"}) ||
			slices.ContainsFunc(rows, func(row extract.Row) bool { return row.Fields[name] != text }) {
			continue
		}
		if shared == nil {
			shared = map[string]string{}
		}
		shared[name] = text
	}
	return shared
}
