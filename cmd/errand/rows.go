package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"errand/internal/base/sheet"
	"errand/internal/research/extract"
)

// rowPrinter writes extracted rows in one format. JSONL goes out page by page;
// the others wait for the last row, which may bring a new column.
type rowPrinter struct {
	out    *bufio.Writer
	format string
	width  int
	rows   []extract.Row
	count  int
}

func newRowPrinter(file *os.File, format string) *rowPrinter {
	width, _, err := term.GetSize(int(file.Fd()))
	if format == "auto" {
		if format = "table"; err != nil {
			format = "json"
		}
	}
	if width < 20 {
		width = 160
	}
	return &rowPrinter{out: bufio.NewWriterSize(file, 64<<10), format: format, width: width, rows: []extract.Row{}}
}

// newPlainEncoder leaves the & of a URL and the > of a selector readable.
func newPlainEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

func (p *rowPrinter) add(rows []extract.Row) error {
	p.count += len(rows)
	if p.format != "jsonl" {
		p.rows = append(p.rows, rows...)
		return nil
	}
	encoder := newPlainEncoder(p.out)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return p.out.Flush()
}

func (p *rowPrinter) finish(result extraction) (err error) {
	switch p.format {
	case "json":
		err = newPlainEncoder(p.out).Encode(struct {
			Rows []extract.Row `json:"rows"`
			extraction
		}{p.rows, result})
	case "csv":
		err = p.printCSV(fieldNames(p.rows, result.Recipe))
	case "table":
		p.printTable(fieldNames(p.rows, result.Recipe))
	}
	return cmp.Or(err, p.out.Flush())
}

// fieldNames lists the rows' fields in the recipe's order, then by name.
func fieldNames(rows []extract.Row, recipe *extract.Recipe) []string {
	place := map[string]int{}
	for _, row := range rows {
		for name := range row.Fields {
			place[name] = 0
		}
	}
	if recipe != nil {
		for i, field := range recipe.Fields {
			if _, ok := place[field.Name]; ok {
				place[field.Name] = i - len(recipe.Fields)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(place), func(a, b string) int { return cmp.Or(place[a]-place[b], strings.Compare(a, b)) })
}

func (p *rowPrinter) printCSV(fields []string) error {
	w, err := sheet.NewWriter(p.out, sheet.CSV, slices.Concat([]string{"title", "url"}, fields, []string{"row_id", "source_url"}))
	if err != nil {
		return err
	}
	for _, row := range p.rows {
		cells := []any{row.Title, row.URL}
		for _, name := range fields {
			cells = append(cells, row.Fields[name])
		}
		if err := w.Write(append(cells, row.ID, row.Source.URL)); err != nil {
			return err
		}
	}
	return w.Close()
}

type tableColumn struct {
	cells   []string // the first is the heading
	width   int
	numeric bool
	links   bool
}

func newTableColumn(name string, rows []extract.Row, get func(extract.Row) any) tableColumn {
	c := tableColumn{cells: []string{strings.ToUpper(printable(name))}, numeric: true}
	for _, row := range rows {
		var text string
		switch v := get(row).(type) {
		case nil:
		case float64:
			text = cmp.Or(printable(row.Raw[name]), strconv.FormatFloat(v, 'f', -1, 64))
		default:
			text, c.numeric = printable(fmt.Sprint(v)), false
			c.links = c.links || strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
		}
		c.cells = append(c.cells, text)
	}
	for _, cell := range c.cells {
		c.width = max(c.width, runewidth.StringWidth(cell))
	}
	return c
}

// printTable shows the columns that fit the terminal, and names those that do not.
func (p *rowPrinter) printTable(fields []string) {
	if len(p.rows) == 0 {
		return
	}
	const gap, widestField = 2, 28
	title := newTableColumn("title", p.rows, func(r extract.Row) any { return r.Title })
	title.width = min(title.width, max(p.width*2/5, 16))
	shown, room := []tableColumn{title}, p.width-title.width
	var hidden []string
	place := func(name string, c tableColumn) {
		if !c.links { // half a link is no use
			c.width = min(c.width, widestField)
		}
		if c.width+gap > room {
			hidden = append(hidden, printable(name))
			return
		}
		shown, room = append(shown, c), room-c.width-gap
	}
	var links []string
	for _, name := range fields {
		if c := newTableColumn(name, p.rows, func(r extract.Row) any { return r.Fields[name] }); c.links {
			links = append(links, printable(name))
		} else {
			place(name, c)
		}
	}
	if c := newTableColumn("url", p.rows, func(r extract.Row) any { return r.URL }); c.links {
		place("url", c)
	}
	for line := range len(p.rows) + 1 {
		var cells []string
		for _, c := range shown {
			pad := runewidth.FillRight
			if c.numeric {
				pad = runewidth.FillLeft
			}
			cells = append(cells, pad(runewidth.Truncate(c.cells[line], c.width, "…"), c.width))
		}
		fmt.Fprintln(p.out, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	if hidden = append(hidden, links...); len(hidden) > 0 {
		fmt.Fprintf(p.out, "\nNot shown: %s. --format csv or json has every field in full.\n", strings.Join(hidden, ", "))
	}
}

// printable keeps a page's text from driving the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }), " ")
}
