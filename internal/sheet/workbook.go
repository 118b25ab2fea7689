package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// maxIndexPart bounds the parts of a workbook that are read whole.
const maxIndexPart = 32 << 20

// archive is a ZIP file.
type archive struct{ *zip.Reader }

func openArchive(file io.ReaderAt, size int64, opts Options) (*Reader, error) {
	z, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("the XLSX or ZIP file is damaged or cut short: %w", err)
	}
	var tables []*zip.File
	for _, f := range z.File {
		name := strings.ToLower(f.Name)
		if name == "xl/workbook.xml" {
			return archive{z}.openWorkbook(opts.Sheet)
		}
		if ext := path.Ext(name); (ext == ".csv" || ext == ".tsv") && !strings.HasPrefix(name, "__macosx/") {
			tables = append(tables, f)
		}
	}
	if len(tables) != 1 {
		return nil, fmt.Errorf("the file is not an XLSX workbook, and holds %d CSV files where one is needed: unpack it, or save it as XLSX or CSV", len(tables))
	}
	part, err := archive{z}.open(tables[0].Name, MaxUnpacked)
	if err != nil {
		return nil, err
	}
	return openCSV(part, opts.Charset)
}

// open trusts a part's declared size, as archive/zip fails a part that outgrows it.
func (a archive) open(name string, limit uint64) (io.ReadCloser, error) {
	i := slices.IndexFunc(a.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, name) })
	if i < 0 {
		return nil, fmt.Errorf("the workbook's part %s: %w", name, fs.ErrNotExist)
	}
	// Real tables pack by less than a hundred to one.
	if f := a.File[i]; f.UncompressedSize64 > min(limit, 16<<20+200*f.CompressedSize64) {
		return nil, fmt.Errorf("%s unpacks to %d MB, which is too large for this file", name, f.UncompressedSize64>>20)
	}
	return a.File[i].Open()
}

func (a archive) decode(name string, into any) error {
	part, err := a.open(name, maxIndexPart)
	if err != nil {
		return err
	}
	defer part.Close()
	if err := xml.NewDecoder(part).Decode(into); err != nil {
		return fmt.Errorf("the workbook's part %s is damaged: %w", name, err)
	}
	return nil
}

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

// links returns the workbook's parts by their link's id, and by their type ("styles").
func (a archive) links() (map[string]string, error) {
	var list struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	err := a.decode("xl/_rels/workbook.xml.rels", &list)
	parts := map[string]string{}
	for _, link := range list.Links {
		name, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		parts[link.ID], parts[path.Base(link.Type)] = name, name
	}
	return parts, err
}

func (a archive) openWorkbook(wanted string) (*Reader, error) {
	var index workbookIndex
	if err := a.decode("xl/workbook.xml", &index); err != nil {
		return nil, err
	}
	parts, err := a.links()
	if err != nil {
		return nil, err
	}
	formats, err := a.readFormats(parts["styles"])
	if err != nil {
		return nil, err
	}
	var names []string
	sheets := map[string]string{}
	for _, s := range index.Sheets {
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
	open := func(name string) (*Reader, error) {
		part, err := a.open(sheets[name], MaxUnpacked)
		if err != nil {
			return nil, err
		}
		return newReader(&xlsxSource{Closer: part, tags: newTagReader(part), shared: shared, formats: formats, date1904: index.Properties.Date1904})
	}
	if wanted == "" {
		wanted = firstTable(names, open)
	}
	r, err := open(wanted)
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
			if rows = len(r.ahead); rows > 0 && len(r.Header) > 1 {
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
