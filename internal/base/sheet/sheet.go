// Package sheet streams tables from and to CSV and XLSX files.
//
// The Reader takes files as people save them: any common separator or line end,
// a title above the header, empty and ragged rows, totals and notes below the
// data. Every cell is text; package value types it. Start with Open and NewWriter;
// layout.go and footer.go find the table among a file's rows.
package sheet

import (
	"archive/zip"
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
	// maxAheadBytes ends the look at a file's first or last rows early, when those are huge.
	maxAheadBytes = MaxRowBytes
	// maxSkipped bounds Reader.Skipped, since a report may have a subtotal after every row.
	maxSkipped = 1000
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
	// Exact is for a file that a Writer made. Text keeps its line ends and its Unicode form, a number
	// keeps all of its digits, and Row.Text is set.
	Exact bool
	// NoLinks leaves Row.Links empty. A workbook's links are held in memory while it is read.
	NoLinks bool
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
	// Text lists, under Options.Exact, the columns that the file marks as text: by quotes, or by a workbook's cell type.
	Text []int
}

// size is the memory that the row's cells take.
func (r Row) size() int {
	const stringHeader = 16
	size := 0
	for _, cell := range r.Cells {
		size += stringHeader + len(cell)
	}
	return size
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
	exact      bool
	ahead      []Row // read early, to find the header and the footer
	aheadBytes int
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
	return openCSV(io.NopCloser(io.NewSectionReader(file, 0, size)), opts)
}

// Memory estimates the most bytes that reading a file holds at one time.
func Memory(file io.ReaderAt, size int64) int64 {
	// A row is held as it was read, as cells, and as what the caller makes of those.
	const copies = 6
	unpacked, most := uint64(size), uint64(8*MaxRowBytes)
	if z, err := zip.NewReader(file, size); err == nil {
		most *= 2 // for a workbook's merged cells and its index of texts
		for _, part := range z.File {
			unpacked += min(part.UncompressedSize64, most)
		}
	}
	return int64(min(copies*unpacked, most))
}

// IsZIP reports whether data starts as XLSX and other ZIP files do.
func IsZIP(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// newReader takes over src, and closes it on failure.
func newReader(src source, exact bool) (*Reader, error) {
	r := &Reader{source: src, exact: exact}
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
	r.aheadBytes = 0
	for _, row := range r.ahead {
		r.aheadBytes += row.size()
	}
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
		r.ahead[0] = Row{}
		r.ahead, r.aheadBytes = r.ahead[1:], r.aheadBytes-row.size()
		// Files joined end to end repeat their header.
		if len(r.Header) > 1 && slices.Equal(row.Cells, r.Header) {
			continue
		}
		r.inSubtotal = len(r.Header) > 1 && (isSubtotal(row) || r.inSubtotal && continuesTotal(row))
		if r.inSubtotal {
			if len(r.Skipped) < maxSkipped {
				r.Skipped = append(r.Skipped, Row{Line: row.Line, Cells: row.filled()})
			}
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
	for r.err == nil && len(r.ahead) < n && (r.aheadBytes < maxAheadBytes || len(r.ahead) < 2) {
		var row Row
		row, r.err = r.source.next()
		if r.err != nil {
			return
		}
		width := 0
		for i, cell := range row.Cells {
			row.Cells[i] = r.clean(cell)
			if row.Cells[i] != "" {
				width = i + 1
			}
		}
		row.Cells = row.Cells[:width]
		if width > 1 || width == 1 && !strings.HasPrefix(row.Cells[0], "```") {
			r.ahead, r.aheadBytes = append(r.ahead, row), r.aheadBytes+row.size()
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
func (r *Reader) clean(cell string) string {
	if strings.IndexByte(cell, 0) >= 0 {
		cell = strings.ReplaceAll(cell, "\x00", "")
	}
	if r.exact {
		return strings.TrimSpace(cell)
	}
	return Normalize(strings.TrimSpace(cell))
}

// Normalize gives text one kind of line end and one Unicode form, which programs change as they save a file.
func Normalize(text string) string {
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return norm.NFC.String(text)
}

func errTooWide(line int) error {
	return fmt.Errorf("line %d has more than %d columns", line, MaxColumns)
}

func errRowTooLong(line int) error {
	return fmt.Errorf("line %d starts a row of more than %d MB; is a quote left open?", line, MaxRowBytes>>20)
}
