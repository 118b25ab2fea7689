package extract_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"errand/internal/research/extract"
)

func TestARunOfDaysWithOpeningHoursKeepsBothEnds(t *testing.T) {
	page := "<h1>Exhibitions</h1><ul>"
	for n, name := range []string{"Light and Shade", "Paper Boats", "Northern Clay", "Woven Things"} {
		page += fmt.Sprintf(`<li><h2><a href="/%d">%s</a></h2><p class="when">1%[1]d Dec 2026 – 2%[1]d Feb 2027, 10am–5pm</p></li>`, n, name)
	}
	address, _ := url.Parse("https://museum.example/")
	list, err := extract.Read(t.Context(), extract.Page{URL: address, Body: []byte(page)}, extract.Options{Entity: "event"})
	if err != nil || len(list.Rows) != 4 {
		t.Fatalf("got %+v, %v", list.Rows, err)
	}
	fields := list.Rows[0].Fields
	if !strings.HasPrefix(fmt.Sprint(fields["date"]), "2026-12-10") || !strings.HasPrefix(fmt.Sprint(fields["end_date"]), "2027-02-20") {
		t.Errorf("got %v", fields)
	}
}
