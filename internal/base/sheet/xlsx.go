package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// tagReader walks a workbook's large parts. Their XML is plain enough for the
// HTML tokenizer, which is several times faster than encoding/xml. The excelize module cannot
// take its place: it tells a cell's number format, merge or link only with the whole sheet in memory.
type tagReader struct {
	*html.Tokenizer
	text []byte
}

func newTagReader(part io.Reader) *tagReader {
	z := html.NewTokenizer(part)
	z.AllowCDATA(true)
	z.SetMaxBuf(MaxRowBytes)
	return &tagReader{Tokenizer: z}
}

// name returns the current tag's name without its namespace.
func (t *tagReader) name() []byte {
	name, _ := t.TagName()
	return name[bytes.IndexByte(name, ':')+1:]
}

// content reads up to the end of the element and returns the text of its <v> and
// <t> children, leaving out formulas and phonetic guides. The next call reuses it.
func (t *tagReader) content(element string) ([]byte, error) {
	t.text = t.text[:0]
	var inText, inGuide bool
	for len(t.text) <= MaxRowBytes {
		switch kind := t.Next(); kind {
		case html.ErrorToken:
			return nil, t.failure()
		case html.TextToken:
			if inText && !inGuide {
				t.text = append(t.text, t.Text()...)
			}
		case html.StartTagToken, html.EndTagToken:
			switch string(t.name()) {
			case "v", "t":
				inText = kind == html.StartTagToken
			case "rph":
				inGuide = kind == html.StartTagToken
			case element:
				return unescapeControls(t.text), nil
			}
		}
	}
	return nil, fmt.Errorf("a cell holds more than %d MB", MaxRowBytes>>20)
}

func (t *tagReader) failure() error {
	if errors.Is(t.Err(), io.EOF) {
		return errors.New("the workbook is cut short")
	}
	return fmt.Errorf("the workbook is damaged: %w", t.Err())
}

// unescapeControls reads _x000D_, which is how XLSX spells what XML cannot hold.
func unescapeControls(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	var out []byte
	for i := 0; i < len(text); i++ {
		if rest := text[i:]; len(rest) >= 7 && rest[0] == '_' && rest[1] == 'x' && rest[6] == '_' {
			if r, err := strconv.ParseUint(string(rest[2:6]), 16, 16); err == nil {
				out, i = append(out, string(rune(r))...), i+6
				continue
			}
		}
		out = append(out, text[i])
	}
	return out
}

// xlsxSource reads one worksheet.
type xlsxSource struct {
	io.Closer
	tags     *tagReader
	shared   *sharedStrings
	formats  []format
	date1904 bool
	overlay  *overlay
	exact    bool
	line     int
	width    int // of the last row, to size the next
}

func (s *xlsxSource) next() (Row, error) {
	cells, size := make([]string, 0, s.width), 0
	var textColumns []int
	for column := 0; ; {
		kind := s.tags.Next()
		switch kind {
		case html.ErrorToken:
			if s.line == 0 && errors.Is(s.tags.Err(), io.EOF) {
				return Row{}, io.EOF // a chart has no rows
			}
			return Row{}, s.tags.failure()
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
		default:
			continue
		}
		switch string(s.tags.name()) {
		case "sheetdata":
			if kind != html.StartTagToken {
				return Row{}, io.EOF
			}
		case "row":
			if kind == html.EndTagToken {
				s.width = len(cells)
				return s.overlay.apply(Row{Line: s.line, Cells: joinParts(cells), Text: textColumns}), nil
			}
			number, _ := strconv.Atoi(string(s.attributes().reference))
			s.line = max(number, s.line+1)
		case "c":
			attrs := s.attributes()
			column = max(column+1, columnNumber(attrs.reference))
			if column > MaxColumns {
				return Row{}, errTooWide(s.line)
			}
			if kind != html.StartTagToken {
				continue
			}
			text, err := s.cellText(attrs)
			if err != nil {
				return Row{}, fmt.Errorf("row %d: %w", s.line, err)
			}
			size += len(text)
			if size > MaxRowBytes {
				return Row{}, fmt.Errorf("row %d holds more than %d MB", s.line, MaxRowBytes>>20)
			}
			if s.exact && (attrs.kind == 's' || attrs.kind == 't') {
				textColumns = append(textColumns, column-1)
			}
			if strings.TrimSpace(text) != "" { // a blank cell far to the right must not widen the row
				cells = append(append(cells, make([]string, column-1-len(cells))...), text)
			}
		}
	}
}

type cellAttributes struct {
	reference []byte // valid until the next tag
	kind      byte   // 's' for a shared string, 'b' for a boolean, 't' for other text, 0 for a number
	style     int
}

func (s *xlsxSource) attributes() (attrs cellAttributes) {
	for more := true; more; {
		var key, val []byte
		key, val, more = s.tags.TagAttr()
		switch string(key) {
		case "r":
			attrs.reference = val
		case "s":
			attrs.style, _ = strconv.Atoi(string(val))
		case "t":
			switch string(val) {
			case "s", "b":
				attrs.kind = val[0]
			case "str", "inlineStr", "e", "d":
				attrs.kind = 't'
			}
		}
	}
	return attrs
}

func (s *xlsxSource) cellText(attrs cellAttributes) (string, error) {
	stored, err := s.tags.content("c")
	if err != nil || len(stored) == 0 {
		return "", err
	}
	switch attrs.kind {
	case 's':
		return s.shared.get(stored)
	case 'b':
		return strconv.FormatBool(stored[0] == '1' || stored[0] == 't'), nil
	case 't':
		return string(stored), nil
	}
	var f format
	if 0 <= attrs.style && attrs.style < len(s.formats) {
		f = s.formats[attrs.style]
	}
	return f.text(strings.TrimSpace(string(stored)), s.date1904, s.exact), nil
}

// columnNumber returns 28 for "AB7", and 0 for no reference.
func columnNumber(reference []byte) (n int) {
	for _, c := range reference {
		if c < 'A' || c > 'Z' || n > MaxColumns {
			break
		}
		n = n*26 + int(c-'A') + 1
	}
	return n
}
