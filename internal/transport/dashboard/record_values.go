package dashboard

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"errand/internal/base/filter"
	"errand/internal/core/store"
	"errand/internal/records"
	"errand/internal/records/record"
)

// A cell is a value of a record, worded as people write it. A link has the name of its target, and leads to Path.
type cell struct {
	Field, Label, Text, Path string
	Editable                 bool
	// At is set for the moments that errand itself records, which are shown in the reader's time zone.
	At       store.Time
	IsStatus bool
	// End aligns a number with its heading.
	End bool
}

// cellFor words a value of a field. The currency is that of the record's amount, if it is known.
func cellFor(f record.Field, value any, currency string) cell {
	c := cell{Field: f.Name, Editable: isEditable(f), Label: fieldLabel(f.Name), Text: text(value), End: alignsToEnd(filter.Field{Name: f.Name, Kind: f.Kind})}
	c.At, _ = value.(store.Time)
	switch {
	case value == nil || f.Name == record.ID:
	case f.Kind == filter.Date:
		c.Text = writtenDate(c.Text)
	case f.Custom: // its number may be a year or a code, which must not be grouped
	case f.Link != nil:
		c.Text, c.Path = label(f.Link.Name)+" "+c.Text, recordPath(f.Link.Name, value)
	case f.Name == record.Amount:
		c.Text = writtenMoney(value, currency)
	case f.Percent:
		c.Text += "%"
	case f.Kind == filter.Number:
		c.Text = amount(value)
	case f.Name == "status":
		c.IsStatus = true
	case len(f.Choices) > 0:
		c.Text = label(c.Text)
	}
	return c
}

func cellOf(r records.Record, f record.Field) cell {
	c := cellFor(f, valueIn(r, f), text(r.Fields.Get(record.Currency)))
	if c.Path != "" {
		c.Text = cmp.Or(text(r.Fields.Get(f.Link.Name+"_name")), c.Text)
	}
	return c
}

// standardCell is cellOf for a standard field, by its name.
func standardCell(r records.Record, o *record.Object, name string) cell {
	f, _ := o.Field(name)
	return cellOf(r, f)
}

func valueIn(r records.Record, f record.Field) any {
	if f.Custom {
		return r.Custom.Get(f.Name)
	}
	return r.Fields.Get(f.Name)
}

func recordName(r records.Record) string { return cmp.Or(text(r.Fields.Get(record.Name)), "No name") }

func fieldLabel(name string) string { return label(fieldName(name)) }

// fieldName names a link after what it leads to, and a moment without its "at".
func fieldName(name string) string {
	if isLink(name) {
		return strings.TrimSuffix(name, "_id")
	}
	if f, standard := record.Activity.Field(name); standard && f.Kind == filter.Date {
		return strings.TrimSuffix(name, "_at")
	}
	return name
}

func isLink(field string) bool {
	linked, isID := strings.CutSuffix(field, "_id")
	return isID && slices.Contains(record.Names(), linked)
}

// A monogram stands beside a record's name, in one of the chart's colours.
type monogram struct {
	Letter string
	Colour uint32
}

func monogramOf(name any) monogram {
	first, _ := utf8.DecodeRuneInString(text(name))
	return monogram{string(unicode.ToUpper(first)), crc32.ChecksumIEEE([]byte(text(name))) % chartColours}
}

func writtenDate(stored string) string {
	if day, err := time.Parse(time.DateOnly, stored); err == nil {
		return day.Format("2 Jan 2006")
	}
	if moment, err := time.Parse(time.RFC3339, stored); err == nil {
		return moment.UTC().Format("2 Jan 2006, 15:04 UTC")
	}
	return stored
}

// currencySigns are those that most readers know. Any other currency goes by its code.
var currencySigns = map[string]string{"": "", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}

func writtenMoney(value any, currency string) string {
	digits, negative := strings.CutPrefix(amount(value), "-")
	if _, cents, _ := strings.Cut(digits, "."); len(cents) == 1 {
		digits += "0"
	}
	sign, known := currencySigns[currency]
	if !known {
		sign = currency + "\u00a0"
	}
	if negative {
		sign = "-" + sign
	}
	return sign + digits
}

// Totals words sums in several currencies, which are never added up.
func (*visit) Totals(amounts []records.Amount) string {
	sums := make([]string, len(amounts))
	for i, sum := range amounts {
		sums[i] = writtenMoney(sum.Amount, sum.Currency)
		if sum.Currency == "" { // a bare number would read as a count
			sums[i] = "worth " + sums[i]
		}
	}
	return strings.Join(sums, " · ")
}

type fieldChange struct {
	Field         string
	Before, After any
}

// fieldChanges pairs the two sides of a change, with the name first.
func fieldChanges(before, after map[string]any) (changes []fieldChange) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		at := len(changes)
		if name == record.Name {
			at = 0
		}
		changes = slices.Insert(changes, at, fieldChange{name, before[name], after[name]})
	}
	return changes
}

// A changeTable is a change on a card or in a record's history. A creation and a deletion have only one side.
type changeTable struct {
	HasBefore, HasAfter bool
	Fields              []cellChange
}

// A cellChange is a row of a changeTable. Source is the page that its new value comes from.
type cellChange struct {
	Field, Source string
	Before, After cell
}

// changeTableOf shows a field that the schema lacks exactly as it is.
func changeTableOf(schema record.Schema, before, after map[string]any) changeTable {
	table := changeTable{HasBefore: len(before) > 0, HasAfter: len(after) > 0}
	for _, change := range fieldChanges(before, after) {
		f, known := schema.Lookup(change.Field)
		if !known {
			f = record.Field{Name: change.Field, Custom: true}
		}
		table.Fields = append(table.Fields, cellChange{
			Field:  change.Field,
			Before: cellFor(f, change.Before, text(before[record.Currency])),
			After:  cellFor(f, change.After, text(after[record.Currency])),
		})
	}
	return table
}
