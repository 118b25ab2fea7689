package judge

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"errand/internal/base/fit"
	"errand/internal/base/measure"
	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/base/words"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// A record is a row as tests read it.
type record struct {
	list   *List
	row    extract.Row
	fields []field     // the title, the other fields by name, and then the facts of the row's own page
	page   *facts.Page // its own, if that has been read
}

// A field is one of a record's values.
type field struct {
	name  string
	label []string // the words of its name
	text  string   // as the page has it
	value any
	link  bool // an address, whose words are not the row's
	paged bool // from the row's own page

	// What has been read of it so far.
	scanned, dated bool
	split          []words.Word
	amounts        []measure.Figure
	dates          []date
}

const (
	titleField = "title"
	// longestLabel is how many words a tag, a byline or a line of a specification has at most. More is running text.
	longestLabel = 8
	// maxPageBytes bounds what is read of a row's own page.
	maxPageBytes = 200_000
)

func (l *List) read(row extract.Row) *record {
	r := &record{list: l, row: row, fields: make([]field, 1, len(row.Fields)+1)}
	r.fields[0] = field{name: titleField, label: l.label(titleField), text: row.Title, value: row.Title}
	for name, v := range row.Fields {
		if bottom, isTop := strings.CutPrefix(name, "max_"); isTop && row.Fields[bottom] != nil && !l.judge.mentions(name) {
			continue // it is read with the bottom of its range
		}
		f := field{name: name, label: l.label(name), text: row.Raw[name], value: v}
		if text, isText := v.(string); f.text == "" && isText {
			f.text = text
		} else if f.text == "" {
			f.text = spell(v)
		}
		r.add(f)
	}
	slices.SortFunc(r.fields[1:], func(a, b field) int { return strings.Compare(a.name, b.name) })
	return r
}

func (r *record) addOwnPage(page *facts.Page) {
	r.page = page
	if price, ok := r.ownPrice(); ok && r.row.Fields[priceField] == nil {
		r.fields = append(r.fields, field{name: priceField, label: r.list.label(priceField), text: price, value: price, paged: true})
	}
	size := 0
	for fact := range page.Own() {
		if size += len(fact.Text); size > maxPageBytes {
			break
		}
		r.add(field{name: fact.Label, label: r.list.label(fact.Label), text: fact.Text, value: fact.Text, paged: true})
	}
}

// add puts what structured data spells in its own way into words.
func (r *record) add(f field) {
	if _, term, isTerm := strings.Cut(f.text, "://schema.org/"); isTerm {
		f.text = term // "InStock"
	}
	if clock, isDuration := strings.CutPrefix(f.text, "PT"); isDuration {
		if d, err := time.ParseDuration(strings.ToLower(clock)); err == nil {
			f.text = spell(d.Minutes()) + " minutes"
		}
	}
	f.link = strings.HasPrefix(f.text, "http") && strings.Contains(f.text, "://")
	r.fields = append(r.fields, f)
}

// ownValue returns what the row's own page gives for a field, with or without a label.
func (r *record) ownValue(name string) (text string, ok bool) {
	if r.page == nil {
		return "", false
	}
	v, ok := r.page.Find(query.Column{Name: name}, facts.Subject{}, nil)
	return v.Text, ok
}

// ownPrice returns the price on the row's own page with what limits it, as in "up to $900 a month".
func (r *record) ownPrice() (text string, ok bool) {
	v, ok := r.page.Find(query.Column{Name: priceField}, facts.Subject{}, nil)
	at := strings.Index(v.Quote, v.Text)
	if !ok || at < 0 {
		return v.Text, ok
	}
	end := at + len(v.Text)
	if figure, isRead := measure.First(v.Quote, at, r.list.convention); isRead && figure.Start < end {
		end = max(end, figure.End)
	}
	bound, _ := boundBefore(v.Quote[:at])
	return bound + v.Quote[at:end], true
}

func spell(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

func (f *field) words() []words.Word {
	if f.split == nil && !f.link {
		f.split = words.Split(f.text)
	}
	return f.split
}

func (f *field) figures(c value.Convention) []measure.Figure {
	if !f.scanned && !f.link {
		f.amounts, f.scanned = measure.Find(f.text, c), true
	}
	return f.amounts
}

// isBlank reports whether the field only stands in for a value, as "n/a" does.
func (f *field) isBlank() bool { return sheet.IsPlaceholder(f.text) }

func (f *field) isTitle() bool { return f.name == titleField }

// isProse reports whether the field is running text, which also speaks of other things than its row.
func (f *field) isProse() bool {
	if f.isTitle() {
		return false
	}
	return f.name == "" || slices.Contains(f.label, "description") || len(f.words()) > longestLabel
}

// clause returns the bounds of the clause or the list item that holds text[start:end].
func (f *field) clause(start, end int) (from, to int) {
	const reach = 200 // bytes; no clause that decides anything is longer
	from, to = start, end
	for from > max(0, start-reach) && !endsClause(f.text, from-1) {
		from--
	}
	for to < min(len(f.text), end+reach) && !endsClause(f.text, to) {
		to++
	}
	for from < start && !utf8.RuneStart(f.text[from]) || from < start && endsClause(f.text, from) {
		from++
	}
	for to > end && to < len(f.text) && !utf8.RuneStart(f.text[to]) {
		to--
	}
	return from, to
}

func endsClause(text string, at int) bool {
	spaceFollows := at+1 == len(text) || text[at+1] == ' '
	switch text[at] {
	case ';', '|', '!', '?', '\n', '(', ')':
		return true
	case '.', ',':
		return spaceFollows
	case '/', '-':
		return spaceFollows && at > 0 && text[at-1] == ' '
	}
	rest := text[at:]
	return rest[0] >= utf8.RuneSelf && (strings.HasPrefix(rest, "•") || strings.HasPrefix(rest, "·") || strings.HasPrefix(rest, "—"))
}

// quote gives the field as evidence.
func (f *field) quote() string { return f.quoteAt(0, 0) }

// quoteAt gives the field as evidence, or if it is long the clause around text[start:end].
func (f *field) quoteAt(start, end int) string {
	const most = 160 // bytes
	text := f.text
	if len(text) > most {
		from, to := f.clause(start, end)
		for start-from > most/2 || !utf8.RuneStart(text[from]) {
			from++
		}
		text, _ = fit.Text(strings.TrimLeft(text[from:to], " •·—"), most)
	}
	switch {
	case f.paged && f.name == "":
		return "its own page: " + text
	case f.paged:
		return "its own page: " + f.name + ": " + text
	}
	return f.name + ": " + text
}

func isNumber(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }
