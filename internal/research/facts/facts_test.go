package facts_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/research/extract/dom"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

func readAt(t testing.TB, address, markup string) *facts.Page {
	t.Helper()
	u, _ := url.Parse(address)
	doc, err := dom.Parse([]byte(markup), "text/html; charset=utf-8", u)
	if err != nil {
		t.Skip(err)
	}
	return facts.Read(doc)
}

func page(t testing.TB, title, body string) *facts.Page {
	t.Helper()
	return readAt(t, "https://site.test/things/12345", fmt.Sprintf(`<html lang="en"><title>%[1]s | Site</title><nav><a href="/">Site</a></nav><main><h1>%[1]s</h1>%s</main>`, title, body))
}

func column(text string) query.Column {
	name, kind, _ := strings.Cut(text, ":")
	return query.Column{Name: name, Type: kind}
}

type values = map[string]any

func wantValues(t *testing.T, p *facts.Page, subject facts.Subject, want values) {
	t.Helper()
	got := values{}
	for name := range want {
		found, _ := p.Find(column(name), subject, nil)
		got[name] = found.Value
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func cards(inside string) (list string) {
	for n := range 3 {
		list += fmt.Sprintf(`<li><a href="/p/%d"><img src="a.png">Another thing %[1]d</a>%s</li>`, n, inside)
	}
	return "<ul>" + list + "</ul>"
}

func TestValuesAreFoundHoweverTheyAreLabelled(t *testing.T) {
	for _, c := range []struct {
		name, body string
		want       values
	}{
		{"terms", `<dl><dt>Employees</dt><dd>1,200</dd><dt>Founded</dt><dd>May 1999</dd><dt>Revenue</dt><dd></dd><dt>Owner</dt><dd>n/a</dd></dl>`,
			values{"staff": 1200.0, "founding_year": 1999.0, "revenue": nil, "owner": nil, "founder": nil}},
		{"one line", `<p>Height: 6-7 Weight: 200 lbs | College: Duke</p>`, values{"height": "6-7", "weight": "200 lbs", "weight:number": 200.0, "college": "Duke"}},
		{"bold and abbreviated", `<p><b>Ht</b> 6-7 <b>Wt</b> 200 <b>Pub. Date</b> March 5, 2020</p>`, values{"height": "6-7", "weight": 200.0, "publication_date": "2020-03-05"}},
		{"two cells", `<table><tr><td>Standard engine</td><td>3.0L V6</td></tr><tr><td>Engine warranty</td><td>5 years</td></tr><tr><th>Colour</th><td></td></tr><tr><th>Doors</th><td>4</td></tr></table>`,
			values{"engine": "3.0L V6", "colour": nil, "doors": 4.0}},
		{"header row", `<table><tr><th>Team</th><th>Position</th></tr><tr><td>Lakers</td><td>Guard</td></tr></table>`, values{"team": "Lakers", "position": "Guard"}},
		{"a table of several", `<table><tr><th>Season</th><th>Team</th></tr><tr><td>2001</td><td>Bulls</td></tr><tr><td>2002</td><td>Nets</td></tr></table>`, values{"team": nil}},
		{"tiles", `<div><div><b>82</b><div>Employees</div></div><div><b>14</b><div>Offices</div></div></div>`, values{"employees": 82.0, "offices": 14.0}},
		{"heading and list", `<h3>Genres</h3><ul><li>Crime</li><li>Drama</li></ul><h3>Directed by</h3><p>Ann Lee</p>`, values{"genre": "Crime, Drama", "director": "Ann Lee"}},
		{"tabs", `<ul><li>Engine</li><li>Safety</li><li>Photos</li></ul>`, values{"engine": nil}},
		{"classes and links", `<span class="job-location">Oslo</span> <a href="/teams/7">Night Owls</a> <span class="byline">by <a href="/a">Ann Lee</a></span>`,
			values{"location": "Oslo", "team": "Night Owls", "author": "Ann Lee"}},
		{"shapes", `<ul><li>6' 6", 205 lbs</li><li>PG-13</li><li>In stock, and ships within two days</li><li>Dayton, OH</li></ul><p>ISBN: 0312577222 / 978-0-312-57722-3</p><p>Rating: 8.1</p>`,
			values{"height": `6' 6"`, "weight": "205 lbs", "mpaa_rating": "PG-13", "availability": "In stock", "location": "Dayton, OH", "isbn_13": "978-0-312-57722-3"}},
		{"a range is no number", `<p>Company size: 51-200 employees</p>`, values{"employees": "51-200 employees", "company": nil}},
		{"contacts", `<p>12 Mill Road<br>Dayton, OH 45402</p><p>Fax (937) 555-0199</p><p>(937) 555-0100</p><a href="mailto:a%40b.test?subject=Hi"><img src="m.png"></a> <a href="https://alder.test/">Visit website</a>`,
			values{"address": "12 Mill Road, Dayton, OH 45402", "city": "Dayton", "phone": "9375550100", "email": "a@b.test", "website": "https://alder.test/", "sales email": nil}},
		{"a form", `<form><label>Address</label><input><label>City</label><input><label>State</label><input></form>`, values{"address": nil, "city": nil}},
		{"sentences", `<p>Alder was founded in Oslo in 1999. We have about 1,200 full-time employees.</p>`, values{"founded": 1999.0, "employees": 1200.0}},
		{"others' figures", `<p>Our customer Birch, founded in 1950, has 900 employees.</p><p>Alder is made for teams with 500+ employees.</p><p>10,000 employees onboarded</p><p>We found 8 employee tools in 2020.</p>`,
			values{"founded": nil, "employees": nil}},
		{"a plan and another's founding", `<p>We aim to have 500 employees.</p><p>Last year we hired 40 employees.</p><p>Our CEO Ann Lee founded Birch Ltd in 2001.</p>`,
			values{"founded": nil, "employees": nil}},
		{"since when it is listed", `<dl><dt>Member since<dd>2023</dl><p>Seller since 2021</p>`, values{"founded": nil, "member since": 2023.0}},
		{"since when it trades", `<p>Trading since 1999</p>`, values{"founded": 1999.0}},
		{"its own founding", `<p>Ann Lee founded Alder in 2001.</p><p>We have grown to nearly 90 employees.</p>`, values{"founded": 2001.0, "employees": 90.0}},
		{"others' contacts", `<dl><dt>Fax<dd>(937) 555-0199</dl><p>Site by <a href="mailto:hi@studio.test">Studio</a></p>`, values{"phone": nil, "email": nil}},
		{"a value that has the label's word", `<p>In stock</p><p>Made by hand in small batches.</p><table><tr><td>a</table>`, values{"availability": "In stock", "in stock": "In stock"}},
		{"a count after a score", `<h2>Reviews</h2><p>Rated 4.1 out of 5 from 17 reviews</p>`, values{"reviews:number": 17.0, "review count": 17.0}},
		{"hidden text", `<p>Stock: <span hidden>Sold out</span> <span>Ready</span></p>`, values{"stock": "Ready"}},
		{"codes", `<p>Référence : QB737</p><p>Nr ident.: 12345</p>`, values{"sku": "12345", "postcode": nil}},
		{"two in one", `<p>Ht/Wt: 6-6 / 205</p><p>Type of school: Private</p><p>Site: <a href="https://count.test/?to=7">www.alder.test</a></p><a href="/team/phi">Philadelphia 76ers</a>`,
			values{"height": "6-6", "weight": 205.0, "type": "Private", "website": "https://www.alder.test", "team": "Philadelphia 76ers"}},
		{"another's label", `<p>Seller rating: 4.9</p><p>Rating: 1 2 3 8.1/10</p><p>Parent company: Oak</p><p>Dress code: Smart casual</p><a href="/cars?make=Audi&page=2">Next Page</a>`,
			values{"rating": 8.1, "company": nil, "dress_code": "Smart casual", "make": nil}},
		{"figures with their labels", `<p>3 Beds 2 Baths 1,850 Sq Ft</p><p>Serves 8 · 310 calories per serving</p><p>Built in 1964</p><p>Starts March 5, 2027</p>`,
			values{"bedrooms": 3.0, "bathrooms": 2.0, "square feet": 1850.0, "servings": 8.0, "calories": 310.0, "year built": 1964.0, "start date": "2027-03-05"}},
		{"other spellings", `<p>Run time: 95 min</p><p>Organiser: Oak</p><p>Prep: 5 min</p><p>Designed by Ann Lee</p>`,
			values{"runtime": "95 min", "organizer": "Oak", "prep time": "5 min", "designer": "Ann Lee"}},
		{"longer and shorter labels", `<dl><dt>Preparation time<dd>5 min<dt>Dept.<dd>Physics<dt>Total baths<dd>2<dt>Running time<dd>95 min<dt>City/State<dd>Dayton</dl><p>2.4L I4 engine</p>`,
			values{"prep time": "5 min", "department": "Physics", "bathrooms": 2.0, "runtime": "95 min", "location": "Dayton", "engine": nil}},
		{"a value that ends like a label", `<p>Department of Physics</p><p>Open on Mondays</p>`, values{"department": nil}},
		{"a scrambled link", `<a href="/cdn-cgi/l/email-protection#2a42436a4b464e4f58045e4f595e">Write</a>`, values{"email": "hi@alder.test"}},
		{"a scrambled text", `<p>Email: <span data-cfemail="2a42436a4b464e4f58045e4f595e">[email protected]</span></p>`, values{"email": "hi@alder.test"}},
		{"a listing of code", `<pre><code>version: 2</code></pre><p>Set the <code>license</code> field of the file.</p>`, values{"version": nil, "license": nil}},
		{"no abbreviations", `<p>Re: Which pot?</p><p>Cons: Heavy</p><p>Also read: Ten pots</p>`, values{"replies": nil, "comments": nil, "reading time": nil}},
		{"prompts and prose", `<div><b>Size</b> <i>Choose your size</i></div><p class="color">Find the one that is right for you and your home</p>`, values{"size": nil, "color": nil}},
		{"classes for style", strings.Repeat(`<div><span class="text-color">Sale</span></div>`, 3), values{"color": nil}},
		{"scores and counts", `<p>Ratings: 44,754</p><p>Review count: 4.6</p><p class="seller-rating">4.9</p>`, values{"rating": nil, "review count": nil}},
		{"a figure keeps its unit", `<p>24 month warranty</p><p>Save 2 hours every day.</p>`, values{"warranty": "24 month warranty", "hours": nil}},
		{"a quotation", `<blockquote>Employees: 900</blockquote><p>www.alder.test</p>`, values{"employees": nil, "website": "https://www.alder.test"}},
		{"lists, ranges and named values in data", `<script type="application/ld+json">{"@type": "Product", "name": "Alder", "color": ["Red", "Blue"],
			"width": {"minValue": 3, "maxValue": 5}, "additionalProperty": [{"name": "Finish", "value": "Matt"}]}</script>`, values{"color": "Red, Blue", "width": "3-5", "finish": "Matt"}},
		{"a town after a name", `<h2>Birch Health - Albany, NY</h2><p>Makes 8 servings</p>`, values{"location": "Albany, NY", "servings": "Makes 8 servings"}},
		{"plain headers", `<table><tr><td>Director<td>Genres<tr><td><a href="/a">Ann Lee</a><td>Drama</table><table><tr><td>Pos<td>Ht<td>Team<tr><td>G<td>6-7<td>Nets</table>`,
			values{"director": "Ann Lee", "genre": "Drama", "team": "Nets"}},
		{"a byline", `<p class="author">By Ann Lee March 5, 2020 | 3 comments</p>`, values{"author": "Ann Lee"}},
		{"a linked byline", `<p>By <a href="/a">Ann Lee</a> <a href="/b">View Edition</a></p>`, values{"author": "Ann Lee"}},
		{"another's byline", `<p>Published by Oak Press</p><p>Photo by Bo Chan</p>`, values{"author": nil, "publisher": "Oak Press"}},
		{"an address within a line", `<p>Alder Ltd, 12 Mill Road, Dayton, OH 45402 | Open daily</p>`, values{"address": "12 Mill Road, Dayton, OH 45402", "city": "Dayton"}},
		{"a form's fields", `<p>Address:</p><div class="address"><label>Street, line 1</label><input><label>Line 2</label><input></div>`, values{"address": nil}},
		{"data that points to other data", `<script type="application/ld+json">{"@graph": [{"@type": "Person", "@id": "#a", "name": "Ann Lee"},
			{"@type": "Recipe", "name": "Alder", "author": {"@id": "#a"}, "nutrition": {"calories": "310 kcal"}}]}</script>`, values{"author": "Ann Lee", "calories": "310 kcal"}},
		{"yes and no", `<p>Wireless: Yes</p><p>Deadline: 5 March 2031</p>`, values{"wireless:bool": true, "deadline:date": "2031-03-05", "wireless:number": nil}},
	} {
		t.Run(c.name, func(t *testing.T) { wantValues(t, page(t, "Alder", c.body), facts.Subject{Entity: "thing"}, c.want) })
	}
}

func TestThePriceIsTheOneToPay(t *testing.T) {
	const declared = `<script type="application/ld+json">{"@type": "Product", "name": "Pan", "offers": {"price": "%s", "priceCurrency": "EUR"}}</script>`
	for body, want := range map[string]any{
		`<p><del>$30.00</del> $24.00</p>`:                                                    24.0,
		`<p>List price: $30.00</p><p>You save: $6.00</p><p>Price: $24.00</p>`:                24.0,
		`<p>€19.96 / kg</p><p>€4.99</p>`:                                                     4.99,
		`<p class="price">$16<sup>90</sup></p>`:                                              16.9,
		`<p class="price">$799<sup>2</sup></p>`:                                              799.0,
		`<p><span>$145</span> <span>$116</span> <span>20% off</span></p>`:                    116.0,
		`<p>Free shipping on orders over $25</p><p>Out of stock</p>` + cards("<b>$5</b>"):    nil,
		`<h2>You may also like</h2><p>Lid <b>$5.00</b></p>`:                                  nil,
		fmt.Sprintf(declared, "1.250"):                                                       1.25,
		fmt.Sprintf(declared, "30") + `<p class="old-price">€30</p><p class="price">€15</p>`: 15.0,
	} {
		if got, _ := page(t, "Pan", body).Find(column("price"), facts.Subject{}, nil); got.Value != want {
			t.Errorf("%s: got %v, want %v", body, got.Value, want)
		}
	}
	wantValues(t, page(t, "Pan", `<p>List price: $30.00</p><p>Price: $24.00</p>`), facts.Subject{}, values{"list price": 30.0})
}

func TestTheFooterSpeaksOnlyForTheSitesOwner(t *testing.T) {
	p := readAt(t, "https://alder.test/", `<title>Home - Alder</title><h1>We make chairs</h1><script type="application/ld+json">{"@type": "Organization", "name": "Alder AS", "foundingDate": "1999-05"}</script>
		<section class="testimonials"><p>Employees: 900</p></section><footer><a href="/about-us">Who we are</a> <a href="/kontakt">Kontakt</a> Phone: +47 22 55 01 00</footer>`)
	wantValues(t, p, facts.Subject{}, values{"phone": nil, "founded": nil})
	wantValues(t, p, facts.Subject{OwnsSite: true}, values{"phone": "+4722550100", "founded": 1999.0, "employees": nil})
	if got := p.DetailPages([]query.Column{column("email")}); !slices.Equal(got, []string{"https://alder.test/kontakt", "https://alder.test/about-us"}) {
		t.Errorf("detail pages: %v", got)
	}
	if p.SiteName() != "Alder AS" || !p.BelongsTo("Alder AS") || p.BelongsTo("Alder Oak Dining Chair") {
		t.Errorf("the site is taken for %q", p.SiteName())
	}
}

func TestAMailboxAtTheSitesDomainMustNameTheSubject(t *testing.T) {
	staffers := page(t, "Alder", `<p>Email: <a href="mailto:bo@site.test">bo@site.test</a></p>`)
	wantValues(t, staffers, facts.Subject{Entity: "company"}, values{"email": nil})
	wantValues(t, staffers, facts.Subject{Entity: "course"}, values{"email": "bo@site.test"})
	wantValues(t, page(t, "Ann Lee", `<a href="mailto:al7@site.test">Write</a>`), facts.Subject{Entity: "person"}, values{"email": "al7@site.test"})
	wantValues(t, page(t, "Ann Lee", `<a href="mailto:alee@site.test">Write</a>`), facts.Subject{Entity: "person"}, values{"email": "alee@site.test"})
}

func TestAPagesCreditsAreOnlyAnArticles(t *testing.T) {
	const credits = `<meta name="author" content="Ann Lee"><script type="application/ld+json">{"@type": "WebPage", "datePublished": "2020-03-05"}</script>`
	article, shown := facts.Subject{Entity: "article"}, page(t, "Tea", credits+"<p>Ann Lee</p>")
	wantValues(t, shown, article, values{"author": "Ann Lee", "date": "2020-03-05"})
	wantValues(t, shown, facts.Subject{Entity: "book"}, values{"author": nil, "publication date": nil})
	wantValues(t, page(t, "Tea", credits), article, values{"author": nil})
}

func TestASitesOwnPagesAreToldByTheirAddress(t *testing.T) {
	for address, want := range map[string]bool{"/": true, "/en/contact-us.html": true, "/company/7": false, "/birch/about": false, "/birch": false} {
		p := readAt(t, "https://alder.test"+address, `<title>Welcome | Alder</title><h1>Welcome</h1>`)
		if p.IsOwnSite("company") != want || p.IsOwnSite("restaurant") != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestALongNumberThatEndsTheAddressIsTheCode(t *testing.T) {
	for address, want := range (values{"/itm/335330783890": "335330783890", "/pan-2400": nil}) {
		wantValues(t, readAt(t, "https://shop.test"+address, "<h1>Pan</h1>"), facts.Subject{}, values{"sku": want})
	}
}

func TestThePagesTitleMayNameAParty(t *testing.T) {
	wantValues(t, readAt(t, "https://site.test/7", `<title>Salt Roads by Ann Lee - Site</title><h1>Salt Roads</h1>`), facts.Subject{}, values{"author": "Ann Lee", "company": nil})
	wantValues(t, readAt(t, "https://site.test/7", `<title>Nurse at Birch Health | Site</title><h1>Nurse</h1>`), facts.Subject{}, values{"author": nil, "company": "Birch Health"})
}

func TestAPersonsTitleIsAJob(t *testing.T) {
	p := page(t, "Ann Lee", `<p>Title: Head of sales</p>`)
	wantValues(t, p, facts.Subject{Entity: "person"}, values{"title": "Head of sales", "name": "Ann Lee"})
	wantValues(t, p, facts.Subject{Entity: "book"}, values{"title": "Ann Lee"})
}

func TestComparingPagesTellsFurnitureFromValues(t *testing.T) {
	var pages []*facts.Page
	for n, genre := range []string{"Crime", "Drama", "Crime"} {
		pages = append(pages, readAt(t, "https://site.test/f", fmt.Sprintf(`<title>Film %d - Big Site</title><h1>Big Site</h1><p>Call (202) 555-0100</p>
			<p><a href="/genre/1">Crime</a> <a href="/genre/2">Drama</a></p><h2>Film %[1]d</h2><div><b><a href="/genre/9">%s</a></b></div><p>Country: Norway</p><p>Released: %d/2/2020</p>`, n, genre, 11+n)))
	}
	for name, want := range (values{"phone": nil, "name": "Film 1", "genre": "Drama", "country": "Norway", "released:date": "2020-02-12"}) {
		if got, _ := pages[1].Find(column(name), facts.Subject{}, facts.Learn(pages, column(name), facts.Subject{})); got.Value != want {
			t.Errorf("%s: got %v, want %v", name, got.Value, want)
		}
	}
}

func TestTeachingFindsTheSamePlaceOnOtherPages(t *testing.T) {
	for _, c := range []struct{ layout, example, other string }{
		{`<p>Gewicht: %s</p>`, "2 kg", "7 kg"},
		{`<div><i>Made in %s, with care</i></div>`, "Oslo", "New York"},
		{`<ul><li>First</li><li>%s</li></ul>`, "Blue", "Dark red"},
		{`<script type="application/ld+json">{"@type": "Product", "name": "Pan", "material": "%s"}</script>`, "Copper", "Iron"},
	} {
		wanted := query.Column{Name: "x", Example: &query.Example{Value: strings.ToLower(c.example)}}
		other := page(t, "Pan", fmt.Sprintf(c.layout, c.other))
		recipe := facts.Teach(page(t, "Pan", fmt.Sprintf(c.layout, c.example)), []*facts.Page{other}, wanted)
		if got, _ := other.Find(wanted, facts.Subject{}, recipe); got.Value != c.other {
			t.Errorf("%s: got %v from %+v", c.layout, got.Value, recipe)
		}
		if got, ok := page(t, "Pan", "<p>Nothing</p>").Find(wanted, facts.Subject{}, recipe); ok {
			t.Errorf("%s: got %v from a page without it", c.layout, got.Value)
		}
	}
}

func TestFieldsAreTheSubjectsOwn(t *testing.T) {
	got := page(t, "Pan", `<p class="price">$24.00</p><p>Weight: 2 kg</p><p>Item no.: 0042</p>`+cards("<p>Colour: red</p>")).Fields()
	if diff := cmp.Diff(values{"price": 24.0, "currency": "USD", "weight": "2 kg", "item_no": "0042"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAProductKeepsItsPriceDuringASale(t *testing.T) {
	p := page(t, "Huila 500 g", `<div><span>Was £18.90</span> <span>£14.90</span></div><p>Origin: Peru</p><p>Roast: Dark</p><p>Grind: Fine</p>`)
	if got := p.Fields()["price"]; got != 14.9 || !p.IsAbout("coffee") || p.IsAbout("company") {
		t.Errorf("price %v, about coffee %v, about a company %v", got, p.IsAbout("coffee"), p.IsAbout("company"))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<h1>Pan</h1><p><b>Price:</b> $16<sup>90</sup> | Tel.: <a href="tel:+4722550100"></a></p><table><tr><th>SKU<th>Address<tr><td>12345<td>1 Mill Road<br>Dayton, OH 45402</table>`, "Price")
	f.Add(`<a href="mailto:a@b.test"></a><dl><dt>Ht:<dd>6' 6"</dl><div class="related"><h2>Other</h2></div>`+cards("$5"), "6")
	f.Fuzz(func(t *testing.T, markup, text string) {
		p := readAt(t, "https://site.test/", markup)
		p.Fields()
		p.IsAbout("company")
		p.DetailPages(nil)
		for _, name := range []string{text, "price", "sku", "phone", "email", "address", "city", "website", "blog url", "founded", "employees", "brand", "height", "name"} {
			c := query.Column{Name: name, Example: &query.Example{Value: text}}
			found, ok := p.Find(c, facts.Subject{OwnsSite: true}, facts.Learn([]*facts.Page{p, p}, c, facts.Subject{}))
			if ok && (found.Value == nil || found.Quote == "") {
				t.Errorf("%s: %+v has no value or no quote", name, found)
			}
			p.Find(c, facts.Subject{}, facts.Teach(p, []*facts.Page{p}, c))
		}
	})
}
