// Package facts reads what a page says about the one thing that it describes, its subject, and
// chooses the values of named columns from that. It is pure: no network, clock or database.
//
// Read lays the page out as lines of text (layout.go), finds the subject's name (title.go), marks
// the regions that are about something else (region.go), and collects structured data
// (declared.go) and labelled values (labelled.go).
//
// Page.Find gathers every candidate for a column (candidates.go): what the page states, and what it
// shows by position (implied.go), markup (markup.go), sentences (sentences.go) or form (shapes.go, with
// a file each for prices, codes, contacts, links and addresses). Each is scored by how well its label
// fits (wanted.go) and where it stands (offer.go), and the best is given, or nothing. Pages of one site
// share a template, so Learn and Teach compare a few to make a Recipe (recipe.go, teach.go).
//
// Start reading at Read, and then at Page.Find.
package facts

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
	"errand/internal/research/extract/structured"
	"errand/internal/research/query"
)

// A Page is what one page says about its subject. It is not safe for concurrent use.
type Page struct {
	URL   *url.URL
	Title string // the subject's name

	layout
	base       *url.URL
	head       string // the <title>
	convention value.Convention
	isEnglish  bool        // or does not say
	names      []candidate // what else the subject might be called, with Title's own entry
	anchor     int         // the piece where the title stands
	kinds      []string    // the subject's schema.org and Open Graph types, in lower case
	declared   []Fact
	owner      []Fact // what the site declares about the organisation behind it
	credits    []Fact // who wrote the page and when, which is not who wrote a book that it sells
	labelled   []pair
	named      []namedGroup // filled by namedElements
}

// A Fact is a value with the label that the page gives it. A line of plain text has no label.
type Fact struct{ Label, Text string }

// Read reads a parsed page, which it does not change.
func Read(doc *dom.Document) *Page {
	p := &Page{URL: doc.URL, base: doc.Base, head: doc.Title, convention: value.Locale(doc.Language)}
	p.isEnglish = doc.Language == "" || strings.HasPrefix(doc.Language, "en")
	p.layOut(doc)
	things := findThings(structured.Things(doc.Root))
	p.findTitle(things)
	p.markRegions()
	p.readDeclared(things)
	p.readLabelled()
	return p
}

// Own yields the subject's structured data, and then its labelled values and plain lines in the
// page's order. It leaves out menus, footers, comments and the cards of other things.
func (p *Page) Own() iter.Seq[Fact] {
	return func(yield func(Fact) bool) {
		for _, fact := range p.declared {
			if !yield(fact) {
				return
			}
		}
		pairs, covered := p.labelled, 0
		for _, l := range p.lines {
			for ; len(pairs) > 0 && pairs[0].label < l.to; pairs = pairs[1:] {
				covered = max(covered, pairs[0].to)
				if p.isOwn(pairs[0].from) && !yield(pairs[0].Fact) {
					return
				}
				if pairs[0].afterText && p.isOwn(l.from) && !yield(Fact{Text: l.text}) {
					return
				}
			}
			if l.to <= covered || !p.isOwn(l.from) || p.isMenuEntry(l) {
				continue
			}
			if text := p.current(l); text != "" && !yield(Fact{Text: text}) {
				return
			}
		}
	}
}

// Bounds on Values, which have to fit in a reply beside the page's text.
const (
	maxValues     = 40
	maxValueBytes = 200
)

// Fields returns the subject's main facts by name. A value is a string, a float64 or a bool.
func (p *Page) Fields() map[string]any {
	fields := map[string]any{}
	for name, v := range p.Values(Subject{OwnsSite: p.IsHome()}) {
		fields[name] = v.Value
	}
	return fields
}

// Values returns what a row about the subject holds when no columns are named: its price or its
// contact details, its structured data and its labelled values.
func (p *Page) Values(subject Subject) map[string]Value {
	values := map[string]Value{}
	add := func(name string, v Value) {
		if _, has := values[name]; !has && len(values) < maxValues && len(v.Text) <= maxValueBytes {
			values[name] = v
		}
	}
	usual := []string{"email", "phone", "address"}
	if p.sells() {
		usual = []string{"price"}
	}
	for _, name := range usual {
		if v, ok := p.Find(query.Column{Name: name}, subject, nil); ok {
			add(name, v)
			if v.Currency != "" {
				add("currency", Value{Value: v.Currency, Text: v.Currency})
			}
		}
	}
	for fact := range p.Own() {
		if fact.Label == "" || len(values) == maxValues {
			continue
		}
		name := structured.FieldName(strings.ReplaceAll(fact.Label, ".", " "))
		if slices.Contains([]string{"name", "headline", "title", "url", "id"}, name) {
			continue // a row has these outside its fields
		}
		if v, ok := read(newWanted(query.Column{Name: name}, subject).kind, fact.Text, p.convention); ok {
			add(name, v)
		} else if v, ok := read(textType, fact.Text, p.convention); ok {
			add(name, v)
		}
	}
	return values
}
