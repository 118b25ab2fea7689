package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

func readAll(data []byte, opts Options) (header []string, rows []Row, err error) {
	r, err := Open(bytes.NewReader(data), int64(len(data)), opts)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r.Header, rows, nil
		} else if err != nil {
			return nil, nil, err
		}
		rows = append(rows, row)
	}
}

// table renders what was read as "a|b / 1|2", or the error.
func table(data []byte, opts Options) string {
	header, rows, err := readAll(data, opts)
	if err != nil {
		return err.Error()
	}
	lines := []string{strings.Join(header, "|")}
	for _, row := range rows {
		lines = append(lines, strings.Join(row.Cells, "|")+strings.Repeat("+", len(row.Extra)))
	}
	return strings.Join(lines, " / ")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// zipped packs names and contents, given in turn.
func zipped(parts ...string) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for part := range slices.Chunk(parts, 2) {
		must(io.WriteString(must(z.Create(part[0])), part[1]))
	}
	must(0, z.Close())
	return b.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name,city,staff\nAcme,Köln,12\nBolt,Oslo,7\n"
	for name, file := range map[string]string{
		"clean":           clean,
		"semicolons":      strings.ReplaceAll(clean, ",", ";"),
		"spaces":          strings.ReplaceAll(clean, ",", " , "),
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 and tabs": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))),
		"sep line":        "\ufeffsep=|\r\n" + strings.ReplaceAll(clean, ",", "|"),
		"title":           "Customers\n\n" + clean,
		"padded title":    "Customers,,\n,,\n" + clean,
		"details":         "Report\nExported,2024-01-02\nBy,Ada\n" + clean,
		"groups":          "Company,,Size\n" + clean,
		"units":           strings.Replace(clean, "\n", "\n,,(people)\n", 1),
		"empty rows":      strings.ReplaceAll(clean, "\n", ",\n,,\n  \n"),
		"footer":          clean + "Total,,19\n\nCustomers\nCopyright (c) Acme\n",
		"notes":           clean + "\nCustomers\nCopyright (c) Acme\nAcme Inc\n",
		"fenced":          "```csv\n" + clean + "```",
		"joined":          strings.Replace(clean, "Bolt", "name,city,staff\nBolt", 1),
		"decomposed":      strings.Replace(clean, "ö", "o\u0308", 1),
		"zipped":          zipped("export.csv", clean),
	} {
		if got := table([]byte(file), Options{}); got != "name|city|staff / Acme|Köln|12 / Bolt|Oslo|7" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAwkwardFiles(t *testing.T) {
	for file, want := range map[string]string{
		"a;b\n1,5;2,5\n":                             "a|b / 1,5|2,5",
		"name\nAcme, Inc\nBolt\nCog\n":               "name / Acme, Inc / Bolt / Cog",
		"a,b\n5\" disk,\"Best\" Foods\n":             `a|b / 5" disk|"Best" Foods`,
		"a,b\nx\nx,y,z\n":                            "a|b / x| / x|y+",
		",name\n0,Acme\n1,Bolt\n":                    "column 1|name / 0|Acme / 1|Bolt",
		"name,,city\nAcme,x,Oslo\nBolt,y,Bern":       "name|column 2|city / Acme|x|Oslo / Bolt|y|Bern",
		"name,city\nAcme,Oslo\nTotal,Paris\n":        "name|city / Acme|Oslo / Total|Paris",
		"name,staff\nAcme,n/a\nBolt,1\nCog,2\n":      "name|staff / Acme|n/a / Bolt|1 / Cog|2",
		"name,staff\nAcme,\n\nBolt,n/a\nCog,2":       "name|staff / Acme| / Bolt|n/a / Cog|2",
		"zip,n\n=\"02134\",'=1\n":                    "zip|n / 02134|=1",
		"a,b\n":                                      "a|b",
		"\n \n":                                      "the file is empty",
		"a,b\n1,2\n\"x,3\ny,\"z\"\n":                 "line 3 opens a quote that is not closed",
		"a,b\n1,K\xf6ln\n":                           "line 2 is not UTF-8",
		"PK\x03\x04 and no more":                     "the XLSX or ZIP file is damaged",
		zipped("a.csv", strings.Repeat("a", 24<<20)): "the file unpacks to more than 20 MB, which is too large",
	} {
		got := table([]byte(file), Options{})
		if got != want && (strings.Contains(want, "|") || !strings.HasPrefix(got, want)) {
			t.Errorf("%.60q: got %s, want %s", file, got, want)
		}
	}
	if got := table([]byte("a,b\n1,K\xf6ln\n"), Options{Charset: "latin1"}); got != "a|b / 1|Köln" {
		t.Errorf("with a charset: got %s", got)
	}
}

// Finding titles and footers must never cost an ordinary table a row, however sparse it is.
func TestOrdinaryTablesKeepEveryRow(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	samples := [][]string{{"Oslo", "New York", "Köln"}, {"12", "2019", "7.5", "n/a", "unknown"}, {"2024-03-05", "1/2/2024", "soon"}, {"$5", "EUR 7"}}
	for range 600 {
		kinds, sparseness := make([]int, 2+random.IntN(6)), random.IntN(80)
		lines := []string{"name"}
		for i := range kinds {
			kinds[i] = random.IntN(len(samples))
			lines[0] += ",field " + string(rune('a'+i))
		}
		count := random.IntN(12)
		for i := range count {
			if random.IntN(6) == 0 {
				lines = append(lines, "")
			}
			line := "Company " + string(rune('A'+i))
			for _, kind := range kinds {
				if line += ","; random.IntN(100) >= sparseness {
					line += samples[kind][random.IntN(len(samples[kind]))]
				}
			}
			lines = append(lines, line)
		}
		file := []string{"", "Accounts\n", "Accounts\nAs of 2024-01-02\n\n"}[random.IntN(3)] + strings.Join(lines, "\n")
		if header, rows, err := readAll([]byte(file), Options{}); count > 1 && (err != nil || header[0] != "name" || len(rows) != count) {
			t.Fatalf("read %q and %d rows, %v, from\n%s", header, len(rows), err, file)
		}
	}
}

func TestLineNumbersCountWrappedCells(t *testing.T) {
	_, rows, err := readAll([]byte("sep=,\r\na,b\r\n\"x\r\ny\",1\r\n\r\nz,2"), Options{})
	if got := fmt.Sprint(rows, err); got != "[{3 [x\ny 1] [] map[]} {6 [z 2] [] map[]}] <nil>" {
		t.Errorf("got %q", got)
	}
}

func TestWorkbookFromAnotherProgram(t *testing.T) {
	book := excelize.NewFile()
	must(0, book.SetCellValue("Sheet1", "A1", "Read me first"))
	must(book.NewSheet("Data"))
	must(0, book.SetCellValue("Data", "A1", "Customers"))
	must(0, book.SetSheetRow("Data", "A3", &[]any{"name", "since", "share", "zip", "active"}))
	must(0, book.SetSheetRow("Data", "A4", &[]any{"A & <B>", time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC), 1.234, 2134, true}))
	must(0, book.SetSheetRow("Data", "B6", &[]any{time.Date(2024, 3, 5, 9, 30, 0, 0, time.UTC), 0.30000000000000004}))
	must(0, book.SetCellStyle("Data", "D4", "D4", must(book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")}))))
	data := must(book.WriteToBuffer()).Bytes()

	const want = "name|since|share|zip|active / A & <B>|2024-03-05|1.2340|02134|true / |2024-03-05T09:30:00|0.3||"
	if got := table(data, Options{}); got != want {
		t.Errorf("got %s", got)
	}
	if got := table(data, Options{Sheet: "Deals"}); got != `the workbook has no sheet "Deals"; it has ["Sheet1" "Data"]` {
		t.Errorf("got %s", got)
	}
}

func TestMergedCellsAndLinks(t *testing.T) {
	book := excelize.NewFile()
	must(0, book.SetSheetCol("Sheet1", "A1", &[]string{"name", "Acme", "Bolt", "", "Cog"}))
	must(0, book.SetSheetCol("Sheet1", "B1", &[]string{"city", "Oslo", "", "", ""}))
	must(0, book.MergeCell("Sheet1", "B2", "B4"))
	must(0, book.SetCellHyperLink("Sheet1", "A3", "https://bolt.example/?A=1&b=2", "External"))
	must(0, book.SetCellHyperLink("Sheet1", "A2", "Sheet1!A5", "Location"))
	for row := range 3000 { // so that the merges stand far from the start
		must(0, book.SetCellInt("Sheet1", fmt.Sprint("B", row+6), 1))
	}
	_, rows, err := readAll(must(book.WriteToBuffer()).Bytes(), Options{})
	const want = "[{2 [Acme Oslo] [] map[]} {3 [Bolt Oslo] [] map[0:https://bolt.example/?A=1&b=2]} {5 [Cog ] [] map[]}]"
	if got := fmt.Sprint(rows[:min(len(rows), 3)]); got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestASmallFileCannotAskForMuchWork(t *testing.T) {
	workbook := func(sheets int, rows string) []byte {
		return []byte(zipped("xl/workbook.xml", "<workbook><sheets>"+strings.Repeat(`<sheet name="a" id="r1"/>`, sheets)+"</sheets></workbook>",
			"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="r1" Target="a.xml"/></Relationships>`,
			"xl/a.xml", "<sheetData>"+rows+"</sheetData>"))
	}
	for want, got := range map[string]string{
		"the file is empty": table(workbook(1, strings.Repeat(`<row><c r="XFD1"><v> </v></c></row>`, 100_000)), Options{}),
		"the workbook is damaged: two sheets share one part":     table(workbook(500, ""), Options{}),
		"the file unpacks to more than 1 MB, which is too large": table(workbook(1, strings.Repeat("<row/>", 200_000)), Options{MaxUnpacked: 1 << 20}),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTextBeyondMemoryComesBack(t *testing.T) {
	book := excelize.NewFile()
	text := func(i int) string { return fmt.Sprint("row ", i, strings.Repeat("x", 30000)) }
	for i := range 300 {
		must(0, book.SetCellStr("Sheet1", fmt.Sprint("A", i+1), text(i)))
	}
	_, rows, err := readAll(must(book.WriteToBuffer()).Bytes(), Options{})
	if err != nil || len(rows) != 299 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for i, row := range rows {
		if row.Cells[0] != text(i+1) {
			t.Fatalf("row %d holds %.20q", i, row.Cells[0])
		}
	}
}

func written(format Format, header []string, rows ...[]any) []byte {
	var b bytes.Buffer
	w := must(NewWriter(&b, format, header))
	for _, row := range rows {
		must(0, w.Write(row))
	}
	must(0, w.Close())
	return b.Bytes()
}

func TestWrittenTextIsNoFormula(t *testing.T) {
	header, row := []string{"=a", "b", "c", "d", "e"}, []any{"=1+1", -2.5, nil, true, []string{"x"}}
	if got := string(written(CSV, header, row)); got != "'=a,b,c,d,e\n'=1+1,-2.5,,true,\"[\"\"x\"\"]\"\n" {
		t.Errorf("CSV: got %q", got)
	}
	book := must(excelize.OpenReader(bytes.NewReader(written(XLSX, header, row))))
	if got := fmt.Sprint(must(book.GetRows("Sheet1"))[1], must(book.GetCellFormula("Sheet1", "A2"))); got != `[=1+1 -2.5  TRUE ["x"]]` {
		t.Errorf("XLSX: got %q", got)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "é", "漢", ",", ";", "\"", "\n", "\t", "=", "'", "-", "<", "&amp;", "_x0041_", "\x01", " ", "7"}
	for range 60 {
		rows := make([][]any, 1+random.IntN(80))
		for i := range rows {
			rows[i] = []any{fmt.Sprint("id", i), "", "end"}
			for range random.IntN(6) {
				rows[i][1] = strings.TrimSpace(fmt.Sprint(rows[i][1], pieces[random.IntN(len(pieces))], pieces[random.IntN(len(pieces))]))
			}
		}
		for _, format := range []Format{CSV, XLSX} {
			_, got, err := readAll(written(format, []string{"id", "text", "last"}, rows...), Options{})
			if err != nil || !slices.EqualFunc(got, rows, func(r Row, want []any) bool { return r.Cells[1] == want[1] }) {
				t.Fatalf("%s: wrote %q, read %v, %v", format, rows, got, err)
			}
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte("sep=;\nTitle\na;b\n\"x\"\"\n\";=\"1\"\nTotal;2"))
	f.Add(written(XLSX, []string{"a", "b"}, []any{"x", 1.5}))
	f.Fuzz(func(t *testing.T, data []byte) {
		header, rows, _ := readAll(data, Options{})
		for _, row := range rows {
			if len(row.Cells) != len(header) {
				t.Fatalf("line %d has %d cells under %d names", row.Line, len(row.Cells), len(header))
			}
		}
	})
}

func FuzzWorksheet(f *testing.F) {
	f.Add(`<sheetData><row r="2"><c r="B2" s="1"><v>45000.5</v></c><c t="s"><v>0</v></c><c t="inlineStr"><is><t>_x000D_</t></is></c></row></sheetData>`)
	f.Fuzz(func(t *testing.T, part string) {
		s := &xlsxSource{tags: newTagReader(strings.NewReader(part)), shared: &sharedStrings{}, overlay: &overlay{}, formats: []format{parseFormat(part), {date: true}}}
		for row, err := s.next(); err == nil; row, err = s.next() {
			if len(row.Cells) > MaxColumns {
				t.Fatalf("%d cells", len(row.Cells))
			}
		}
	})
}

func BenchmarkReadMillionRows(b *testing.B) {
	for _, format := range []Format{CSV, XLSX} {
		b.Run(string(format), func(b *testing.B) {
			file := must(os.Create(b.TempDir() + "/table"))
			defer file.Close()
			w := must(NewWriter(file, format, []string{"name", "domain", "city", "staff", "since"}))
			for i := range 1_000_000 {
				must(0, w.Write([]any{fmt.Sprint("Company ", i), fmt.Sprint("c", i, ".example"), "Köln, DE", int64(i % 900), "2024-03-05"}))
			}
			must(0, w.Close())
			for b.Loop() {
				r := must(Open(file, must(file.Stat()).Size(), Options{}))
				for _, err := r.Next(); err == nil; _, err = r.Next() {
				}
				must(0, r.Close())
			}
		})
	}
}
