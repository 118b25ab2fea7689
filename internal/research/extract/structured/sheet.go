package structured

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/sheet"
	"errand/internal/base/value"
)

// onlyTable is the path of the table in a file that has no named sheets.
const onlyTable = "*"

func readSheet(body []byte, charset string, base *url.URL, path string) ([]List, error) {
	if path == onlyTable {
		path = ""
	}
	table, err := sheet.Open(bytes.NewReader(body), int64(len(body)), sheet.Options{Charset: charset, Sheet: path, MaxUnpacked: maxUnpacked})
	if errors.Is(err, sheet.ErrEmpty) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer table.Close()

	keys := distinctKeys(table.Header)
	var entries []entry
	for size := 0; ; {
		row, err := table.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(row.Extra) > 0 && table.Separator != 0 {
			return nil, fmt.Errorf("line %d has %d cells and the header has %d: put quotes around a value that holds %q",
				row.Line, len(row.Cells)+len(row.Extra), len(keys), string(table.Separator))
		}
		e := make(entry, 0, len(keys))
		for i, text := range append(row.Cells, row.Extra...) {
			if i == len(keys) {
				keys = append(keys, "column "+strconv.Itoa(i+1))
			}
			e.add(keys[i], text)
			if link := row.Links[i]; link != "" && !isLink(text) {
				e.add(keys[i]+" url", link)
			}
			size += len(text) + len(row.Links[i])
		}
		entries = append(entries, e)
		if len(entries) > MaxRecords || len(entries)*len(keys) > maxValues || size > maxText {
			return nil, errTooMany()
		}
	}
	if len(entries) == 0 {
		return nil, nil
	}
	how := reading{base: base, serials: true}
	if table.Separator == ',' { // where the comma is decimal, spreadsheets separate with semicolons
		how.convention = pointByCustom
	}
	records := tabulate(entries, how)
	note := strings.Join(append(layoutNotes(table), ambiguities(records)...), "; ")
	return []List{{Kind: Sheet, Path: cmp.Or(table.Sheet, onlyTable), Name: table.Sheet, Records: records, Note: note}}, nil
}

// distinctKeys keeps two columns of one name apart, and a header's dots from reading as nesting.
func distinctKeys(header []string) []string {
	keys, seen := make([]string, len(header)), map[string]int{}
	for i, name := range header {
		keys[i] = strings.ReplaceAll(clipKey(name), ".", " ")
		seen[keys[i]]++
		if seen[keys[i]] > 1 {
			keys[i] += " " + strconv.Itoa(seen[keys[i]])
		}
	}
	return keys
}

// ambiguities names the columns that would be numbers or dates if their spelling had one reading.
func ambiguities(records []Record) (notes []string) {
	noted := map[string]bool{}
	for _, record := range records[:min(len(records), sampleSize)] {
		for _, f := range record.Fields {
			text, _ := f.Value.(string)
			_, date := value.ParseDate(text, value.Convention{})
			_, number := value.ParseNumber(text, value.Convention{})
			if (date == value.Ambiguous || number == value.Ambiguous) && !noted[f.Name] && len(noted) < 5 {
				noted[f.Name] = true
				notes = append(notes, fmt.Sprintf("%s stays text because %q has no single reading", f.Name, text))
			}
		}
	}
	return notes
}

func layoutNotes(table *sheet.Reader) (notes []string) {
	isValue := func(name string) bool {
		year, _ := strconv.Atoi(name)
		return kindOfText(name) != typeText && (year < 1900 || year > 2100)
	}
	if slices.ContainsFunc(table.Header, isValue) {
		notes = append(notes, fmt.Sprintf("line %d was read as the header, though it holds values: add a header if the file has none", table.HeaderLine))
	}
	var lines []int
	for _, row := range table.Skipped {
		lines = append(lines, row.Line)
	}
	if slices.Sort(lines); len(lines) > 0 {
		const shown = 40
		note := strings.ReplaceAll(strings.Trim(fmt.Sprint(lines[:min(len(lines), shown)]), "[]"), " ", ", ")
		if len(lines) > shown {
			note += fmt.Sprintf(" and %d more", len(lines)-shown)
		}
		notes = append(notes, "left out as titles, units or totals: line "+note)
	}
	if len(table.OtherSheets) > 0 {
		notes = append(notes, fmt.Sprintf("read the sheet %q and not %q", table.Sheet, table.OtherSheets))
	}
	return notes
}
