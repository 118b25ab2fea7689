// Package sheet streams tables from and to CSV and XLSX files.
//
// The Reader takes files as people save them: any common separator or line end,
// a title above the header, empty and ragged rows, totals and notes below the
// data. Every cell is text; package value types it.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Limits of a file.
const (
	MaxColumns      = 16384
	MaxRowBytes     = 16 << 20
	defaultUnpacked = 4 << 30
)

// ErrEmpty is returned for a file with no cells.
var ErrEmpty = errors.New("the file is empty")

// ErrNotUTF8 follows a line's number. The encoding is asked for, since a wrong guess would garble names in silence.
var ErrNotUTF8 = errors.New(`is not UTF-8 text: save the file as "CSV UTF-8", or set its encoding (Excel's in western Europe and the Americas is windows-1252)`)

// Options say what a file cannot say for itself.
type Options struct {
	// Charset is the encoding of a CSV file with no byte-order mark. The default is UTF-8.
	Charset string
	// Sheet names a workbook's sheet. The default is the first visible one that holds a table.
	Sheet string
	// MaxUnpacked bounds an XLSX or ZIP file once it is unpacked. The default is 4 GB.
	MaxUnpacked uint64
}

// Row is a row of cells, trimmed of spaces.
type Row struct {
	// Line is the line of a CSV file on which the row starts, or its row number in a workbook.
	Line int
	// Cells has one entry for each column of the header.
	Cells []string
	// Extra holds any cells beyond the last column. It usually means that a
	// separator was left unquoted, so that Cells are in the wrong columns.
	Extra []string
	// Links holds the web addresses behind a workbook's cells, by column.
	Links map[int]string
}

// A source yields a file's rows as they stand, then io.EOF.
type source interface {
	next() (Row, error)
	io.Closer
}

// Reader reads the data rows of one table.
type Reader struct {
	// Header names the columns. A column with data but no name is "column 3".
	Header     []string
	HeaderLine int
	// Separator is that of a CSV file with several columns, and otherwise 0.
	Separator byte
	// Sheet is the workbook's sheet that is read, and OtherSheets are the visible ones that are not.
	Sheet       string
	OtherSheets []string
	// Skipped holds the rows that are not data: titles and units at first, and
	// subtotals, totals and notes too once Next has returned io.EOF.
	Skipped []Row

	source     source
	ahead      []Row // read early, to find the header and the footer
	err        error // what follows ahead
	inSubtotal bool  // the last row was part of one
}

// Open finds the table in a CSV, TSV or XLSX file, or in a ZIP file with one
// CSV file. It tells them apart by their content.
func Open(file io.ReaderAt, size int64, opts Options) (*Reader, error) {
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case IsZIP(magic[:]):
		return openArchive(file, size, opts)
	case string(magic[:]) == "\xd0\xcf\x11\xe0":
		return nil, errors.New("this is an old .xls file or a workbook with a password: save it as XLSX or CSV, without a password")
	}
	return openCSV(io.NopCloser(io.NewSectionReader(file, 0, size)), opts.Charset)
}

// IsZIP reports whether data starts as XLSX and other ZIP files do.
func IsZIP(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// newReader takes over src, and closes it on failure.
func newReader(src source) (*Reader, error) {
	r := &Reader{source: src}
	if text, ok := src.(*csvSource); ok && text.separator != noSeparator {
		r.Separator = text.separator
	}
	r.fill(headerSample)
	if len(r.ahead) == 0 {
		_ = src.Close()
		if errors.Is(r.err, io.EOF) {
			return nil, ErrEmpty
		}
		return nil, r.err
	}
	at := findHeader(r.ahead)
	r.Header, r.HeaderLine = columnNames(r.ahead[at], r.ahead[at+1:]), r.ahead[at].Line
	r.Skipped, r.ahead = slices.Clone(r.ahead[:at]), r.ahead[at+1:]
	if len(r.ahead) > 1 && isUnitsRow(r.ahead[0], r.ahead[1:]) {
		r.Skipped, r.ahead = append(r.Skipped, r.ahead[0]), r.ahead[1:]
	}
	r.dropFooter()
	return r, nil
}

// Next returns the next data row, or io.EOF after the last. The row is the caller's to keep.
func (r *Reader) Next() (Row, error) {
	for {
		if r.err == nil {
			r.fill(maxFooter + 1)
			r.dropFooter()
		}
		if len(r.ahead) == 0 {
			return Row{}, r.err
		}
		row := r.ahead[0]
		r.ahead = r.ahead[1:]
		// Files joined end to end repeat their header.
		if len(r.Header) > 1 && slices.Equal(row.Cells, r.Header) {
			continue
		}
		if r.inSubtotal = len(r.Header) > 1 && (isSubtotal(row) || r.inSubtotal && continuesTotal(row)); r.inSubtotal {
			r.Skipped = append(r.Skipped, row)
			continue
		}
		if width := len(r.Header); len(row.Cells) > width {
			row.Cells, row.Extra = row.Cells[:width:width], row.Cells[width:]
		} else {
			row.Cells = append(row.Cells, make([]string, width-len(row.Cells))...)
		}
		return row, nil
	}
}

// Close releases the Reader's temporary storage. It does not close the file.
func (r *Reader) Close() error { return r.source.Close() }

// fill reads until n rows are waiting. Those rows are not empty and end in a filled cell.
func (r *Reader) fill(n int) {
	for r.err == nil && len(r.ahead) < n {
		var row Row
		if row, r.err = r.source.next(); r.err != nil {
			return
		}
		width := 0
		for i, cell := range row.Cells {
			if row.Cells[i] = clean(cell); row.Cells[i] != "" {
				width = i + 1
			}
		}
		row.Cells = row.Cells[:width]
		if width > 1 || width == 1 && !strings.HasPrefix(row.Cells[0], "```") {
			r.ahead = append(r.ahead, row)
		}
	}
}

func (r *Reader) dropFooter() {
	if errors.Is(r.err, io.EOF) {
		at := findFooter(r.ahead, len(r.Header))
		r.Skipped, r.ahead = append(r.Skipped, r.ahead[at:]...), r.ahead[:at]
	}
}

// clean returns what a person sees in the cell.
func clean(cell string) string {
	if strings.IndexByte(cell, 0) >= 0 {
		cell = strings.ReplaceAll(cell, "\x00", "")
	}
	return norm.NFC.String(strings.TrimSpace(cell))
}

func errTooWide(line int) error {
	return fmt.Errorf("line %d has more than %d columns", line, MaxColumns)
}

func errRowTooLong(line int) error {
	return fmt.Errorf("line %d starts a row of more than %d MB; is a quote left open?", line, MaxRowBytes>>20)
}
