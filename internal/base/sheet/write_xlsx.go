package sheet

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Excel's own limits.
const (
	MaxXLSXRows  = 1 << 20
	maxCellUnits = 32767 // of UTF-16
)

const (
	mainSchema  = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	linksSchema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	linksOpen   = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	typePrefix  = "application/vnd.openxmlformats-"
)

// fixedParts are the least that a workbook of one sheet needs.
var fixedParts = [...][2]string{
	{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Default Extension="rels" ContentType="` + typePrefix + `package.relationships+xml"/>` +
		`<Default Extension="xml" ContentType="application/xml"/>` +
		`<Override PartName="/xl/workbook.xml" ContentType="` + typePrefix + `officedocument.spreadsheetml.sheet.main+xml"/>` +
		`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + typePrefix + `officedocument.spreadsheetml.worksheet+xml"/></Types>`},
	{"_rels/.rels", linksOpen + `<Relationship Id="rId1" Type="` + linksSchema + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	{"xl/workbook.xml", `<workbook xmlns="` + mainSchema + `" xmlns:r="` + linksSchema + `">` +
		`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
	{"xl/_rels/workbook.xml.rels", linksOpen + `<Relationship Id="rId1" Type="` + linksSchema + `/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`},
	{"xl/worksheets/sheet1.xml", `<worksheet xmlns="` + mainSchema + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>` +
		`<sheetFormatPr defaultColWidth="24" defaultRowHeight="15"/><sheetData>`},
}

// xlsxWriter writes text inline, so that it keeps nothing from one row to the next.
type xlsxWriter struct {
	archive *zip.Writer
	sheet   *bufio.Writer // its error is sticky, so each row checks only its last write
	rows    int
}

func newXLSXWriter(w io.Writer, header []any) (Writer, error) {
	x := &xlsxWriter{archive: zip.NewWriter(w)}
	x.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, fixed := range fixedParts {
		part, err := x.archive.Create(fixed[0])
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(part, xml.Header+fixed[1]); err != nil {
			return nil, err
		}
		x.sheet = bufio.NewWriter(part) // the sheet comes last and stays open
	}
	return x, x.Write(header)
}

func (x *xlsxWriter) Write(cells []any) error {
	x.rows++
	cells = splitLong(cells)
	if x.rows > MaxXLSXRows || len(cells) > MaxColumns {
		return fmt.Errorf("an XLSX sheet holds at most %d rows and %d columns: use CSV", MaxXLSXRows, MaxColumns)
	}
	row := fmt.Appendf(x.sheet.AvailableBuffer(), `<row r="%d">`, x.rows)
	for _, cell := range cells {
		switch text, kind, err := spell(cell); {
		case err != nil:
			return err
		case text == "":
			row = append(row, "<c/>"...)
		case kind == numberCell:
			row = append(append(append(row, "<c><v>"...), text...), "</v></c>"...)
		case kind == boolCell && text == "true":
			row = append(row, `<c t="b"><v>1</v></c>`...)
		case kind == boolCell:
			row = append(row, `<c t="b"><v>0</v></c>`...)
		default:
			row = append(row, `<c t="inlineStr"><is><t xml:space="preserve">`...)
			row = append(appendEscaped(row, text), "</t></is></c>"...)
		}
	}
	_, err := x.sheet.Write(append(row, "</row>"...))
	return err
}

func (x *xlsxWriter) Close() error {
	_, _ = x.sheet.WriteString("</sheetData></worksheet>")
	return errors.Join(x.sheet.Flush(), x.archive.Close())
}

func appendEscaped(out []byte, text string) []byte {
	for i, r := range text {
		switch {
		case r == '&':
			out = append(out, "&amp;"...)
		case r == '<':
			out = append(out, "&lt;"...)
		case r == '>':
			out = append(out, "&gt;"...)
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF, r == '_' && strings.HasPrefix(text[i:], "_x"):
			out = fmt.Appendf(out, "_x%04X_", r)
		default:
			out = append(out, string(r)...)
		}
	}
	return out
}
