package sheet

import (
	"encoding/csv"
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
	case CSV:
		out := &csvWriter{out: csv.NewWriter(w)}
		return out, out.Write(names)
	case XLSX:
		return newXLSXWriter(w, names)
	}
	return nil, fmt.Errorf("unknown format %q: use csv or xlsx", format)
}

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
	case bool:
		return strconv.FormatBool(v), boolCell, nil
	case int64:
		if v > 1e15 || v < -1e15 {
			return strconv.FormatInt(v, 10), textCell, nil // a spreadsheet would round it
		}
		return strconv.FormatInt(v, 10), numberCell, nil
	case float64:
		if v-v == 0 { // finite
			return numberText(v), numberCell, nil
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

type csvWriter struct {
	out *csv.Writer
	row []string
}

func (w *csvWriter) Write(cells []any) error {
	w.row = w.row[:0]
	for _, cell := range cells {
		text, kind, err := spell(cell)
		if err != nil {
			return err
		}
		if kind == textCell && needsGuard(text) {
			text = "'" + text
		}
		w.row = append(w.row, text)
	}
	return w.out.Write(w.row)
}

func (w *csvWriter) Close() error {
	w.out.Flush()
	return w.out.Error()
}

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
