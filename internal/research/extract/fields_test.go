package extract_test

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"errand/internal/research/extract"
)

func item(inner string) string {
	return `<div class="item"><h3><a href="/p/{i}">{thing}</a></h3>` + inner + `</div>`
}

func TestFieldValues(t *testing.T) {
	for name, test := range map[string]struct {
		html   string
		fields fields
		raw    map[string]string
	}{
		"price":                      {`<p>From £1,2{d}.50</p>`, fields{"price": 1213.5, "currency": "GBP"}, map[string]string{"price": "From £1,213.50"}},
		"small cents":                {`<p><span>$</span><span>{d}</span><sup>99</sup></p>`, fields{"price": 13.99, "currency": "USD"}, map[string]string{"price": "$13.99"}},
		"no currency":                {`<p class="price">{d}.25</p>`, fields{"price": 13.25}, nil},
		"former price":               {`<del>${d}</del> <ins>${i}</ins>`, fields{"price": 1.0, "original_price": 13.0, "currency": "USD"}, map[string]string{"price": "$1", "original_price": "$13"}},
		"instalment":                 {`<p>From <b class="x">${i}</b><span class="y">/mo</span></p><p class="z">$1{d}</p>`, fields{"price": 113.0, "instalment": 1.0, "currency": "USD", "text": "/mo"}, map[string]string{"price": "$113", "instalment": "$1"}},
		"the same state":             {`<p>In stock</p><button>Add to basket</button>`, fields{"availability": "In stock"}, nil},
		"year beside a date":         {`<b class="date">2024</b><p>{d} March 2024</p>`, fields{"date": "2024-03-13"}, map[string]string{"date": "13 March 2024"}},
		"ambiguous date":             {`<p>0{i}/11/2024</p>`, fields{"date": "01/11/2024"}, nil},
		"day first":                  {`<p>{d}/11/2024</p>`, fields{"date": "2024-11-13"}, map[string]string{"date": "13/11/2024"}},
		"machine date":               {`<time datetime="2024-03-{d}">{i} days ago</time>`, fields{"date": "2024-03-13"}, map[string]string{"date": "1 days ago"}},
		"count":                      {`<p>({d} reviews)</p>`, fields{"reviews": 13.0}, map[string]string{"reviews": "(13 reviews)"}},
		"time of day":                {`<p>{i}:30 p.m.</p>`, fields{"time": "1:30 p.m."}, nil},
		"count and unit":             {`<p><span class="n">{d}</span><span class="u">Seats</span></p>`, fields{"seats": 13.0}, nil},
		"stars":                      {`<span role="img" aria-label="Rated 4.{i} out of 5"></span>`, fields{"rating": 4.1}, map[string]string{"rating": "Rated 4.1 out of 5"}},
		"drawn stars":                {`<p>★★★★☆</p><p class="sku">A{d}</p>`, fields{"rating": 4.0, "sku": "A13"}, map[string]string{"rating": "★★★★☆"}},
		"code":                       {`<p class="sku">100{d}</p>`, fields{"sku": "10013"}, nil},
		"lazy picture":               {`<img src="data:image/gif;base64,R0lG" data-src="i/{i}.jpg">`, fields{"image": "https://example.test/list/i/1.jpg"}, nil},
		"background":                 {`<div style="background-image:url('/i/{i}.jpg')"></div>`, fields{"image": "https://example.test/i/1.jpg"}, nil},
		"labels":                     {`<dl><dt>Made in</dt><dd>{town}</dd></dl><p><b>Maker:</b> {firm}</p>`, fields{"made_in": "Leeds", "maker": "Alder & Finch"}, nil},
		"microdata":                  {`<span itemprop="countryOfOrigin">{town}</span>`, fields{"country_of_origin": "Leeds"}, nil},
		"template's talk":            {`<span>by</span><a href="/u/{i}">{firm}</a><a href="/p/{i}#more">Read more</a><script>{i}</script>`, fields{"author": "Alder & Finch"}, nil},
		"former price by its saving": {`<p class="a">$1{d}</p><p class="b">$2{d}</p><p class="c">You save $100</p>`, fields{"price": 113.0, "original_price": 213.0, "saving": 100.0, "currency": "USD"}, map[string]string{"price": "$113", "original_price": "$213", "saving": "You save $100"}},
		"former price by its label":  {`<p class="a">${i}</p><p class="b"><i>Retail</i><u>${d}</u></p>`, fields{"price": 1.0, "original_price": 13.0, "currency": "USD"}, map[string]string{"price": "$1", "original_price": "$13"}},
		"no reduction":               {`<del>${d}.00</del> <ins>${d}</ins>`, fields{"price": 13.0, "currency": "USD"}, map[string]string{"price": "$13"}},
		"range":                      {`<p class="a">${i}</p><i>to</i><p class="b">${d}</p>`, fields{"price": 1.0, "max_price": 13.0, "currency": "USD"}, map[string]string{"price": "$1", "max_price": "$13"}},
		"other offers":               {`<p class="a">${d}</p><p class="b">Used from ${i}</p>`, fields{"price": 13.0, "from_price": 1.0, "currency": "USD"}, map[string]string{"price": "$13", "from_price": "Used from $1"}},
		"discount":                   {`<p class="corner">-{d}%</p>`, fields{"discount": 13.0}, map[string]string{"discount": "-13%"}},
		"age":                        {`<p>{d}d ago</p>`, fields{"date": "13d ago"}, nil},
		"end date":                   {`<p class="a">1 March 2024</p><p class="end">{d} March 2024</p>`, fields{"date": "2024-03-01", "end_date": "2024-03-13"}, map[string]string{"date": "1 March 2024", "end_date": "13 March 2024"}},
		"calendar leaf":              {`<p class="a">{d}</p><p class="b">MAR</p><p>{d} March 2024</p>`, fields{"date": "2024-03-13"}, map[string]string{"date": "13 March 2024"}},
		"town and state":             {`<p class="grey-color">{town}, OH</p>`, fields{"location": "Leeds, OH"}, nil},
		"firm":                       {`<p class="clearfix">{town} Tools Ltd</p>`, fields{"company": "Leeds Tools Ltd"}, nil},
		"byline":                     {`<p>By {firm}</p>`, fields{"author": "Alder & Finch"}, map[string]string{"author": "By Alder & Finch"}},
		"rating and its count":       {`<p class="a">4.{i} out of 5</p><p class="b">({d})</p>`, fields{"rating": 4.1, "reviews": 13.0}, map[string]string{"rating": "4.1 out of 5", "reviews": "(13)"}},
		"rating before its scale":    {`<span class="stars">3.{i}<span class="sr-only"> of 5 stars</span></span>`, fields{"rating": 3.1}, nil},
		"rating called a review":     {`<p class="review-average">4.{i}</p>`, fields{"rating": 4.1}, nil},
		"commands":                   {`<a href="/s/{i}">Zapisz</a><p>Put {thing} on my list</p>`, fields{}, nil},
		"phone":                      {`<a href="tel:+44%20113%20496%2000{d}"></a>`, fields{"phone": "+441134960013"}, nil},
		"count said twice":           {`<p class="a">{d}</p><p class="b">{d} comments</p>`, fields{"comments": 13.0}, map[string]string{"comments": "13 comments"}},
		"paragraphs":                 {`<div><p>{text}</p><p>{text}</p></div>`, fields{"description": "Leeds report. " + passage + " Leeds report. " + passage}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			rows := read(t, site(each(5, item(test.html))), extract.Options{Entity: "product"}).Rows
			if equal(t, "titles", titles(rows), things[:5]); t.Failed() {
				return
			}
			equal(t, "fields", rows[0].Fields, test.fields)
			equal(t, "raw", rows[0].Raw, test.raw)
		})
	}
}

func TestOptionalLabelsDoNotShiftValues(t *testing.T) {
	rows := read(t, span(0, 3, item(`<p>Maker: {firm}</p><p>Town: {town}</p>`))+span(3, 5, item(`<p>Town: {town}</p>`)), extract.Options{}).Rows
	equal(t, "fields", rows[3].Fields, fields{"town": "Tartu"})
}

func TestPriceToPayOnALaterPage(t *testing.T) {
	plain := item(`<p class="cost"><span class="price">${d}</span></p>`)
	recipe := read(t, each(5, plain), extract.Options{}).Recipe
	for _, sale := range []string{
		`<p class="cost"><span class="price price-old">$30</span><span class="price price-new">$20</span></p>`,
		`<p class="cost"><span class="price"><del>$30</del> <ins>$20</ins></span></p>`,
		`<p class="cost"><s>$30</s><span class="saving">$10</span><b>$20</b></p>`,
	} {
		res := read(t, span(0, 1, item(sale))+span(1, 5, plain), extract.Options{Recipe: recipe})
		equal(t, sale, res.Rows[0].Fields, fields{"price": 20.0, "original_price": 30.0, "currency": "USD"})
	}
}

func TestSaleMarkedOnlyByStyle(t *testing.T) {
	sale := item(`<p><span class="k1">$20</span><span>$30</span></p><p class="k2">Save 33%</p>`)
	rows := read(t, span(0, 2, sale)+span(2, 6, item(`<p><span>${d}</span></p>`)), extract.Options{}).Rows
	equal(t, "prices", []any{rows[0].Fields["price"], rows[0].Fields["original_price"], rows[2].Fields["price"]}, []any{20.0, 30.0, 15.0})
}

func TestTitleCutShort(t *testing.T) {
	row := read(t, each(4, `<div><h3><a href="/p/{i}" title="{thing} with a lid">{thing} w…</a></h3><p>${i}</p></div>`), extract.Options{}).Rows[0]
	equal(t, "title", row.Title, things[0]+" with a lid")
	equal(t, "raw", row.Raw["title"], things[0]+" w…")
}

func TestLinksResolve(t *testing.T) {
	for head, want := range map[string]string{
		``:                                   "https://example.test/list/p/1",
		`<base href="/shop/">`:               "https://example.test/shop/p/1",
		`<base href="https://cdn.test/a/b">`: "https://cdn.test/a/p/1",
		`<base href="javascript:void(0)//">`: "https://example.test/list/p/1",
		`<base href="/` + strings.Repeat("a/", 2000) + `">`: "https://example.test/list/p/1",
		`<base target="_top"><base href="/">`:               "https://example.test/p/1",
	} {
		row := read(t, head+each(4, `<div><h3><a href=" p/{i} ">{thing}</a></h3><p>${i}</p></div>`), extract.Options{}).Rows[0]
		equal(t, head, row.URL, want)
		equal(t, "source", row.Source.URL, "https://example.test/list/")
	}
	row := read(t, each(4, `<div><h3><a href="javascript:open({i})">{thing}</a></h3><p>${i}</p></div>`), extract.Options{}).Rows[0]
	equal(t, "script link", row.URL, "")
	row = read(t, each(4, `<div><h3><a href="/a%20b/{i}00%">{thing}</a></h3><p>${i}</p></div>`), extract.Options{}).Rows[0]
	equal(t, "stray percent sign", row.URL, "https://example.test/a%20b/100%25")
}

func TestLossesKeepTheirSign(t *testing.T) {
	rows := read(t, `<html lang="en"><table><tr><th>Company<th>Profit<th>Change<th>Margin`+
		each(4, `<tr><td>{firm}<td>-$1,20{i}.00<td>($4{i}.00)<td>(1,20{i}.50)`), extract.Options{}).Rows
	equal(t, "fields", rows[0].Fields, fields{"profit": -1201.0, "change": -41.0, "margin": -1201.5, "currency": "USD"})
}

func TestIdentityOfLinks(t *testing.T) {
	id := func(href string) string {
		return read(t, each(4, `<div><h3><a href="`+href+`">{thing}</a></h3><p>${i}</p></div>`), extract.Options{}).Rows[0].ID
	}
	equal(t, "on another visit", id("/p?id={i}&v=k3j9x0a1"), id("/p?id={i}&v=77qpz2mm"))
	if id("/talk?session_id=1{i}") == id("/talk?session_id=2{i}") {
		t.Error("two sessions of a conference share an id")
	}
}

func TestUnreadableFileIsNamed(t *testing.T) {
	equal(t, "reason", read(t, "%PDF-1.7\n", extract.Options{}).Reason, "errand finds no rows in a PDF; read_page gives its text")
}

func TestEncodings(t *testing.T) {
	list := each(4, `<div><h3><a href="/p/{i}">Чайник номер {i}</a></h3><p>{d} руб.</p></div>`)
	legacy, err := charmap.Windows1251.NewEncoder().String(list)
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct{ contentType, body string }{
		"header":     {"text/html; charset=windows-1251", legacy},
		"meta":       {"text/html", `<meta charset="windows-1251">` + legacy},
		"undeclared": {"", "<!--" + each(400, "pad") + "-->" + list},
	} {
		p := page(test.body)
		p.Header = http.Header{"Content-Type": {test.contentType}}
		res, err := extract.Read(t.Context(), p, extract.Options{})
		if err != nil || len(res.Rows) != 4 || res.Rows[0].Title != "Чайник номер 1" {
			t.Errorf("%s: titles %q, error %v", name, titles(res.Rows), err)
		}
	}
}

func TestValuesUnderOneHeader(t *testing.T) {
	rows := read(t, `<table><tr><th>Topic<th>Activity`+each(5, `<tr><td><a href="/t/{i}">{news}</a><td>{d} replies<br>{d}0 views`), extract.Options{}).Rows
	equal(t, "fields", rows[0].Fields, fields{"replies": 13.0, "views": 130.0})
}

func TestSummaryForScreenReadersIsNoTitle(t *testing.T) {
	rows := read(t, each(5, `<div class="c"><a href="/p/{i}">{thing}. Made in {town}. Now ${d}.00</a><p class="n">{thing}</p><p class="p">${d}.00</p></div>`), extract.Options{}).Rows
	equal(t, "titles", titles(rows), things[:5])
}

func TestRareValueOfALongListGetsAField(t *testing.T) {
	plain := item(`<b>${i}</b>`)
	rows := read(t, span(0, 715, plain)+span(715, 716, item(`<b>${i}</b><i class="badge">Last one</i>`))+span(716, 1000, plain), extract.Options{}).Rows
	if equal(t, "rows", len(rows), 1000); !t.Failed() {
		equal(t, "fields", rows[715].Fields, fields{"price": 716.0, "currency": "USD", "badge": "Last one"})
	}
}

func TestANoticeInPlaceOfAButtonIsKept(t *testing.T) {
	const button = `<button>Add to cart</button>`
	recipe := read(t, site(each(8, card)), extract.Options{Entity: "product"}).Recipe
	for _, notice := range []string{`<button disabled>Out of stock</button>`, `<span class="oos">Out of stock</span>`} {
		shelf := site(each(7, card) + span(7, 8, strings.Replace(card, button, notice, 1)))
		for _, known := range []*extract.Recipe{nil, recipe} {
			rows := read(t, shelf, extract.Options{Entity: "product", Recipe: known}).Rows
			equal(t, notice, []any{rows[0].Fields["availability"], rows[7].Fields["availability"]}, []any{nil, "Out of stock"})
		}
	}
	template := site(each(8, strings.Replace(card, button, `<button><i>Add to cart</i><i class="if-gone">Sold out</i></button>`, 1)))
	equal(t, "a notice that every record has", read(t, template, extract.Options{Entity: "product"}).Rows[0].Fields, firstCard)
}
