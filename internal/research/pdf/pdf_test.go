package pdf

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/base/worker"
	"errand/internal/research/page/pagetest"
	"errand/internal/research/pdf/pdftest"
)

func TestMain(m *testing.M) {
	worker.Main(Worker)
	m.Run()
}

// column draws lines downwards from the top of the page.
func column(x int, lines ...string) (drawn []string) {
	for i, words := range lines {
		drawn = append(drawn, pdftest.Text(x, 700-12*i, words))
	}
	return drawn
}

func down(columns ...[]string) (content string) {
	for _, c := range columns {
		content += strings.Join(c, "")
	}
	return content
}

func across(columns ...[]string) (content string) {
	for row := range columns[0] {
		for _, c := range columns {
			content += c[row]
		}
	}
	return content
}

func TestLayout(t *testing.T) {
	first := []string{"Green tea is steamed soon after", "it is picked, and that keeps", "its colour bright for a long", "time after it has been packed."}
	second := []string{"Black tea is left to darken", "for some hours, and so it", "has a much stronger taste than", "any of the other kinds do."}
	first, second = append(first, first[1:]...), append(second, second[1:]...)
	prose := strings.Join(append(first, second...), "\n")
	table := [][]string{column(50, "Tea", "Sencha", "Assam"), column(200, "Heat", "80", "100"), column(300, "Price", "$12", "$9")}
	const rows = "Tea\tHeat\tPrice\nSencha\t80\t$12\nAssam\t100\t$9"
	for name, c := range map[string]struct{ content, want string }{
		"columns drawn down":   {down(column(50, first...), column(320, second...)), prose},
		"columns drawn across": {across(column(50, first...), column(320, second...)), prose},
		"table drawn across":   {across(table...), rows},
		"table drawn down":     {down(table...), rows},
		"wrapped cell":         {down(column(50, "Sencha from the", "first harvest"), column(300, "$12")), "Sencha from the\t$12\nfirst harvest"},
		"tables side by side": {down(column(50, strings.Fields("Black Green White Red Mint Chai Mate Herbal")...), column(300, "Sencha from", "Uji"), column(400, "$12")),
			"Black\nGreen\nWhite\nRed\nMint\nChai\nMate\nHerbal\nSencha from\t$12\nUji"},
		"footer drawn first": {pdftest.Text(300, 40, "7") + down(column(50, "One", "Two")), "One\nTwo\n\n7"},
		"hyphen":             {down(column(50, "It is fer-", "mented first")), "It is fermented\nfirst"},
	} {
		t.Run(name, func(t *testing.T) {
			doc, err := Read(t.Context(), pdftest.File("", c.content))
			if err != nil || doc.Pages[0] != c.want {
				t.Errorf("got %q, %v\nwant %q", doc.Pages, err, c.want)
			}
		})
	}
}

func TestUnreadableFilesSayWhy(t *testing.T) {
	text := pdftest.Text(50, 700, "Tea")
	key := "<" + strings.Repeat("ab", 32) + ">"
	for want, file := range map[string][]byte{
		"scanned":   pdftest.File("", "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"),
		"encrypted": pdftest.File("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O"+key+"/U"+key+">>", text),
		"damaged":   pdftest.File("", text)[:60],
	} {
		if _, err := Read(t.Context(), file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a message with %q", err, want)
		}
	}
	if doc, err := Read(t.Context(), pdftest.File("", text, "", text)); err != nil || strings.Join(doc.Pages, "|") != "Tea||Tea" {
		t.Errorf("the next file gave %q, %v", doc.Pages, err)
	}
}

// TestScore compares the text of each PDF in the directory ERRAND_PDFS with what Poppler's pdftotext gives.
func TestScore(t *testing.T) {
	const floor = 0.98
	if os.Getenv("ERRAND_PDFS") == "" {
		t.Skip("set ERRAND_PDFS to a directory of PDFs; see docs/accuracy.md")
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("ERRAND_PDFS"), "*.pdf"))
	var sum float64
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		want, err := exec.CommandContext(t.Context(), "pdftotext", path, "-").Output()
		if err != nil {
			t.Fatal(err)
		}
		doc, err := Read(t.Context(), file)
		f1 := pagetest.WordF1(strings.Join(doc.Pages, "\n"), string(want))
		t.Logf("%.3f %s, %d pages, error: %v", f1, filepath.Base(path), doc.Total, err)
		sum += f1
	}
	mean := sum / float64(max(len(paths), 1))
	t.Logf("word F1 is %.3f on %d files", mean, len(paths))
	if mean < floor {
		t.Errorf("that is below %.2f", floor)
	}
}
