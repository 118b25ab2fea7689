package structured

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"
)

var base = &url.URL{Scheme: "https", Host: "shop.example", Path: "/list"}

// show renders a list as "kind path (count): the first record".
func show(lists []List) string {
	if len(lists) == 0 {
		return "none"
	}
	l := lists[0]
	r := l.Records[0]
	text := fmt.Sprintf("%s %s (%d): %s <%s>", l.Kind, l.Path, len(l.Records), r.Title, strings.TrimPrefix(r.URL, "https://shop.example"))
	for _, f := range r.Fields {
		text += fmt.Sprintf(" %s=%#v", f.Name, f.Value)
	}
	return text
}

func TestDocuments(t *testing.T) {
	for _, tc := range []struct{ contentType, body, want string }{
		{"", `[{"id":9007199254740993,"name":"Mug","url":"/mug","price":{"amount":"12.50","currency":"EUR"},"tags":["a","b"],"new":true}]`,
			`json * (1): Mug </mug> id="9007199254740993" price=12.5 currency="EUR" tags="a, b" new=true`},
		{"", `{"facets":[{"k":"a"},{"k":"b"},{"k":"c"}],"data":{"jobs":{"edges":[{"node":{"title":{"rendered":"R&amp;D"},"postedAt":"25/03/2024"}},{"node":{"title":{"rendered":"Cook"},"postedAt":"01/02/2024"}}]}}}`,
			`json data.jobs.edges.* (2): R&D <> posted_at="2024-03-25"`},
		{"", `{"aisles":[{"items":[{"name":"A","n":1},{"name":"B","n":2}]},{"items":[{"name":"C","n":3}]}]}`, `json aisles.*.items.* (3): A <> n=1`},
		{"", `{"17":{"name":"A","n":1},"18":{"name":"B","n":2}}`, `json * (2): A <> n=1`},
		{"", `{"oslo":{"name":"A","n":1},"bern":{"name":"B","n":2},"rome":{"name":"C","n":3}}`, `json * (3): A <> n=1`},
		{"", `{"columns":["Name","Zip"],"rows":[["A","02134"],["B","10115"]]}`, `json #rows (2): A <> zip="02134"`},
		{"text/csv", "First Name,Last Name,Title\nAda,Byron,CTO\n", `sheet * (1): Ada Byron <> first_name="Ada" last_name="Byron" other_title="CTO"`},
		{"", `[{"title":"Cook","company_name":"A"},{"title":"Cook","company_name":"B"}]`, `json * (2): Cook <> company_name="A"`},
		{"", "[" + strings.Repeat("[],", maxContainers) + "[]]", errTooMany().Error()},
		{"", "{\"name\":\"A\"}\n{\"name\":\"B\"}\n", `json * (2): A <>`},
		{"application/json", `{"errors":[{"title":"Bad key","status":401}]}`, "none"},
		{"application/json", "[{\"a\":1},\n{", "the JSON is invalid near line 2: unexpected EOF"},
		{"", `<?xml version="1.0"?><rss version="2.0"><channel><title>News</title><item><title>A</title><link>/a</link><pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate>` +
			`<description>&lt;p&gt;Hi &lt;b&gt;you&lt;/b&gt;&lt;/p&gt;</description></item></channel></rss>`,
			`feed item (1): A </a> date="2024-03-05T10:00:00Z" description="Hi you"`},
		{"text/csv", "Offers\n\nProduct;Unit Price;Since\nMug;1.234 €;01/02/2024\nCup;12,50 €;03/04/2024\n",
			`sheet * (2): Mug <> unit_price=1234 since="01/02/2024" currency="EUR"`},
		{"text/csv", "name,price,rate\nMug,1.299 €,1.299\n", `sheet * (1): Mug <> price="1.299 €" rate=1.299`},
		{"text/csv", "name,price,abroad\nMug,9 €,$10\n", `sheet * (1): Mug <> price=9 abroad=10 abroad_currency="USD" currency="EUR"`},
		{"", `[{"name":"A","` + strings.Repeat("k", 9999) + `":1}]`, "json * (1): A <> " + strings.Repeat("k", maxKey) + "=1"},
		{"text/csv", "name,fee,fee currency\nMug,$9,CAD\n", `sheet * (1): Mug <> fee=9 fee_currency="CAD"`},
		{"text/csv", "name,city\nAcme,Oslo\nBolt, Inc,Bern\nCog,Rome\n", `line 3 has 3 cells and the header has 2: put quotes around a value that holds ","`},
	} {
		lists, err := FromBody([]byte(tc.body), tc.contentType, base)
		got := show(lists)
		if err != nil {
			got = err.Error()
		}
		if got != tc.want {
			t.Errorf("%.200s:\n got %s\nwant %s", tc.body, got, tc.want)
		}
		for _, list := range lists {
			if again, _ := BodyAt([]byte(tc.body), tc.contentType, base, list.Path); !reflect.DeepEqual(again, list) {
				t.Errorf("replaying %s gave %v", list.Path, again)
			}
		}
	}
	if IsData([]byte("<p>a,b\n<p>c,d\n"), "text/csv", base) {
		t.Error("HTML was taken for data")
	}
}

func TestALinkBehindACellIsTheRowsAddress(t *testing.T) {
	book := excelize.NewFile()
	err := errors.Join(book.SetSheetCol("Sheet1", "A1", &[]string{"Name", "Mug"}), book.SetCellHyperLink("Sheet1", "A2", "https://shop.example/mug", "External"))
	file, written := book.WriteToBuffer()
	lists, read := FromBody(file.Bytes(), "", base)
	if err = errors.Join(err, written, read); err != nil || show(lists) != "sheet Sheet1 (1): Mug </mug>" {
		t.Errorf("got %s, %v", show(lists), err)
	}
}

func TestASheetSaysWhatItCouldNotSettle(t *testing.T) {
	for body, want := range map[string]string{
		"name,2024\nA,1\n":                    "",
		"Offers\nname,n\nA,1\nB,2\nTotal,3\n": "left out as titles, units or totals: line 1, 5",
		"name;since\nA;01/02/2024\n":          `since stays text because "01/02/2024" has no single reading`,
		"A,12.5\nB,7\n":                       "line 1 was read as the header, though it holds values: add a header if the file has none",
	} {
		if lists, err := FromBody([]byte(body), "text/csv", base); err != nil || lists[0].Note != want {
			t.Errorf("%q: got %+v, %v", body, lists, err)
		}
	}
}

func TestDataInPages(t *testing.T) {
	twice := func(text string) string {
		return text + strings.ReplaceAll(strings.ReplaceAll(text, "Mug", "Cup"), "mug", "cup")
	}
	const state = `{"shop":{"products":[{"name":"Mug","href":"/mug","stock":3},{"name":"Cup","href":"/cup","stock":0}]}}`
	quoted, _ := json.Marshal(state)
	chunk, _ := json.Marshal("7:" + state + "\n")
	for _, tc := range []struct{ body, want string }{
		{twice(`<script type="application/ld+json">{"@type":"Product","name":"Mug","url":"/mug","brand":{"@type":"Brand","name":"Ko"},
			"offers":{"price":"12.99","priceCurrency":"USD","availability":"https://schema.org/InStock",},}</script>`),
			`jsonld Product (2): Mug </mug> brand="Ko" price=12.99 currency="USD" availability="InStock"`},
		{`<script type="application/ld+json">{"@graph":[{"@type":"BreadcrumbList","itemListElement":[{"name":"a"},{"name":"b"},{"name":"c"}]},{"@type":"ItemList","itemListElement":[` +
			twice(`{"@type":"ListItem","item":{"@type":"Event","name":"Mug","startDate":"2024-03-05"}},`) + `]}]}</script>`,
			`jsonld ItemList (2): Mug <> start_date="2024-03-05"`},
		{twice(`<div itemscope itemtype="https://schema.org/Product"><a itemprop="url" href="mug"><b itemprop="name">Mug</b></a>
			<p itemprop="offers" itemscope><span itemprop="price" content="5.00">five</span></p></div>`), `microdata Product (2): Mug </mug> price=5`},
		{`<script id="state" type="application/json">` + state + `</script>`, `script state.shop.products.* (2): Mug </mug> stock=3`},
		{`<script>if (a) { b() } window["state"] = JSON.parse(` + string(quoted) + `)</script>`, `script state.shop.products.* (2): Mug </mug> stock=3`},
		{`<script>self.__next_f.push([1,` + string(chunk) + `])</script>`, `script __next_f.shop.products.* (2): Mug </mug> stock=3`},
		{`<div data-props='` + strings.Replace(state, "{", "{"+strings.Repeat(" ", 200), 1) + `'>`, `script data-props.shop.products.* (2): Mug </mug> stock=3`},
		{`<script>new App({items: [` + twice(`{name: 'Mug \'\u00e9\'', /* was 2 */ size: .5, sale: !0},`) + `], run() { go() }})</script>`,
			`script items.* (2): Mug 'é' <> size=0.5 sale=true`},
		{`<script>var settings = {"breakpoints":[{"w":100},{"w":200},{"w":300}],"theme":"a long enough name"}</script>`, "none"},
	} {
		doc, _ := html.Parse(strings.NewReader(tc.body))
		lists, _ := FromHTML(doc, base)
		if got := show(lists); got != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", tc.body, got, tc.want)
		}
		for _, list := range lists {
			if again := At(doc, base, list.Kind, list.Path); !reflect.DeepEqual(again, list) {
				t.Errorf("replaying %s gave %v", list.Path, again)
			}
		}
	}
}

func TestAListIsFoundInAnyEnvelope(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"data", "a.b", "*", "#rows", "17", "Page:2", "x y", "%"}
	for range 300 {
		items := make([]any, 2+random.IntN(20))
		for i := range items {
			items[i] = map[string]any{"name": fmt.Sprint("Item ", i), "size": i}
		}
		var doc any = items
		for range random.IntN(6) {
			doc = map[string]any{keys[random.IntN(len(keys))]: doc, "ok": true}
		}
		body, _ := json.Marshal(doc)
		lists, err := FromBody(body, "", base)
		if err != nil || len(lists) == 0 {
			t.Fatalf("%s: %v", body, err)
		}
		if again, _ := BodyAt(body, "", base, lists[0].Path); len(again.Records) != len(items) {
			t.Fatalf("%s: %d records at %s", body, len(again.Records), lists[0].Path)
		}
	}
}

func FuzzLists(f *testing.F) {
	f.Add(`{"columns":["a","b"],"rows":[[1,[{"name":"x"}]]]}`, "#rows")
	f.Add(`<script>a = [{b: 'c\u00e9', d: JSON.parse('[1]')}]</script><p itemscope><a itemprop="name url" href=x>`, "a.*")
	f.Add("a,b\n1,2\n3,4", "*")
	f.Fuzz(func(t *testing.T, body, path string) {
		lists, _ := FromBody([]byte(body), "", base)
		list, _ := BodyAt([]byte(body), "", base, path)
		if doc, err := html.Parse(strings.NewReader(body)); err == nil {
			carried, _ := FromHTML(doc, base)
			lists = append(append(lists, carried...), At(doc, base, Script, path))
		}
		if _, err := json.Marshal(append(lists, list)); err != nil {
			t.Fatal(err)
		}
	})
}
