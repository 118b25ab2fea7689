package sheet

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Format is a kind of file to write.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
	// ExcelCSV is CSV as Excel needs it: marked as UTF-8, and with codes such as 01234 kept from becoming numbers.
	ExcelCSV Format = "excel-csv"
)

// ContentType returns the format's media type.
func (f Format) ContentType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// Writer streams rows to a file in which text is never taken for a formula.
type Writer interface {
	// Write adds a row of JSON values. Numbers and booleans keep their type, nil
	// is an empty cell, and lists and objects are written as JSON text.
	Write(cells []any) error
	// Close completes the file. It does not close the underlying writer.
	Close() error
}

// NewWriter starts a file with its header.
func NewWriter(w io.Writer, format Format, header []string) (Writer, error) {
	names := make([]any, len(header))
	for i, name := range header {
		names[i] = name
	}
	switch format {
	case CSV, ExcelCSV:
		out := &csvWriter{out: bufio.NewWriter(w), excel: format == ExcelCSV}
		if out.excel {
			_, _ = out.out.WriteRune('\ufeff')
		}
		return out, out.Write(names)
	case XLSX:
		return newXLSXWriter(w, names)
	}
	return nil, fmt.Errorf("unknown format %q: use csv or xlsx", format)
}

// Text is a cell that a reader with Options.Exact knows for text, however much it looks like a number.
type Text string

type cellKind uint8

const (
	textCell cellKind = iota
	numberCell
	boolCell
)

func spell(cell any) (string, cellKind, error) {
	switch v := cell.(type) {
	case nil:
		return "", textCell, nil
	case string:
		return v, textCell, nil
	case Text:
		return string(v), textCell, nil
	case bool:
		return strconv.FormatBool(v), boolCell, nil
	case int64:
		if v > 1e15 || v < -1e15 {
			return strconv.FormatInt(v, 10), textCell, nil // a spreadsheet would round it
		}
		return strconv.FormatInt(v, 10), numberCell, nil
	case float64:
		if v-v == 0 { // finite
			return NumberText(v), numberCell, nil
		}
	}
	data, err := json.Marshal(cell)
	if err != nil {
		return "", textCell, err
	}
	var text string
	if json.Unmarshal(data, &text) == nil {
		return text, textCell, nil
	}
	if _, err := strconv.ParseFloat(string(data), 64); err == nil {
		return string(data), numberCell, nil
	}
	return string(data), textCell, nil
}

// csvWriter does what encoding/csv does, and can also quote a cell that needs no quotes.
type csvWriter struct {
	out   *bufio.Writer // its error is sticky, so each row checks only its last write
	excel bool
}

func (w *csvWriter) Write(cells []any) error {
	row := w.out.AvailableBuffer()
	for i, cell := range cells {
		text, kind, err := spell(cell)
		switch {
		case err != nil:
			return err
		case kind == textCell && w.excel && isDigitCode(text):
			text = `="` + text + `"`
		case kind == textCell && needsGuard(text):
			text = "'" + text
		}
		if i > 0 {
			row = append(row, ',')
		}
		if _, marked := cell.(Text); marked || strings.ContainsAny(text, ",\"\r\n") || strings.HasPrefix(text, " ") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		row = append(row, text...)
	}
	_, err := w.out.Write(append(row, '\n'))
	return err
}

// isDigitCode reports whether Excel would change text such as a postcode, a long id or a phone number as it opens the file.
func isDigitCode(text string) bool {
	const shownDigits = 11 // longer numbers are shown, and saved again, as 1.23457E+11
	if text == "" || len(text) > longestTyped || strings.Trim(text, "0123456789+-() ") != "" {
		return false
	}
	return text[0] == '0' || text[0] == '+' || len(text) > shownDigits
}

func (w *csvWriter) Close() error { return w.out.Flush() }

// needsGuard reports whether a spreadsheet would run text as a formula, or the
// Reader would take its apostrophe for a guard.
func needsGuard(text string) bool {
	for _, r := range text {
		if !strings.ContainsRune("' \t\r\n", r) {
			return strings.ContainsRune("=+-@＝＋－＠", r)
		}
	}
	return false
}
