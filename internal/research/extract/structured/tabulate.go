package structured

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// tabulate names and types the values of a list's entries.
func tabulate(entries []entry, r reading) []Record {
	columns := columnsOf(entries)
	title, link, id := titleColumn(columns), urlColumn(columns), idColumn(columns)
	named := make(map[string]bool, len(columns))
	for _, c := range columns {
		named[c.name] = true
	}
	records := make([]Record, len(entries))
	currencies := make([]string, len(entries))
	for i, e := range entries {
		records[i].Fields = make([]Field, 0, len(e))
	}
	for _, c := range columns {
		c.settle(r)
		// These two names are the record's own.
		if c.name == "title" || c.name == "url" {
			c.name = "other_" + c.name
		}
		stated := named[c.name+"_currency"] // that column knows which dollar a "$" is
		for _, v := range c.cells {
			record := &records[v.record]
			if c == id {
				record.ID = v.text
			}
			switch {
			case c == title && c.name != "last_name":
				record.Title = strings.Join(strings.Fields(r.plain(unescaped(v.text))), " ")
			case c == link && record.setURL(r.absolute(v.text)):
			default:
				f, currency := c.field(v.cell, r)
				if stated {
					currency = ""
				}
				record.Fields, currencies[v.record] = append(record.Fields, f), cmp.Or(currencies[v.record], currency)
				if currency != "" && currency != currencies[v.record] {
					record.Fields = append(record.Fields, Field{Name: c.name + "_currency", Type: typeText, Value: currency})
				}
			}
		}
	}
	kept := records[:0]
	for i, record := range records {
		if currencies[i] != "" && !named["currency"] {
			record.Fields = append(record.Fields, Field{Name: "currency", Type: typeText, Value: currencies[i]})
		}
		if len(entries[i]) > 0 {
			if record.Title == "" {
				record.Title = cmp.Or(record.fullName(), record.firstWords(), entries[i][0].text)
			}
			kept = append(kept, record)
		}
	}
	return kept
}

// unescaped decodes a text that a script keeps in the spelling of an address: "Blue%20Mug".
func unescaped(text string) string {
	if !strings.Contains(text, "%20") || strings.ContainsAny(text, " /") {
		return text
	}
	decoded, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return decoded
}

func (r *Record) setURL(link string) bool {
	r.URL = link
	return link != ""
}

func (r *Record) fullName() string {
	var parts []string
	for _, name := range [...]string{"first_name", "last_name"} {
		if i := slices.IndexFunc(r.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
			text, _ := r.Fields[i].Value.(string)
			parts = append(parts, text)
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

// firstWords stands in for a title that one record lacks.
func (r *Record) firstWords() string {
	for _, f := range r.Fields {
		if text, ok := f.Value.(string); ok && !isCode(f.Name) && isWords(text) {
			return text
		}
	}
	return ""
}
