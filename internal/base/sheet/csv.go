package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// noSeparator makes each line one cell.
const noSeparator byte = '\n'

// csvSource reads delimited text. encoding/csv would either refuse the inch
// mark in `5" disk` or, told to be lenient, let one open quote swallow the rest
// of the file in silence; and it does not know old Mac line ends.
type csvSource struct {
	io.Closer
	scanner   *bufio.Scanner
	separator byte
	line      int    // where the next row starts
	text      []byte // the last row's cells, end to end
	ends      []int
	lines     int   // how many lines the last row took
	quoted    []int // the last row's columns that are in quotes
	exact     bool
}

func openCSV(file io.ReadCloser, opts Options) (*Reader, error) {
	enc := encoding.Nop
	if opts.Charset != "" {
		var err error
		if enc, err = htmlindex.Get(opts.Charset); err != nil {
			return nil, fmt.Errorf("unknown encoding %q", opts.Charset)
		}
	}
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(enc.NewDecoder())), 256<<10)
	head, _ := text.Peek(text.Size()) // a read error comes again with the rows
	var separator byte
	if hint := bytes.TrimLeft(head, `"`); len(hint) > 4 && bytes.EqualFold(hint[:4], []byte("sep=")) {
		separator = hint[4]
		_, _ = text.Discard(max(bytes.IndexAny(head, "\r\n"), 5))
	} else {
		separator = findSeparator(head)
	}
	source := newCSVSource(text, file, separator)
	source.exact = opts.Exact
	return newReader(source, opts.Exact)
}

// NewScanner returns a scanner whose time is linear in a token's length. A bufio.Scanner searches its
// whole buffer again after each read, so this one fills the buffer, which doubles as a token outgrows it.
func NewScanner(text io.Reader, maxToken int) *bufio.Scanner {
	scanner := bufio.NewScanner(fillingReader{text})
	scanner.Buffer(make([]byte, 64<<10), maxToken)
	return scanner
}

type fillingReader struct{ io.Reader }

func (r fillingReader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Reader.Read(p[n:])
		n += more
	}
	return n, err
}

func newCSVSource(text io.Reader, file io.Closer, separator byte) *csvSource {
	s := &csvSource{Closer: file, scanner: NewScanner(text, MaxRowBytes), separator: separator, line: 1}
	s.scanner.Split(s.splitRow)
	return s
}

// findSeparator returns the separator that cuts the most rows to one width.
func findSeparator(head []byte) byte {
	best, bestRows, bestWidth := noSeparator, 0, 0
	for _, separator := range []byte("\t;,|") {
		s := newCSVSource(bytes.NewReader(head), nil, separator)
		var rows, cut, run, lastWidth int
		isTable := false
		widths := map[int]int{}
		for rows < headerSample && s.scanner.Scan() {
			if len(s.ends) > 1 {
				cut++
				widths[len(s.ends)]++
				if rows == 0 {
					cut = headerSample
				}
			}
			if len(s.ends) != lastWidth {
				run, lastWidth = 0, len(s.ends)
			}
			// Wide rows one under another are a table, however many titles and notes surround them.
			run++
			isTable = isTable || run > 1 && lastWidth > 2 && run*lastWidth >= 9
			if len(bytes.TrimSpace(s.text)) > 0 {
				rows++
			}
		}
		if 2*cut < rows && !isTable || cut < 2 {
			continue // a list of names, a few of which hold a comma
		}
		for width, n := range widths {
			if cmp.Or(n-bestRows, width-bestWidth) > 0 {
				best, bestRows, bestWidth = separator, n, width
			}
		}
	}
	return best
}

func (s *csvSource) next() (Row, error) {
	if !s.scanner.Scan() {
		if errors.Is(s.scanner.Err(), bufio.ErrTooLong) {
			return Row{}, errRowTooLong(s.line)
		}
		return Row{}, cmp.Or(s.scanner.Err(), io.EOF)
	}
	if !utf8.Valid(s.scanner.Bytes()) {
		return Row{}, fmt.Errorf("line %d %w", s.line, ErrNotUTF8)
	}
	row, text, start := Row{Line: s.line, Cells: make([]string, len(s.ends))}, string(s.text), 0
	for i, end := range s.ends {
		row.Cells[i], start = unguard(text[start:end]), end
	}
	if s.exact {
		row.Text = slices.Clone(s.quoted)
	}
	s.line += s.lines
	return row, nil
}

// unguard undoes the two ways of keeping a spreadsheet from interpreting a cell: '=1+1 and ="007".
func unguard(cell string) string {
	switch {
	case strings.HasPrefix(cell, "'") && needsGuard(cell[1:]):
		return cell[1:]
	case len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.IndexByte(cell[2:], '"') == len(cell)-3:
		return cell[2 : len(cell)-1]
	}
	return cell
}

// splitRow is a bufio.SplitFunc that leaves the row's cells in s.
func (s *csvSource) splitRow(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	s.text, s.ends, s.quoted, s.lines = s.text[:0], s.ends[:0], s.quoted[:0], 1
	for i := 0; ; i++ {
		end, closed := s.readCell(data, i)
		switch {
		case !atEOF && end >= len(data)-1:
			return 0, nil, nil
		case !closed:
			return 0, nil, fmt.Errorf("line %d opens a quote that is not closed", s.line+s.lines-1)
		case len(s.ends) == MaxColumns:
			return 0, nil, errTooWide(s.line)
		}
		i, s.ends = end, append(s.ends, len(s.text))
		switch {
		case i == len(data):
			return i, data, nil
		case bytes.HasPrefix(data[i:], []byte("\r\n")):
			return i + 2, data[:i], nil
		case data[i] == '\r' || data[i] == '\n':
			return i + 1, data[:i], nil
		}
	}
}

// readCell appends the cell at data[start] to s.text and returns where it ends.
func (s *csvSource) readCell(data []byte, start int) (end int, closed bool) {
	for start < len(data) && data[start] == ' ' {
		start++
	}
	if start == len(data) || data[start] != '"' {
		end = s.cellEnd(data, start)
		s.text = append(s.text, data[start:end]...)
		return end, true
	}
	s.quoted = append(s.quoted, len(s.ends))
	mark, i := len(s.text), start+1
	for {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return len(data), false
		}
		s.text, i = append(s.text, data[i:i+n]...), i+n+1
		if i == len(data) || data[i] != '"' {
			break
		}
		s.text, i = append(s.text, '"'), i+1
	}
	end = s.cellEnd(data, i)
	wraps := bytes.ContainsAny(s.text[mark:], "\r\n")
	switch stray := len(bytes.TrimSpace(data[i:end])) > 0; {
	case stray && wraps:
		return end, false // the quote that seemed to close this cell opens one on a later line
	case stray:
		// Quotes that nobody escaped: "Best" Foods, or "The "Best" Foods".
		cell := data[start:end]
		if cell[len(cell)-1] == '"' {
			cell = cell[1 : len(cell)-1]
		}
		s.text = append(s.text[:mark], cell...)
	case wraps:
		count := func(end string) int { return bytes.Count(s.text[mark:], []byte(end)) }
		s.lines += count("\n") + count("\r") - count("\r\n")
	}
	return end, true
}

func (s *csvSource) cellEnd(data []byte, i int) int {
	for i < len(data) && data[i] != s.separator && data[i] != '\n' && data[i] != '\r' {
		i++
	}
	return i
}
