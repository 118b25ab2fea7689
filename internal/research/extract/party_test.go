package extract_test

import (
	"fmt"
	"net/url"
	"testing"

	"errand/internal/research/extract"
)

func TestAHomeIsCalledByTheAddressThatItsPageIsNamedAfter(t *testing.T) {
	page := "<h1>For sale</h1><ul>"
	for n, street := range []string{"Alder", "Birch", "Cedar", "Dogwood", "Elm", "Fir"} {
		page += fmt.Sprintf(`<li class="card"><p>Lovely %s garden views</p><b class="price">$4%d0,000</b>
			<a class="address" href="/OR/Salem/1%[2]d0-%[1]s-Road/%[2]d">1%[2]d0 %[1]s Road, Salem, OR</a></li>`, street, n)
	}
	address, _ := url.Parse("https://homes.example/salem")
	list, err := extract.Read(t.Context(), extract.Page{URL: address, Body: []byte(page)}, extract.Options{Entity: "house"})
	if err != nil || len(list.Rows) != 6 || list.Rows[0].Title != "100 Alder Road, Salem, OR" {
		t.Errorf("got %+v, %v", list.Rows, err)
	}
}
