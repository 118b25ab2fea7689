package extract

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// newRow types a record's readings.
func (d *document) newRow(fields []Field, readings []reading) Row {
	row := Row{Fields: make(map[string]any, len(fields)), Source: d.source}
	first := ""
	for i, f := range fields {
		text := readings[i].text
		switch {
		case text == "":
		case f.Name == titleField:
			row.Title = strings.TrimSuffix(text, ":")
			if whole := readings[i].whole; row.Title != whole && f.Take != takeName {
				row.keepRaw(titleField, whole)
			}
		case f.Name == urlField:
			row.URL = d.resolve(text)
		default:
			d.set(&row, f, readings[i].withRangeTop(f, fields))
			if first == "" && f.Attr == "" {
				first = text
			}
		}
	}
	if row.Title == "" {
		row.Title = first
	}
	return row
}

// completeTitle replaces a title that the page cuts short with the whole of it, where a tool tip or a picture has it.
func (row *Row) completeTitle(root *html.Node) {
	start := strings.TrimRight(row.Title, ".… ")
	if !strings.HasSuffix(row.Title, "...") && !strings.HasSuffix(row.Title, "…") || start == "" {
		return
	}
	for _, c := range appendCells(nil, cell{el: root}) {
		if len(c.text) > len(start) && len(c.text) < 4*len(row.Title) && strings.HasPrefix(c.text, start) && c.attr != "" && c.text == strings.TrimRight(c.text, ".…") {
			row.keepRaw(titleField, row.Title)
			row.Title = c.text
			return
		}
	}
}

// resolve makes a link absolute. One that is not to a web page gives "".
func (d *document) resolve(href string) string {
	u, err := d.base.Parse(href)
	if err != nil {
		// Browsers forgive a stray percent sign.
		u, err = d.base.Parse(escapeStrays(href))
	}
	if err != nil || !isWeb(u) && u.Scheme != d.address.Scheme {
		return ""
	}
	return u.String()
}

// escapeStrays escapes each percent sign that starts no escape.
func escapeStrays(href string) string {
	parts := strings.Split(href, "%")
	for i, part := range parts[1:] {
		if _, err := url.PathUnescape("%" + part); err != nil {
			parts[i+1] = "25" + part
		}
	}
	return strings.Join(parts, "%")
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }
