package extract_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/research/extract"
)

var (
	things = []string{
		"Copper Stovetop Kettle", "Walnut Serving Board", "Linen Apron in Slate", "Enamel Camping Mug", "Cast Iron Skillet", "Marble Rolling Pin",
		"Glass Storage Jar", "Bamboo Steamer Basket", "Ceramic Butter Dish", "Steel Pepper Mill", "Cotton Tea Towel", "Olive Wood Spoon",
	}
	roles = []string{
		"Senior Platform Engineer", "Payroll Specialist", "Night Shift Nurse", "Head of Procurement", "Junior Data Analyst", "Forklift Operator",
		"Customer Success Manager", "Pastry Chef", "Field Service Technician", "Legal Counsel", "Primary School Teacher", "Site Foreman",
	}
	firms = []string{
		"Alder & Finch", "Brightwater Labs", "Cobalt Freight", "Dunmore Bakery", "Eastgate Clinic", "Fernhill Systems",
		"Granite Mutual", "Harbour Print", "Ironwood Timber", "Juniper Travel", "Kestrel Optics", "Lumen Works",
	}
	towns     = []string{"Leeds", "Porto", "Graz", "Tartu", "Ghent", "Lyon", "Turku", "Cork", "Brno", "Malmö", "Bilbao", "Basel"}
	headlines = []string{
		"Council approves the new river crossing", "Harvest comes early after a dry summer", "Library extends its weekend hours",
		"Ferry fares will rise in the spring", "School choir wins a national prize", "Old mill to reopen as workshops",
		"Storm closes the coast road again", "Market traders ask for a roof", "Hospital opens a second scanner",
		"Cycle lane plan divides the high street", "Otters return to the lower canal", "Theatre names its next director",
	}
)

const passage = "The committee met for most of the afternoon and heard from residents, engineers and shop owners before it came to a decision that few had expected."

// each fills a template n times. {i} counts from 1; {thing}, {role}, {firm}, {town} and {news} are that record's words.
func each(n int, template string) string { return span(0, n, template) }

func span(from, to int, template string) string {
	var b strings.Builder
	for i := from; i < to; i++ {
		k := i % len(things)
		b.WriteString(strings.NewReplacer(
			"{i}", fmt.Sprint(i+1), "{d}", fmt.Sprint(13+i%15), "{thing}", things[k], "{role}", roles[k], "{firm}", firms[k],
			"{town}", towns[k], "{news}", headlines[k], "{text}", towns[k]+" report. "+passage,
		).Replace(template))
	}
	return b.String()
}

// site puts content among the menus, filters and footer that every site has.
func site(content string) string {
	return `<!doctype html><html lang="en"><head><title>Example</title></head><body>
<div class="top"><a href="/">Home</a> <a href="/about">About us</a> <a href="/contact">Contact</a> <a href="/login">Sign in</a></div>
<nav><ul>` + each(12, `<li><a href="/c/{i}">Visit {town}</a></li>`) + `</ul></nav>
<div class="filters">` + each(10, `<label><input type="checkbox"> {firm} <span>({i})</span></label>`) + `</div>
<div id="page">` + content + `</div>
<footer>` + each(3, `<div><h4>{town}</h4><ul>`+each(5, `<li><a href="/f/{i}">{firm}</a></li>`)+`</ul></div>`) + `</footer></body></html>`
}

func page(body string) extract.Page {
	return extract.Page{
		URL:    &url.URL{Scheme: "https", Host: "example.test", Path: "/list/"},
		Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}},
		Body:   []byte(body),
	}
}

func read(t testing.TB, body string, opts extract.Options) extract.Result {
	t.Helper()
	res, err := extract.Read(t.Context(), page(body), opts)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func titles(rows []extract.Row) []string {
	var all []string
	for _, row := range rows {
		all = append(all, row.Title)
	}
	return all
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type fields = map[string]any

// stored is a recipe after a trip through JSON.
func stored(t testing.TB, recipe *extract.Recipe) *extract.Recipe {
	t.Helper()
	text, err := json.Marshal(recipe)
	if err != nil {
		t.Fatal(err)
	}
	var back extract.Recipe
	if err := json.Unmarshal(text, &back); err != nil {
		t.Fatal(err)
	}
	if err := back.Validate(); err != nil {
		t.Fatal(err)
	}
	return &back
}
