// Package sample is what test mode holds from the first minute: recorded sites, an agent with a
// recorded API, and some records. All of it is made up, on hosts under .example.
package sample

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"errand/internal/core/replay"
	"errand/internal/research/crawl"
)

const (
	shop      = "https://hearth.example"
	rival     = "https://homeware.example"
	closed    = "https://members-only.example"
	directory = "https://makers.example"
	orderAPI  = "https://api.hearth.example/orders"
)

type product struct {
	name   string
	price  float64
	litres float64
	about  string // only on the product's own page
}

var (
	kettles = []product{
		{"Alder Steel Kettle", 24.99, 1.7, "Brushed stainless steel, with a limescale filter."},
		{"Birch Glass Kettle", 34.50, 1.5, "A glass body with temperature control in five steps."},
		{"Cedar Travel Kettle", 17.00, 0.5, "Folds flat. Dual voltage."},
		{"Damson Gooseneck Kettle", 59.00, 0.9, "A slow, even pour, with temperature control to the degree."},
		{"Elm Stovetop Kettle", 21.75, 2.0, "Enamelled, with a whistle. No temperature control."},
		{"Fir Quiet Kettle", 44.00, 1.7, "Double walls keep it quiet and cool to the touch."},
		{"Gorse Compact Kettle", 27.99, 1.0, "Boils one cup in a minute, with temperature control."},
		{"Hazel Copper Kettle", 89.00, 1.8, "Hammered copper, lined with tin."},
	}
	// The shop as a refresh finds it: one price cut, one kettle gone and one new.
	laterKettles = slices.Concat(
		[]product{kettles[0], {kettles[1].name, 28.00, 1.5, kettles[1].about}, kettles[2], kettles[3]},
		kettles[5:], []product{{"Ivy Ceramic Kettle", 29.50, 1.2, "Glazed ceramic over a steel element."}},
	)
	rivalKettles = []product{
		kettles[0],
		{"Juniper Family Kettle", 31.00, 2.2, "Nine cups at a time."},
		{"Larch Basic Kettle", 12.50, 1.6, "White plastic, with a water gauge."},
		{"Maple Smart Kettle", 74.00, 1.5, "Timers and temperature control from a phone."},
	}
	teapots = []product{
		{"Nettle Glass Teapot", 18.00, 0.8, "With a steel infuser."},
		{"Oak Iron Teapot", 42.00, 1.1, "Cast iron, enamelled inside."},
		{"Poplar Stoneware Teapot", 26.00, 1.3, "Safe in the dishwasher."},
		{"Quince Porcelain Teapot", 35.00, 1.0, "Thin white porcelain."},
	}
)

// Recordings returns what test mode answers from: the sample sites, and the HAR files under dir if it is not empty.
func Recordings(dir string) (*replay.Library, error) {
	library := replay.NewLibrary()
	if dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--recordings: there is no directory %s", dir)
		}
		if err := library.Load(os.DirFS(dir)); err != nil {
			return nil, fmt.Errorf("--recordings: in %s, %w", dir, err)
		}
	}
	r := recorder{library}
	r.listSites()
	r.recordSites()
	return library, nil
}

type recorder struct{ *replay.Library }

// listSites lets searches find the sample lists, except those of things that the user's own
// recordings list: made-up rows must not turn up among theirs.
func (r recorder) listSites() {
	var taken []string
	for _, own := range r.Listings() {
		taken = append(taken, crawl.Keywords(own.Title)...)
	}
	for _, listing := range []replay.Listing{
		{Title: "kettles products", URL: shop + "/kettles"},
		{Title: "kettles", URL: rival + "/"},
		{Title: "kettles", URL: closed + "/kettles"},
		{Title: "teapots", URL: shop + "/teapots"},
		{Title: "companies makers manufacturers suppliers", URL: directory + "/companies"},
	} {
		if !slices.ContainsFunc(crawl.Keywords(listing.Title), func(word string) bool { return slices.Contains(taken, word) }) {
			r.List(listing)
		}
	}
}

func (r recorder) recordSites() {
	for _, version := range [][]product{kettles, laterKettles} {
		r.page(shop+"/kettles", "Kettles", cards(version[:4])+`<nav class="pager"><a rel="next" href="/kettles?page=2">Next</a></nav>`)
		r.page(shop+"/kettles?page=2", "Kettles", cards(version[4:]))
	}
	r.page(shop+"/teapots", "Teapots", cards(teapots))
	r.productPages(shop, slices.Concat(kettles, laterKettles[len(laterKettles)-1:], teapots))

	r.page(rival+"/", "Homeware", `<p>Good things for the kitchen. This month, see <a href="/kitchen/kettles">our kettles</a>.</p>`)
	r.page(rival+"/kitchen/kettles", "Kettles", cards(rivalKettles))
	r.productPages(rival, rivalKettles)

	r.reply(closed+"/robots.txt", http.StatusOK, "text/plain", "User-agent: *\nDisallow: /\n")
	r.page(directory+"/companies", "Companies", makersTable())
	r.makersSites()

	r.reply(orderAPI+"?order_id=ORD-1001", http.StatusOK, "application/json", `{"order_id":"ORD-1001","status":"shipped","item":"Alder Steel Kettle","arrives_in_days":2}`)
	r.reply(orderAPI+"?order_id=ORD-1002", http.StatusOK, "application/json", `{"order_id":"ORD-1002","status":"delivered","item":"Oak Iron Teapot"}`)
	r.reply(orderAPI+"?order_id=ORD-9999", http.StatusNotFound, "application/json", `{"error":"no such order"}`)
}

func (r recorder) reply(address string, status int, contentType, body string) {
	u, _ := url.Parse(address) // each is a constant of this file
	r.Record(replay.Exchange{URL: u, Status: status, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)})
}

func (r recorder) page(address, title, content string) {
	r.reply(address, http.StatusOK, "text/html; charset=utf-8",
		fmt.Sprintf(`<!doctype html><html lang="en"><title>%[1]s</title><main><h1>%[1]s</h1>%s</main></html>`, title, content))
}

func (r recorder) productPages(site string, products []product) {
	for _, p := range products {
		// The details follow from the product, so that each has its own.
		details := fmt.Sprintf("<dl><dt>SKU</dt><dd>%.3s-%03.0f</dd><dt>Weight</dt><dd>%.1f kg</dd></dl>", strings.ToUpper(p.name), 100*p.litres, 0.3+p.litres/2)
		r.page(site+p.path(), p.name, "<p>"+p.about+"</p>"+details)
	}
}

func (p product) path() string { return "/p/" + strings.ToLower(strings.ReplaceAll(p.name, " ", "-")) }

func cards(products []product) string {
	var list strings.Builder
	for _, p := range products {
		fmt.Fprintf(&list, `<li class="product"><h2><a href="%s">%s</a></h2><span class="price">$%.2f</span> <span class="capacity">%.1f L</span></li>`,
			p.path(), p.name, p.price, p.litres)
	}
	return `<ul class="products">` + list.String() + `</ul>`
}

type company struct {
	name, domain, industry, country string
	employees, founded              int
}

// makers are in the directory. The first few are also sample records, so that proposing the
// directory's rows shows both new companies and known ones.
var makers = []company{
	{"Brackenhall Ceramics", "brackenhall.example", "Ceramics", "United Kingdom", 48, 1921},
	{"Copperline Works", "copperline.example", "Metalwork", "United States", 120, 1987},
	{"Dunmore Glass", "dunmore.example", "Glassware", "Ireland", 35, 1964},
	{"Eisental Küchen", "eisental.example", "Appliances", "Germany", 410, 1952},
	{"Fjordlys Design", "fjordlys.example", "Design", "Norway", 12, 2016},
	{"Granthem Enamel", "granthem.example", "Metalwork", "United Kingdom", 67, 1899},
	{"Hinoki Tableware", "hinoki.example", "Ceramics", "Japan", 85, 1973},
	{"Isarwerk Elektro", "isarwerk.example", "Appliances", "Germany", 230, 2001},
}

func makersTable() string {
	var rows strings.Builder
	for _, c := range makers {
		fmt.Fprintf(&rows, `<tr><td><a href="https://%s/">%s</a></td><td>%s</td><td>%s</td><td>%d</td></tr>`, c.domain, c.name, c.industry, c.country, c.employees)
	}
	return `<table><thead><tr><th>Company</th><th>Industry</th><th>Country</th><th>Employees</th></tr></thead><tbody>` + rows.String() + `</tbody></table>`
}

// makersSites gives each company a home page, an about page with its founding year, and a contact page.
func (r recorder) makersSites() {
	for i, c := range makers {
		site := "https://" + c.domain
		r.page(site+"/", c.name, fmt.Sprintf(`<p>%s from %s.</p><nav><a href="/about">About</a> <a href="/contact">Contact</a></nav>`, c.industry, c.country))
		r.page(site+"/about", "About us", fmt.Sprintf(`<p>%s was founded in %d. Today we have %d employees.</p>`, c.name, c.founded, c.employees))
		r.page(site+"/contact", "Contact", fmt.Sprintf(`<p>Write to <a href="mailto:hello@%[1]s">hello@%[1]s</a>.</p><p>Phone: +1 202 555 01%02[2]d</p>`, c.domain, i))
	}
}
