package intake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/records/record"
)

// maxColumns bounds the distinct fields of a JSON file's records.
const maxColumns = 2000

// A table is a file of any format, seen as a header and rows that can be read more than once.
type table struct {
	headers []string
	each    func(visit func(row) error) error
	// convention is what the format suggests, where no cell shows otherwise.
	// Its standard yields only to the cells of the same column.
	convention, standard value.Convention

	// What is not read: a workbook's other sheets and, known after each, the titles and totals around the rows.
	sheet       string
	otherSheets []string
	margins     []sheet.Row
}

// A row is valid only while it is being visited.
type row struct {
	line  int
	cells []string
	// problem is set if the row cannot be read, but those after it can.
	problem error
}

func (r row) cell(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[i])
}

// openTable tells the format from the content, whatever the file is called.
func openTable(file *io.SectionReader, o *record.Object, options sheet.Options) (*table, error) {
	if isJSON(jsonText(rewind(file))) {
		return openJSON(file, o)
	}
	return openSheet(file, options)
}

func rewind(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, 0, file.Size())
}

func openSheet(file *io.SectionReader, options sheet.Options) (*table, error) {
	first, err := sheet.Open(file, file.Size(), options)
	if err != nil {
		return nil, err
	}
	t := &table{headers: first.Header, sheet: first.Sheet, otherSheets: first.OtherSheets}
	if first.Sheet != "" || first.Separator == ',' {
		t.convention.Decimal = value.Point
	}
	t.each = func(visit func(row) error) error {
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
			r := row{line: next.Line, cells: next.Cells}
			if len(next.Extra) > 0 {
				r.problem = fmt.Errorf("the row has %d cells, but the header has %d; is a separator left unquoted?", len(next.Cells)+len(next.Extra), len(next.Cells))
			}
			if err := visit(r); err != nil {
				return err
			}
		}
	}
	return t, first.Close()
}

// openJSON reads the whole file, since any record may have a field that the others lack.
func openJSON(file *io.SectionReader, o *record.Object) (*table, error) {
	t := &table{standard: value.Convention{Decimal: value.Point}}
	index := map[string]int{}
	t.each = func(visit func(row) error) error {
		var cells []string
		return eachItem(jsonText(rewind(file)), o, func(line int, item []byte) error {
			if !json.Valid(item) {
				return visit(row{line: line, problem: errors.New("the line is not valid JSON")})
			}
			if item[0] != '{' {
				return visit(row{line: line, problem: errors.New("the record is not a JSON object")})
			}
			clear(cells)
			flatten("", gjson.ParseBytes(item), 0, func(column, text string) {
				i, known := index[column]
				if !known {
					i, index[column], t.headers = len(index), len(index), append(t.headers, strings.Clone(column))
				}
				for len(cells) <= i {
					cells = append(cells, "")
				}
				cells[i] = cmp.Or(text, cells[i])
			})
			if len(index) > maxColumns {
				return fmt.Errorf("the records have more than %d different fields", maxColumns)
			}
			return visit(row{line: line, cells: cells})
		})
	}
	if err := t.each(func(row) error { return nil }); err != nil {
		return nil, err
	}
	if len(t.headers) == 0 {
		return nil, errors.New("the JSON holds no records: they must be objects, in a list or one on each line")
	}
	return t, nil
}
