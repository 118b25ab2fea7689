package intake

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/value"
)

// maxColumns bounds the distinct fields of a JSON file's records.
const maxColumns = 2000

// A table is a file of any format, seen as a header and rows that can be read more than once.
type table struct {
	headers []string
	each    func(visit func(row) error) error
	json    bool
	// convention is what the format suggests, where no cell shows otherwise.
	convention value.Convention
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

// repeatsHeader is true where exports have been joined end to end.
func (t *table) repeatsHeader(r row) bool {
	for i, header := range t.headers {
		if r.cell(i) != strings.TrimSpace(header) {
			return false
		}
	}
	return len(t.headers) > 1
}

// openTable tells the format from the content, whatever the file is called.
func openTable(file *io.SectionReader, sheetName string) (*table, error) {
	if isJSON(jsonText(rewind(file))) {
		return openJSON(file)
	}
	return openSheet(file, sheetName)
}

func rewind(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, 0, file.Size())
}

func openSheet(file *io.SectionReader, _ string) (*table, error) {
	headers, err := csv.NewReader(rewind(file)).Read()
	t := &table{headers: headers, convention: value.Convention{Decimal: value.Point}}
	t.each = func(visit func(row) error) error {
		r := csv.NewReader(rewind(file))
		r.FieldsPerRecord = -1
		_, _ = r.Read()
		for {
			cells, err := r.Read()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			line, _ := r.FieldPos(0)
			if err := visit(row{line: line, cells: cells}); err != nil {
				return err
			}
		}
	}
	return t, err
}

// openJSON reads the whole file, since any record may have a field that the others lack.
func openJSON(file *io.SectionReader) (*table, error) {
	t := &table{json: true, convention: value.Convention{Decimal: value.Point}}
	index := map[string]int{}
	t.each = func(visit func(row) error) error {
		var cells []string
		return eachItem(jsonText(rewind(file)), func(line int, item []byte) error {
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
