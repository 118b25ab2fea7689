package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A column is the cells that stand in the same place, or after the same label, across records.
type column struct {
	slots         []*slot // the first is the usual one; none for a labelled column
	label         string
	part          int
	attr          string
	segment       int
	take          string
	all           bool // of a column of paragraphs
	section       bool
	cells         []cell  // at most one for each record, in order
	order         float64 // mean position among the record's values
	header        string
	before, after string // the texts beside it in its first record
	typ           string
	name          string
}

// A sheet is the records of a list, laid out in columns.
type sheet struct {
	records []record
	columns []*column
	slots   map[*html.Node]*slot
	titles  []titleScore // of each column that might have been the title
	title   *column
	link    *column
	request request
}

// maxPlaces is how many columns are considered, the fullest first. Beyond it a record is free-form text.
const maxPlaces = 300

func newSheet(records []record, w request) *sheet {
	type place struct {
		slot        *slot
		part        int
		attr, label string
	}
	var (
		slots   = align(records)
		s       = &sheet{records: records, request: w, slots: slots}
		labels  = usualLabels(records, slots)
		byPlace = map[place]*column{}
		cells   []cell
	)
	for i, r := range records {
		cells = appendCells(cells[:0], cell{record: i, el: r.root})
		named := map[int]string{}
		if len(labels) > 0 {
			eachLabelled(cells, func(name, text string, label, at int) {
				if labels[name] && r.heading(cells[at].el) == "" {
					cells[label].text = ""
					cells[at].text, named[at] = text, name
				}
			})
		}
		position, before := 0, ""
		var fresh *column // met for the first time just before
		for j, c := range cells {
			at := place{slot: slots[c.el], part: c.part, attr: c.attr}
			if name := named[j]; name != "" {
				at = place{label: name}
			} else if c.text == "" || at.slot == nil {
				continue
			}
			col := byPlace[at]
			if col == nil {
				col = &column{cells: make([]cell, 0, min(len(records)-i, 32)), label: at.label, part: at.part, attr: at.attr, header: r.heading(c.el), before: before}
				if at.slot != nil {
					col.slots = []*slot{at.slot}
				}
				byPlace[at], s.columns = col, append(s.columns, col)
			}
			if n := len(col.cells); n == 0 || col.cells[n-1].record != i {
				col.cells = append(col.cells, c)
				col.order += (float64(position) - col.order) / float64(n+1)
			}
			if c.attr == "" {
				if fresh != nil && (fresh.cells[0].link == c.link || fresh.cells[0].link == nil) {
					fresh.after = c.text
				}
				fresh = nil
				if len(col.cells) == 1 {
					fresh = col
				}
				position, before = position+1, c.text
			}
		}
	}
	for _, col := range s.columns {
		col.dropHiddenDefaults()
	}
	slices.SortStableFunc(s.columns, func(a, b *column) int { return cmp.Compare(len(b.cells), len(a.cells)) })
	s.columns = s.columns[:min(len(s.columns), maxPlaces)]
	return s
}

// dropHiddenDefaults leaves, of a badge that every record has and only some show, the cells that show it.
func (col *column) dropHiddenDefaults() {
	if col.constant() && slices.ContainsFunc(col.cells, func(c cell) bool { return !c.hidden }) {
		col.cells = slices.DeleteFunc(col.cells, func(c cell) bool { return c.hidden })
	}
}

// joinVariants joins columns that are one field in two spellings of the template:
// a name with and without its link, a price inside and outside a sale wrapper.
func (s *sheet) joinVariants() {
	// Those of one class go first, so that a mere neighbour does not take their place.
	for _, alike := range []func(a, b *column) bool{sameClass, samePlace} {
		for i, col := range s.columns {
			for _, other := range s.columns[i+1:] {
				fit := len(col.cells) > 0 && len(other.cells) > 0 && len(col.cells)+len(other.cells) <= len(s.records)
				if fit && readAlike(col, other) && alike(col, other) && col.overlap(other) == 0 {
					col.absorb(other)
				}
			}
		}
	}
	s.dropEmpty()
}

func readAlike(a, b *column) bool {
	placed := a.label == "" && b.label == ""
	return placed && a.attr == b.attr && a.part == b.part && a.header == b.header && a.typ == b.typ && (a.typ != typePrice || a.struck() == b.struck())
}

func sameClass(a, b *column) bool {
	x, y := a.slots[0].step, b.slots[0].step
	// Styling classes recur on unlike things, so another tag needs a class that says what it holds.
	return x.class != "" && (x == y || x.class == y.class && x.nth == y.nth && knownName(x.class) != "")
}

func samePlace(a, b *column) bool {
	const lengthRatio = 5 // past which two texts are not the same field
	x, y := a.slots[0], b.slots[0]
	switch {
	case a.typ == typePrice, a.typ == typeDate, a.typ == typeImage && x.step.class == y.step.class, a.header != "":
		return true
	case a.meanLen() > lengthRatio*b.meanLen() || b.meanLen() > lengthRatio*a.meanLen():
		return false
	}
	// The same place but for one wrapper, or for the name of one element on the way.
	for x != nil && y != nil && x != y && x.step.tag == y.step.tag && x.step.class == y.step.class && x.step.nth == y.step.nth {
		x, y = x.parent, y.parent
	}
	if x == nil || y == nil {
		return false
	}
	return x.parent == y || y.parent == x || x != a.slots[0] && x.parent == y.parent
}

// overlap counts the records that have a cell in both columns.
func (col *column) overlap(other *column) (n int) {
	col.pair(other, func(_, _ cell) { n++ })
	return n
}

func (col *column) pair(other *column, both func(a, b cell)) {
	for i, j := 0, 0; i < len(col.cells) && j < len(other.cells); {
		switch a, b := &col.cells[i], &other.cells[j]; {
		case a.record < b.record:
			i++
		case a.record > b.record:
			j++
		default:
			both(*a, *b)
			i, j = i+1, j+1
		}
	}
}

// absorb takes over other's cells for the records in which col has none.
func (col *column) absorb(other *column) {
	var taken, left []cell
	for _, c := range other.cells {
		if _, ok := col.cell(c.record); ok {
			left = append(left, c)
		} else {
			taken = append(taken, c)
		}
	}
	col.slots, other.cells = append(col.slots, other.slots...), left
	col.cells = append(col.cells, taken...)
	slices.SortFunc(col.cells, func(a, b cell) int { return cmp.Compare(a.record, b.record) })
}

func (col *column) cell(record int) (cell, bool) {
	i, ok := slices.BinarySearchFunc(col.cells, record, func(c cell, record int) int { return cmp.Compare(c.record, record) })
	if !ok {
		return cell{}, false
	}
	return col.cells[i], true
}

func (s *sheet) dropEmpty() {
	s.columns = slices.DeleteFunc(s.columns, func(col *column) bool { return len(col.cells) == 0 })
}

// share is the part of a column's cells, judged on a sample, that pass a test.
func (col *column) share(test func(cell) bool) float64 {
	sample, passed := spread(len(col.cells), 2*sampleRecords), 0
	for _, i := range sample {
		if test(col.cells[i]) {
			passed++
		}
	}
	return float64(passed) / float64(len(sample))
}

// variety is the share of a column's values that differ.
func (col *column) variety() float64 {
	values := make([]uint64, len(col.cells))
	for i, c := range col.cells {
		values[i] = hash(c.text)
	}
	return float64(distinct(values)) / float64(len(values))
}

func (col *column) constant() bool {
	return !slices.ContainsFunc(col.cells, func(c cell) bool { return c.text != col.cells[0].text })
}

// repeatsOneText reports whether a column is the same text in several records.
func (col *column) repeatsOneText() bool { return len(col.cells) > 1 && col.constant() }

func (col *column) meanLen() float64 {
	total := 0
	for _, c := range col.cells {
		total += len(c.text)
	}
	return float64(total) / float64(len(col.cells))
}

func (s *sheet) coverage(col *column) float64 {
	return float64(len(col.cells)) / float64(len(s.records))
}

// markup yields what the author called a column's element and those around it, nearest first.
func (s *sheet) markup(col *column, levels int) []string {
	var names []string
	root := s.records[col.cells[0].record].root
	for el := col.cells[0].el; el != nil && el != root && el != root.Parent && len(names) < levels; el = el.Parent {
		var b strings.Builder
		for _, a := range el.Attr {
			switch a.Key {
			case "itemprop", "property", "class", "data-testid", "data-test", "data-qa", "data-cy", "data-label", "data-title", "data-selenium", "data-automation":
				b.WriteString(a.Val + " ")
			}
		}
		names = append(names, b.String())
	}
	return names
}

func (col *column) field() Field {
	f := Field{Name: col.name, Label: col.label, Attr: col.attr, Segment: col.segment, Take: col.take, Header: col.header, Section: col.section, Convention: col.convention()}
	if col.typ == typeNumber {
		f.Unit = col.unit()
	}
	if col.typ != typeText {
		f.Type = col.typ
	}
	if col.all {
		f.Selector, f.All = paragraphs, true
		return f
	}
	var selectors []string
	for _, s := range col.slots {
		selectors = append(selectors, s.selector())
	}
	f.Selector, f.Part = strings.Join(selectors, ", "), col.part
	return f
}
