package sheet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

type workbookIndex struct {
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

func (a archive) openWorkbook(opts Options) (*Reader, error) {
	wanted, exact := opts.Sheet, opts.Exact
	var index workbookIndex
	if err := a.decode(workbookPart, &index); err != nil {
		return nil, err
	}
	parts, err := a.links(workbookPart)
	if err != nil {
		return nil, err
	}
	formats, err := a.readFormats(parts["styles"])
	if err != nil {
		return nil, err
	}
	var names []string
	sheets, taken := map[string]string{}, map[string]bool{}
	for _, s := range index.Sheets {
		if parts[s.Link] == "" { // a macro sheet
			continue
		}
		if taken[parts[s.Link]] { // each would be read in turn
			return nil, errors.New("the workbook is damaged: two sheets share one part")
		}
		taken[parts[s.Link]] = true
		if named := strings.EqualFold(s.Name, wanted); named || !strings.Contains(strings.ToLower(s.State), "hidden") {
			names, sheets[s.Name] = append(names, s.Name), parts[s.Link]
			if named {
				wanted = s.Name
			}
		}
	}
	if wanted != "" && sheets[wanted] == "" {
		return nil, fmt.Errorf("the workbook has no sheet %q; it has %q", wanted, names)
	}
	shared, err := a.readSharedStrings(parts["sharedStrings"])
	if err != nil {
		return nil, err
	}
	open := func(name string, over *overlay) (*Reader, error) {
		part, err := a.open(sheets[name], defaultUnpacked)
		if err != nil {
			return nil, err
		}
		return newReader(&xlsxSource{
			Closer: part, tags: newTagReader(part), shared: shared, formats: formats, date1904: index.Properties.Date1904, overlay: over, exact: exact,
		}, exact)
	}
	if wanted == "" {
		wanted = firstTable(names, func(name string) (*Reader, error) { return open(name, &overlay{}) })
	}
	var r *Reader
	over, err := a.readOverlay(sheets[wanted], !opts.NoLinks)
	if err == nil {
		r, err = open(wanted, over)
	}
	if err != nil {
		return nil, errors.Join(err, shared.Close())
	}
	r.Sheet, r.OtherSheets = wanted, slices.DeleteFunc(names, func(name string) bool { return name == wanted })
	r.source = closingBoth{r.source, shared}
	return r, nil
}

// firstTable passes over empty sheets and cover notes.
func firstTable(names []string, open func(string) (*Reader, error)) string {
	best, bestRows := "", -1
	for _, name := range names {
		r, err := open(name)
		rows := -1
		switch {
		case err == nil:
			_ = r.Close()
			rows = len(r.ahead)
			if rows > 0 && len(r.Header) > 1 {
				return name
			}
		case !errors.Is(err, ErrEmpty):
			return name
		}
		if best == "" || rows > bestRows {
			best, bestRows = name, rows
		}
	}
	return best
}

type closingBoth struct {
	source
	other io.Closer
}

func (c closingBoth) Close() error { return errors.Join(c.source.Close(), c.other.Close()) }
