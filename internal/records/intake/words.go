package intake

import (
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/records/record"
)

// qualifiers are words that a header may add to a field's name, and still mean that field.
const qualifiers = "primary main work business office expected estimated est forecast projected potential planned total net bid " +
	"contract order sales link url name number date time of 1 voraussichtlicher voraussichtliches erwarteter geschaftlich netto bureau trabajo"

// headerWords splits a header into words, also where one starts with a capital, as in "ForecastCloseDate".
func headerWords(header string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, r := range header {
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		afterLower = unicode.IsLower(r)
	}
	return record.Words(spaced.String())
}

// guessByWords gives the fields that no header has named to columns whose words and values suit them.
func (p *Plan) guessByWords() {
	o := p.schema.Object
	for _, c := range p.Columns {
		if c.Target != "" || c.field.Name != "" || c.corrected {
			continue
		}
		f, found := fieldByWords(o, c.Header)
		hasName := f.Name == record.Name && (p.reads("first_name") || p.reads("last_name"))
		if _, converted := cutCurrency(c.Header); found && converted == "" && !hasName && !p.reads(f.Name) && suits(f, p.table.sample(c.index)) {
			p.aim(c, f.Name)
			c.rank = lastResort
		}
	}
}

// fieldByWords finds the field that a header names once its qualifiers are left out. Of a
// header such as "Address / City" it reads the part, if the whole is a field that has parts.
func fieldByWords(o *record.Object, header string) (record.Field, bool) {
	words := headerWords(header)
	if whole, part, nested := strings.Cut(header, " / "); nested {
		outer, known := fieldByWords(o, whole)
		words = slices.DeleteFunc(headerWords(part), func(word string) bool { return word == spelling(whole) })
		inner, _ := fieldOfWords(o, words)
		switch {
		case known && (len(unqualified(o, words)) == 0 || inner.Name == outer.Name):
			return outer, true
		case !among("name address amount", spelling(whole)):
			return record.Field{}, false
		}
	}
	return fieldOfWords(o, words)
}

func unqualified(o *record.Object, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return among(qualifiers, word) || among(o.Nouns, word) })
}

func fieldOfWords(o *record.Object, words []string) (record.Field, bool) {
	core := strings.Join(unqualified(o, words), "")
	for _, header := range []string{strings.Join(words, ""), core} {
		// "Order ID" is not the record's id, and "Industry date" no industry.
		g, _ := dialectOf(o).field(header)
		if f, ok := o.Field(g.target); ok && f.Name != record.SourceID && (f.Kind == filter.Date || !slices.Contains(words, "date")) {
			return f, true
		}
	}
	for _, f := range o.Fields {
		if among(f.Hints, core) || f.Name == record.Name && isCompoundName(core, o.Nouns+" "+f.Hints) {
			return f, true
		}
	}
	return record.Field{}, false
}

// isCompoundName tells whether a word is a noun and "name", perhaps joined by a letter or two, as in "Firmenname".
func isCompoundName(word, nouns string) bool {
	const longestJoint = 2
	owner, named := strings.CutSuffix(strings.Replace(word, "naam", "name", 1), "name")
	return named && slices.ContainsFunc(strings.Fields(nouns), func(noun string) bool {
		joint, ok := strings.CutPrefix(owner, noun)
		return ok && len(joint) <= longestJoint
	})
}

// suits tells whether most of a column's first cells are what a field holds.
func suits(f record.Field, cells []string) bool {
	fitting, distinct := 0, map[string]bool{}
	for _, text := range cells {
		if cellSuits(f, text) {
			fitting++
		}
		distinct[text] = true
	}
	repetitive := f.Name == record.Name && 2*len(distinct) < len(cells)
	return 2*fitting > len(cells) && !repetitive
}

func cellSuits(f record.Field, text string) bool {
	_, _, number := readNumber(text, value.Convention{})
	_, date := value.ParseDate(text, value.Convention{})
	_, isBool := readBool(text)
	switch {
	case f.Kind == filter.Number:
		return number != value.No
	case f.Kind == filter.Date:
		_, counted := countedDate(text)
		return date != value.No || counted
	case f.Kind == filter.Bool:
		return isBool
	case f.Name == record.Name:
		return number == value.No && date == value.No && !isBool && record.Email(text) == ""
	}
	_, err := f.Read(text)
	return err == nil && !isBool
}

// isHonorific tells whether a column headed "Title" holds "Dr." and "Ms", as Outlook's does beside its "Job Title".
func (p *Plan) isHonorific(c *Column) bool {
	if spelling(c.Header) != "title" || !p.schema.Object.Has("title") {
		return false
	}
	cells := p.table.sample(c.index)
	isJob := func(text string) bool {
		return slices.ContainsFunc(record.Words(text), func(word string) bool { return !among("mr mrs ms miss mx dr prof sir herr frau mme", word) })
	}
	return hasHeader(p.table.headers, "jobtitle") || len(cells) > 0 && !slices.ContainsFunc(cells, isJob)
}
