package intake

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/value"
	"errand/internal/records/record"
)

// A profile is what the cells of a column have shown.
type profile struct {
	filled  int
	example string
	// misses counts, for each of the inferred kinds, the cells that a new custom field of that kind could not hold.
	misses [len(inferred)]misses
	typed  int // cells that are more than a placeholder
	// unit is that of the numbers that have one, and mixedUnits is set if another follows.
	unit       string
	mixedUnits bool
	// largest and fractional describe the numbers with no unit.
	largest    float64
	fractional bool
	// recentDays counts those that would be dates of this century to a spreadsheet.
	recentDays int
	// rounded is a phone number that has lost its digits.
	rounded sample
	// misfits counts the cells that are not of the column's field's kind.
	misfits int
	misfit  sample
	// lists is set if a link's cell names several records.
	lists bool
	// exact is set if the file itself says of what kind the cells are.
	exact bool

	survey value.Survey
	// twoWays holds, by kind, a cell that needs a convention, and telling some that show one.
	twoWays    map[filter.Kind]sample
	telling    []string
	convention value.Convention
}

type sample struct {
	line int
	text string
}

type misses struct {
	n        int
	first    sample
	ruledOut bool
}

// few tells whether the misses are stray cells, such as "about 12.5", in a column of so many: one in ten, or one beside two others.
func (m misses) few(cells int) bool {
	return !m.ruledOut && (m.n*10 <= cells || m.n == 1 && cells > 2)
}

func (m *misses) add(line int, text string, cells int) {
	const enough = 100 // to stop trying a kind that half of the cells miss
	m.n++
	if m.n == 1 {
		m.first = sample{line, excerpt(text)}
	}
	// Digits that are no number, such as 01234, make a column one of codes.
	isCode := strings.Trim(text, "+0123456789") == ""
	m.ruledOut = isCode || m.n > enough && 2*m.n > cells
}

// inferred are the kinds that a new field may get, besides text.
var inferred = [...]filter.Kind{filter.Number, filter.Date, filter.Bool}

func (c *Column) count(line int, text string) {
	c.fill(text)
	c.lists = c.lists || c.link.Link != nil && strings.ContainsAny(text, c.separators)
	if placeholder(text) || c.saysDeleted(text) {
		return
	}
	c.typed++
	switch {
	case c.field.Kind == "":
		for i, kind := range inferred {
			if !c.misses[i].ruledOut && !c.suggests(kind, line, text) {
				c.misses[i].add(line, text, c.typed)
			}
		}
	case c.isPhone() && rounded(text):
		c.rounded = sample{line, excerpt(text)}
	case !c.holds(line, text):
		c.misfits++
		if c.misfits == 1 {
			c.misfit = sample{line, excerpt(text)}
		}
	}
}

func (c *Column) fill(text string) {
	c.filled++
	if c.example == "" {
		c.example = excerpt(text)
	}
}

// countExact takes in a cell whose kind is certain.
func (c *Column) countExact(kind filter.Kind, text string) {
	c.fill(text)
	c.typed++
	c.exact = true
	for i := range inferred {
		c.misses[i].ruledOut = c.misses[i].ruledOut || inferred[i] != kind
	}
}

// may tells whether a new field for the column could be of a kind.
func (c *Column) may(kind filter.Kind) bool {
	return c.misses[slices.Index(inferred[:], kind)].few(c.typed) && (kind != filter.Number || !c.mixedUnits)
}

// holds tells whether the column's field can take a cell.
func (c *Column) holds(line int, text string) bool {
	switch {
	case c.isEmail():
		return len(identitiesIn(record.Contact, text)) > 0
	case c.field.Kind == filter.Text && c.field.Choices == nil, c.fits(c.field.Kind, line, text):
		return true
	}
	_, counted := countedDate(text)
	return counted && c.field.Kind == filter.Date
}

// suggests is stricter than fits, since a new field's kind is only a guess:
// "+4930123" is a phone number, "N" may be a code, and mixed currencies do not compare.
func (c *Column) suggests(kind filter.Kind, line int, text string) bool {
	switch kind {
	case filter.Bool:
		if len(text) < 2 {
			return false
		}
	case filter.Number:
		return text[0] != '+' && c.fits(kind, line, text)
	case filter.Date:
		if _, ok := countedDate(text); ok && c.dated {
			return true
		}
	default:
	}
	return c.fits(kind, line, text)
}

// fits tells whether a cell is of a kind, under some convention.
func (c *Column) fits(kind filter.Kind, line int, text string) bool {
	const longest = 100 // of any number, date or boolean
	if kind != filter.Text && len(text) > longest {
		return false
	}
	var match value.Match
	switch kind {
	case filter.Number:
		match = c.countNumber(line, text)
	case filter.Date:
		_, match = value.ParseDate(text, value.Convention{})
		if match == value.Ambiguous {
			if _, ordered := value.ParseDate(text, value.Convention{Order: value.DayFirst}); ordered != value.Yes {
				return false // it lacks its year or its day
			}
		}
	case filter.Bool:
		if c.field.Kind == filter.Bool {
			_, err := c.read(text)
			return err == nil
		}
		_, ok := readBool(text)
		return ok
	default:
		_, err := c.read(text)
		return err == nil
	}
	if _, noted := c.twoWays[kind]; match == value.Ambiguous && !noted {
		if c.twoWays == nil {
			c.twoWays = map[filter.Kind]sample{}
		}
		c.twoWays[kind] = sample{line, excerpt(text)}
	}
	if before := c.survey; match == value.Yes {
		c.survey.Add(text)
		if c.survey != before {
			c.telling = append(c.telling, excerpt(text))
		}
	}
	return match != value.No
}

func (c *Column) countNumber(line int, text string) value.Match {
	n, unit, match := c.number(text, value.Convention{})
	switch {
	case match == value.No:
	case unit == "":
		c.largest, c.fractional = max(c.largest, n), c.fractional || n != math.Trunc(n)
		if year2000, year2040 := 36526.0, 51136.0; year2000 <= n && n < year2040 {
			c.recentDays++
		}
	case c.unit == "":
		c.unit = unit
	case c.unit != unit && !c.mixedUnits:
		c.mixedUnits, c.misfit = true, sample{line, excerpt(text)}
	}
	return match
}

// share tells the whole file's survey what this column's numbers or dates show.
func (c *Column) share(file *value.Survey) {
	if slices.ContainsFunc(inferred[:], c.may) {
		for _, text := range c.telling {
			file.Add(text)
		}
	}
}

// undecided is the error for a column with cells that can be read in two ways.
func (c *Column) undecided(kind filter.Kind) error {
	cell, ambiguous := c.twoWays[kind]
	switch {
	case ambiguous && kind == filter.Number && c.convention.Decimal == "":
		return fmt.Errorf("%.40q on line %d may have a decimal mark or a thousands mark; set decimal to point or comma", cell.text, cell.line)
	case ambiguous && kind == filter.Date && c.convention.Order == "":
		return fmt.Errorf("%.40q on line %d may have the day or the month first; set dates to dmy or mdy", cell.text, cell.line)
	}
	return nil
}

// likelyKind is the kind that all but a few cells have. A column that is undecided stays text, and says why.
func (c *Column) likelyKind() filter.Kind {
	words := record.Words(c.Header)
	code := slices.ContainsFunc(words, func(word string) bool {
		return among("id ids zip zipcode postcode postal fax code vat sku", word)
	}) || record.NamesPhone(c.Header) || strings.HasSuffix(c.Header, "Id") || strings.HasSuffix(c.Header, "IDs")
	notNumbers := !c.exact && (code || c.dated && c.may(filter.Date))
	for i, kind := range inferred {
		if c.typed == 0 || !c.may(kind) || kind == filter.Number && notNumbers {
			continue
		}
		if err := c.undecided(kind); err != nil {
			c.Note = "kept as text: " + err.Error()
			break
		}
		if kind == filter.Number && c.unit != "" {
			c.Note = "in " + c.unit
		}
		if kind == filter.Number && c.recentDays == c.typed {
			c.Note = "read as numbers; if they are a spreadsheet's dates, map the column to custom:NAME:date"
		}
		if _, ok := countedDate(c.example); ok && kind == filter.Date {
			c.Note = "its numbers are read as dates"
		}
		c.misfits, c.misfit = c.misses[i].n, c.misses[i].first
		return kind
	}
	return filter.Text
}

// vital tells whether a column is too important to set a cell aside: a deal's
// amount and date, a link, or a flag. There, a cell that does not fit is a bad row.
func (c *Column) vital() bool {
	return c.Target == "amount" || c.Target == "close_date" || c.field.Link != nil || c.field.Key == ""
}

// mostlyMisfits tells whether a column is something else than its header suggests, such as Employees with "11-50".
func (c *Column) mostlyMisfits() bool {
	switch {
	case c.Target == "amount", c.Target == "close_date", c.isEmail(), c.exact:
		return false
	case c.mixedUnits: // only an amount keeps its currency
		return true
	case c.Target == "done": // without it, finished tasks would be open
		return c.misfits > 0 && c.misfits == c.typed
	case c.field.Custom, c.field.Choices != nil:
		return c.misfits*2 > c.typed
	}
	return c.misfits*10 > c.typed
}
