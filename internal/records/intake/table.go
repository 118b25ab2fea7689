package intake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/records/record"
)

const (
	// maxColumns bounds a sheet's columns, and the distinct fields of a JSON file's records.
	maxColumns = 2000
	// sampleRows is how many rows are looked at to recognise a column by its values.
	sampleRows = 50
	// sampleText is as much of a cell as a sample, an example or a message needs.
	sampleText = 200
)

// A table is a file of any format, seen as a header and rows that can be read more than once.
type table struct {
	headers []string
	each    func(visit func(row) error) error
	// convention is what the format suggests, where no cell shows otherwise.
	// Its standard yields only to the cells of the same column.
	convention, standard value.Convention
	isJSON               bool
	// exact is set once the file is known for errand's own export, whose versionColumns are its id, its two times and its name.
	exact          bool
	versionColumns [4]int
	// first are the first rows, with long cells cut.
	first []row

	// What is not read: a workbook's other sheets and, known after each, the titles and totals around the rows.
	sheet       string
	otherSheets []string
	margins     []sheet.Row
}

// A row is valid only while it is being visited.
type row struct {
	line  int
	cells []string
	// text lists, in order, the columns that an exact file marks as text.
	text []int
	// problem is set if the row cannot be read, but those after it can.
	problem error
}

func (r row) cell(i int) string {
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[i])
}

func (r row) isText(column int) bool {
	_, marked := slices.BinarySearch(r.text, column)
	return marked
}

// excerpt copies the start of a cell, so that keeping it does not keep the row.
func excerpt(text string) string {
	text, _ = fit.Bytes(text, sampleText)
	return strings.Clone(text)
}

// openTable tells the format from the content, whatever the file is called.
func openTable(file *io.SectionReader, o *record.Object, options sheet.Options) (t *table, err error) {
	if isJSON(jsonText(rewind(file))) {
		return openJSON(file, o)
	}
	options.NoLinks = true
	if err := checkEncoding(file, options); err != nil {
		return nil, err
	}
	return openSheet(file, options)
}

// keepFirst adds a row to t.first, unless that is full.
func (t *table) keepFirst(r row) {
	if len(t.first) == sampleRows || r.problem != nil {
		return
	}
	kept := row{line: r.line, cells: make([]string, len(r.cells))}
	for i, text := range r.cells {
		kept.cells[i] = excerpt(text)
	}
	t.first = append(t.first, kept)
}

// sample lists the values among a column's first cells.
func (t *table) sample(column int) (cells []string) {
	for _, r := range t.first {
		if text := r.cell(column); text != "" && !placeholder(text) {
			cells = append(cells, text)
		}
	}
	return cells
}

// ErrGarbled refuses an encoding for a file that has no need of one.
var ErrGarbled = errors.New("the file is UTF-8, so leave its encoding out")

// checkEncoding refuses to read a file of valid UTF-8 as something else. Text in another encoding is hardly ever valid by chance.
func checkEncoding(file *io.SectionReader, options sheet.Options) error {
	if options.Charset == "" {
		return nil
	}
	asUTF8 := options
	asUTF8.Charset = ""
	meant, valid := firstNonASCII(file, asUTF8)
	if !valid || meant == "" {
		return nil
	}
	if read, ok := firstNonASCII(file, options); ok && read != meant {
		return fmt.Errorf("%w: %.40s would turn %.40q into %.60q", ErrGarbled, options.Charset, meant, read)
	}
	return nil
}

// firstNonASCII returns the first cell with such a character, and whether the whole file could be read.
func firstNonASCII(file *io.SectionReader, options sheet.Options) (found string, ok bool) {
	reader, err := sheet.Open(file, file.Size(), options)
	if err != nil {
		return "", false
	}
	defer reader.Close()
	for next := (sheet.Row{Cells: reader.Header}); err == nil; next, err = reader.Next() {
		for _, cell := range next.Cells {
			if found == "" && strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxASCII }) {
				found = excerpt(cell)
			}
		}
	}
	return found, errors.Is(err, io.EOF)
}

func rewind(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, 0, file.Size())
}

func openSheet(file *io.SectionReader, options sheet.Options) (*table, error) {
	first, err := sheet.Open(file, file.Size(), options)
	if err != nil {
		return nil, err
	}
	defer first.Close()
	if len(first.Header) > maxColumns {
		return nil, fmt.Errorf("the file has %d columns; the limit is %d", len(first.Header), maxColumns)
	}
	t := &table{sheet: first.Sheet, otherSheets: first.OtherSheets}
	for _, header := range first.Header {
		t.headers = append(t.headers, cutHeader(header))
	}
	for range sampleRows {
		next, err := first.Next()
		if err != nil {
			break // the pass over all rows meets it again
		}
		t.keepFirst(row{line: next.Line, cells: next.Cells})
	}
	if first.Sheet != "" || first.Separator == ',' {
		t.convention.Decimal = value.Point
	}
	t.each = func(visit func(row) error) error {
		options.Exact = t.exact
		reader, err := sheet.Open(file, file.Size(), options)
		if err != nil {
			return err
		}
		defer reader.Close()
		for {
			next, err := reader.Next()
			if errors.Is(err, io.EOF) {
				t.margins = reader.Skipped
				return nil
			}
			if err != nil {
				return err
			}
			r := row{line: next.Line, cells: next.Cells, text: next.Text}
			if len(next.Extra) > 0 {
				r.problem = fmt.Errorf("the row has %d cells, but the header has %d; is a separator left unquoted?", len(next.Cells)+len(next.Extra), len(next.Cells))
			}
			if err := visit(r); err != nil {
				return err
			}
		}
	}
	return t, nil
}

// cutHeader keeps no more of a header than a field's name can hold.
func cutHeader(header string) string {
	header, _ = fit.Text(header, record.MaxFieldName)
	return strings.Clone(header)
}

// openJSON reads the whole file, since any record may have a field that the others lack.
func openJSON(file *io.SectionReader, o *record.Object) (*table, error) {
	t := &table{isJSON: true, standard: value.Convention{Decimal: value.Point}}
	index := map[string]int{}
	t.each = func(visit func(row) error) error {
		var cells []string
		var marked []int
		return eachItem(jsonText(rewind(file)), o, func(line int, item []byte) error {
			if !json.Valid(item) {
				return visit(row{line: line, problem: errors.New("the line is not valid JSON")})
			}
			if item[0] != '{' {
				return visit(row{line: line, problem: errors.New("the record is not a JSON object")})
			}
			clear(cells)
			marked = marked[:0]
			flatten("", gjson.ParseBytes(item), 0, func(column string, v gjson.Result) {
				i, known := index[column]
				if !known {
					i = len(index)
					index[strings.Clone(column)], t.headers = i, append(t.headers, cutHeader(column))
				}
				if t.exact && v.Type == gjson.String {
					marked = append(marked, i)
				}
				for len(cells) <= i {
					cells = append(cells, "")
				}
				cells[i] = cmp.Or(cellText(v), cells[i])
			})
			if len(index) > maxColumns {
				return fmt.Errorf("the records have more than %d different fields", maxColumns)
			}
			slices.Sort(marked)
			return visit(row{line: line, cells: cells, text: marked})
		})
	}
	if err := t.each(func(r row) error { t.keepFirst(r); return nil }); err != nil {
		return nil, err
	}
	if len(t.headers) == 0 {
		return nil, errors.New("the JSON holds no records: they must be objects, in a list or one on each line")
	}
	return t, nil
}
