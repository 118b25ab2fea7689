package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/research/extract/dom"
)

// A reading is what a field holds in one record, before it is typed.
type reading struct {
	text    string
	whole   string // the text that a part was taken from
	el      *html.Node
	variant bool // found by a selector other than the usual one
	hidden  bool // a reader does not see it, though they see its record
}

// A reader reads a recipe's fields from records.
type reader struct {
	fields            []Field
	finders           [][]finder
	matchers          map[int]cascadia.Matcher // of the fields that read every match
	title, url, price int                      // indexes of those fields, or -1
	labelled          map[string]int
	cells             []cell
}

func newReader(fields []Field) (*reader, error) {
	r := &reader{fields: fields, finders: make([][]finder, len(fields)), title: -1, url: -1, price: -1, labelled: map[string]int{}, matchers: map[int]cascadia.Matcher{}}
	for i, f := range fields {
		switch f.Name {
		case titleField:
			r.title = i
		case urlField:
			r.url = i
		case priceField:
			if f.Type == typePrice {
				r.price = i
			}
		}
		if f.Section {
			continue
		}
		if f.Label != "" && f.Selector == "" {
			if _, ok := r.labelled[f.Label]; !ok {
				r.labelled[f.Label] = i
			}
			continue
		}
		var err error
		if f.All {
			r.matchers[i], err = cascadia.ParseGroup(f.Selector)
		} else {
			r.finders[i], err = compileField(f.Selector)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// read fills readings, which has one place for each field.
func (r *reader) read(rec record, readings []reading) {
	clear(readings)
	var claimed []cell
	if len(r.labelled) > 0 {
		r.cells = appendCells(r.cells[:0], cell{el: rec.root})
		eachLabelled(r.cells, func(name, text string, label, at int) {
			if i, ok := r.labelled[name]; ok && readings[i].el == nil {
				readings[i] = reading{text: text, el: r.cells[at].el}
				claimed = append(claimed, r.cells[label], r.cells[at])
			}
		})
	}
	for i, f := range r.fields {
		if f.Section && rec.section != nil {
			readings[i] = reading{text: dom.Text(rec.section), el: rec.section}
		}
		if f.All {
			readings[i] = readAll(rec.root, r.matchers[i])
			continue
		}
		for nth, find := range r.finders[i] {
			el := find(rec.root)
			if el == nil || i != r.title && f.Attr == "" && holds(claimed, el, f.Part) {
				continue
			}
			if text := f.read(el); text != "" {
				readings[i] = reading{text: text, el: el, variant: nth > 0}
				break
			}
		}
	}
	// Last, and backwards, because the parts of a label's value are read from the first field with that label.
	for i, f := range slices.Backward(r.fields) {
		if f.Selector == "" && f.Label != "" {
			readings[i] = readings[r.labelled[f.Label]]
		}
		readings[i].whole, readings[i].text = readings[i].text, f.cut(readings[i].text)
		if readings[i].text == "" {
			readings[i] = reading{}
		}
		readings[i].hidden = f.Attr == "" && !f.Section && rec.hides(readings[i].el)
	}
}

// readAll joins the text of every match under root, bar those within another.
func readAll(root *html.Node, m cascadia.Matcher) reading {
	var (
		text  []byte
		first *html.Node
		visit func(*html.Node)
	)
	visit = func(parent *html.Node) {
		for el := range parent.ChildNodes() {
			switch {
			case el.Type != html.ElementNode || !dom.Seen(el):
			case m.Match(el):
				text, first = append(dom.AppendText(text, el), ' '), cmp.Or(first, el)
			default:
				visit(el)
			}
		}
	}
	visit(root)
	return reading{text: dom.Tidy(string(text)), el: first}
}

func holds(cells []cell, el *html.Node, part int) bool {
	for _, c := range cells {
		if c.el == el && c.part == part {
			return true
		}
	}
	return false
}

func (f Field) read(el *html.Node) string {
	switch {
	case f.Attr != "":
		return readAttr(el, f.Attr)
	case f.Part > 0:
		found, part := "", 0
		splitRuns(el, func(text string) {
			if hasContent(text) {
				part++
				if part == f.Part {
					found = text
				}
			}
		}, func(*html.Node) {})
		return found
	case el.DataAtom == atom.Img:
		return imageSource(el)
	case el.DataAtom == atom.A && (f.Type == typeURL || f.Name == urlField):
		return readAttr(el, "href")
	}
	if amount, ok := splitAmount(el); ok {
		return amount
	}
	return dom.Text(el)
}

// belongs tells a record of the list from an advert or a heading in its midst:
// it has a title and a link where the others do, or most of what they have.
func (r *reader) belongs(rec record, readings []reading) bool {
	usual, held, filled := 0, 0, 0
	for i, f := range r.fields {
		found := readings[i].text != ""
		if found {
			filled++
		}
		if f.Usual && i != r.title {
			usual++
			if found {
				held++
			}
		}
	}
	linked := r.url >= 0 && readings[r.url].text != ""
	switch {
	case r.title < 0:
		return filled > 0
	case readings[r.title].text == "":
		return 4*held >= 3*usual && (held > 2 || held == 2 && linked)
	case rec.header != nil && cellCount(rec.root) == len(rec.header):
		return true
	}
	title := readings[r.title]
	if linked {
		const manyUsual = 4 // with fewer, a record may well lack them all
		return held > 1 || usual < manyUsual || title.variant || readings[r.url].variant || inHeading(title.el)
	}
	lacksOnlyLink := usual == 1 && title.variant
	return 2*held >= usual || held > 1 || lacksOnlyLink
}

// rivalled reports whether a record has a second amount that the page may mean for its price.
func (r *reader) rivalled(readings []reading) bool {
	for i, f := range r.fields {
		if i != r.price && f.Type == typePrice && readings[i].text != "" && f.Name != formerField && strings.Contains(f.Name, priceField) {
			return true
		}
	}
	return false
}

func inHeading(el *html.Node) bool {
	return dom.Heading(el) || el.Parent != nil && dom.Heading(el.Parent)
}

// underHeaders reports whether the readings stand under the table headers that they were learnt under.
func (r *reader) underHeaders(rec record, readings []reading) bool {
	for i, f := range r.fields {
		if f.Header != "" && rec.header != nil && readings[i].el != nil && !strings.EqualFold(fieldName(rec.heading(readings[i].el)), fieldName(f.Header)) {
			return false
		}
	}
	return true
}

// A replay is the outcome of following a recipe on a page.
type replay struct {
	rows    []Row
	unread  int   // the most texts that a record had and no field read
	skipped int   // what the selector picked that was no record
	filled  []int // for each field, the rows that have it
	moved   bool  // a table's columns are not where they were
}

func (d *document) replay(records []record, recipe *Recipe) (replay, error) {
	fields := recipe.Fields
	r, err := newReader(fields)
	if err != nil {
		return replay{}, err
	}
	out := replay{rows: make([]Row, 0, len(records)), filled: make([]int, len(fields))}
	readings := make([]reading, len(fields))
	if slices.ContainsFunc(fields, func(f Field) bool { return f.Section }) {
		markSections(records)
	}
	soldOut := map[int]string{} // by row
	hidden := hiddenValues{}
	for _, rec := range records {
		if err := d.stopped(); err != nil {
			return replay{}, err
		}
		r.read(rec, readings)
		if !r.belongs(rec, readings) {
			out.skipped++
			continue
		}
		if len(out.rows) == 0 {
			out.moved = !r.underHeaders(rec, readings)
		}
		for i := range readings {
			if readings[i].text != "" {
				out.filled[i]++
			}
		}
		out.unread = max(out.unread, unreadTexts(rec.root, fields, readings))
		row := d.newRow(fields, readings)
		row.completeTitle(rec.root)
		if r.price >= 0 {
			d.resolvePrice(&row, fields[r.price], readings[r.price], r.rivalled(readings), rec.root)
			row.resolveOtherAmounts(fields)
			if text := soldOutNotice(rec.root); text != "" && row.Fields[availabilityField] == nil && !slices.ContainsFunc(readings, func(r reading) bool { return r.text == text }) {
				soldOut[len(out.rows)] = text
			}
		}
		hidden.note(len(out.rows), fields, readings)
		out.rows = append(out.rows, row)
	}
	hidden.dropDefaults(out.rows, fields, out.filled)
	// Where most records have the notice, it is their template's, and a style sheet hides it.
	if !recipe.Pinned && 2*len(soldOut) <= len(out.rows) {
		for i, text := range soldOut {
			out.rows[i].Fields[availabilityField] = text
		}
	}
	if r.title >= 0 && fields[r.title].Usual { // a written recipe selects what its writer meant
		out.rows = withoutRemarks(withoutAdverts(out.rows))
	}
	return out, nil
}

func (p replay) mixed() bool { return p.skipped > 2 && 4*p.skipped > len(p.rows) }

// fits reports whether the page is still built as the recipe expects.
func (p replay) fits(recipe *Recipe) bool {
	usual, held := 0, 0
	for i, f := range recipe.Fields {
		found := 2*p.filled[i] >= len(p.rows)
		if f.Usual && !found && (f.Name == titleField || f.Name == urlField || f.Name == priceField && p.filled[i] == 0) {
			return false
		}
		if f.Usual {
			usual++
			if found {
				held++
			}
		}
	}
	return len(p.rows) > 0 && !p.moved && (recipe.Mixed || !p.mixed()) && 3*held >= 2*usual
}
