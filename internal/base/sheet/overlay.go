package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// maxOverlay is one merged cell or link for each row that a sheet may have.
const maxOverlay = MaxXLSXRows

// An overlay is what a worksheet says of its cells only after the last of them.
type overlay struct {
	merges map[int][]merge        // by first row
	links  map[int]map[int]string // by row and column
	open   map[int]merge          // those that reach the current row, by column
}

// A merge is a cell that spans several rows.
type merge struct {
	column, lastRow int
	text            string
}

// apply adds a row's links, and repeats a merged cell in each row that holds something else.
func (o *overlay) apply(row Row) Row {
	if len(row.Cells) == 0 {
		return row
	}
	row.Links = o.links[row.Line]
	maps.DeleteFunc(o.open, func(_ int, m merge) bool { return m.lastRow < row.Line })
	for _, m := range o.open {
		row.Cells = append(row.Cells, make([]string, max(m.column+1-len(row.Cells), 0))...)
		if row.Cells[m.column] == "" {
			row.Cells[m.column] = m.text
		}
	}
	for _, m := range o.merges[row.Line] {
		m.text = row.cell(m.column)
		if m.text != "" {
			o.open[m.column] = m
		}
	}
	return row
}

func (a archive) readOverlay(name string, withLinks bool) (_ *overlay, err error) {
	var targets map[string]string
	if withLinks {
		if targets, err = a.links(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	part, err := a.open(name, defaultUnpacked)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	o := &overlay{merges: map[int][]merge{}, links: map[int]map[int]string{}, open: map[int]merge{}}
	tags := newTagReader(skipCells(part))
	// A fault in the part is left for the reader of its rows, which can say where it is.
	for count := 0; tags.Next() != html.ErrorToken; {
		if element := string(tags.name()); element == "mergecell" || element == "hyperlink" && withLinks {
			count++
			if count > maxOverlay {
				return nil, fmt.Errorf("the sheet has more than %d merged cells and links", maxOverlay)
			}
			o.add(tags, targets)
		}
	}
	return o, nil
}

// add reads a <mergeCell> or a <hyperlink>.
func (o *overlay) add(tags *tagReader, targets map[string]string) {
	var area, link, fragment string
	for more := true; more; {
		var key, val []byte
		key, val, more = tags.TagAttr()
		switch string(key[bytes.IndexByte(key, ':')+1:]) {
		case "ref":
			area = string(val)
		case "id":
			link = targets[string(val)]
		case "location":
			fragment = "#" + string(val)
		}
	}
	first, last, _ := strings.Cut(area, ":")
	column, row := columnNumber([]byte(first))-1, rowNumber(first)
	switch {
	case column < 0:
	case strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://"):
		if o.links[row] == nil {
			o.links[row] = map[int]string{}
		}
		o.links[row][column] = link + fragment
	case link+fragment == "" && rowNumber(last) > row:
		o.merges[row] = append(o.merges[row], merge{column: column, lastRow: rowNumber(last)})
	}
}

func rowNumber(reference string) int {
	n, _ := strconv.Atoi(strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	return n
}

// skipCells passes over a worksheet's rows without parsing them.
func skipCells(part io.Reader) io.Reader {
	const overlap = len("mergeCells")
	rest := bufio.NewReaderSize(part, 64<<10)
	for {
		window, err := rest.Peek(rest.Size())
		if err != nil || bytes.Contains(window, []byte("mergeCells")) || bytes.Contains(window, []byte("hyperlinks")) {
			return rest
		}
		_, _ = rest.Discard(len(window) - overlap)
	}
}
