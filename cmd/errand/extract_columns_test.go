package main

import (
	"fmt"
	"strings"
	"testing"

	"errand/internal/research/crawl/sitetest"
)

func TestExtractFillsColumnsFromOwnPages(t *testing.T) {
	site, products := sitetest.New(t), sitetest.Products("Kettle", 4)
	for n, p := range products {
		site.Page(p.Path(), fmt.Sprintf("<h1>%s</h1><p>Weight: %d kg</p>", p.Name, n+1))
	}
	out, err := extractJSON(t, site.Shop(products, 10), "--columns", "weight:number,price")
	if err != nil || out.Rows[2].Fields["weight"] != 3.0 || out.Rows[2].Cells["weight"].Quote != "Weight: 3 kg" || len(out.Rows[2].Cells) != 1 {
		t.Errorf("got %+v, %v", out, err)
	}
	if _, err := extractText(t, site.URL, "--columns", "weight:heavy"); err == nil || !strings.Contains(err.Error(), "unknown type") {
		t.Errorf("an unknown type: got %v", err)
	}
}

func TestExtractEachKeepsTheOrderOfItsPages(t *testing.T) {
	site := sitetest.New(t)
	site.Page("/pot", "<h1>Pot</h1><p>$7</p>")
	pan := savedFile(t, "pan.html", "<h1>Pan</h1><p>$5</p>")
	out, err := extractJSON(t, pan, site.URL+"/gone", site.URL+"/pot", "--each", "--columns", "price")
	if err == nil || len(out.Rows) != 3 || out.Rows[0].Fields["price"] != 5.0 || len(out.Rows[1].Fields) != 0 || out.Rows[2].Title != "Pot" {
		t.Errorf("got %+v, %v", out, err)
	}
	if _, err := extractText(t, pan, pan); err == nil || !strings.Contains(err.Error(), "--each") {
		t.Errorf("two lists: got %v", err)
	}
}

func TestAHomePageGivesItsCompanyAndNotItsCustomers(t *testing.T) {
	home := `<title>Alder | Chairs that last</title><h1>Chairs that last</h1><section><h2>Our customers</h2><ul>`
	for n, name := range []string{"Birch Hotels", "Cedar Bank", "Dune Airways", "Elm Schools"} {
		home += fmt.Sprintf(`<li><h3><a href="/stories/%d">%s</a></h3><p>%d employees sit on our chairs.</p></li>`, n, name, 100*(n+1))
	}
	file := savedFile(t, "home.html", home+`</ul></section><footer><a href="mailto:hello@alder.test">Write</a></footer>`)
	out, err := extractJSON(t, file, "--base-url", "https://alder.test/", "--entity", "company", "--columns", "employees")
	if err != nil || len(out.Rows) != 1 || out.Rows[0].Title != "Alder" || fmt.Sprint(out.Rows[0].Fields) != "map[email:hello@alder.test]" {
		t.Errorf("got %+v, %v", out, err)
	}
}
