package sheet

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

// maxIndexPart bounds the parts of a workbook that are read whole.
const maxIndexPart = 32 << 20

const workbookPart = "xl/workbook.xml"

// archive holds the parts of a ZIP file, by their names in lower case.
type archive map[string]*zip.File

func openArchive(file io.ReaderAt, size int64, opts Options) (*Reader, error) {
	z, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("the XLSX or ZIP file is damaged or cut short: %w", err)
	}
	// Real tables pack by less than a hundred to one. Declared sizes will do, as archive/zip fails a part that outgrows its own.
	limit := min(cmp.Or(opts.MaxUnpacked, defaultUnpacked), 16<<20+200*uint64(size))
	a, room := archive{}, limit
	var tables []string
	for _, f := range z.File {
		if f.UncompressedSize64 > room {
			return nil, fmt.Errorf("the file unpacks to more than %d MB, which is too large", limit>>20)
		}
		name := strings.ToLower(f.Name)
		a[name], room = f, room-f.UncompressedSize64
		if ext := path.Ext(name); (ext == ".csv" || ext == ".tsv") && !strings.HasPrefix(name, "__macosx/") {
			tables = append(tables, name)
		}
	}
	if a[workbookPart] != nil {
		return a.openWorkbook(opts)
	}
	if len(tables) != 1 {
		return nil, fmt.Errorf("the file is not an XLSX workbook, and holds %d CSV files where one is needed: unpack it, or save it as XLSX or CSV", len(tables))
	}
	part, err := a.open(tables[0], limit)
	if err != nil {
		return nil, err
	}
	return openCSV(part, opts)
}

func (a archive) open(name string, limit uint64) (io.ReadCloser, error) {
	f := a[name]
	if f == nil {
		return nil, fmt.Errorf("the workbook's part %s: %w", name, fs.ErrNotExist)
	}
	if f.UncompressedSize64 > limit {
		return nil, fmt.Errorf("%s unpacks to %d MB, which is too large", name, f.UncompressedSize64>>20)
	}
	return f.Open()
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

// links returns what a part refers to, by each link's id and by its type ("styles"): other parts, and web addresses.
func (a archive) links(part string) (map[string]string, error) {
	var list struct {
		Links []struct {
			ID                       string `xml:"Id,attr"`
			Type, Target, TargetMode string `xml:",attr"`
		} `xml:"Relationship"`
	}
	folder, file := path.Split(part)
	err := a.decode(folder+"_rels/"+file+".rels", &list)
	targets := map[string]string{}
	for _, link := range list.Links {
		target, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
		if link.TargetMode == "External" {
			target = link.Target
		} else if !absolute {
			target = path.Join(folder, target)
		}
		targets[link.ID], targets[path.Base(link.Type)] = target, target
	}
	return targets, err
}
