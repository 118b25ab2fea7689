package extract_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"errand/internal/research/extract"
)

func column(rows []extract.Row, name string) (values []any) {
	for _, row := range rows {
		values = append(values, row.Fields[name])
	}
	return values
}

// cardsWith makes a card around each piece of markup.
func cardsWith(insides ...string) (cards string) {
	for i, inside := range insides {
		cards += span(i, i+1, item(inside))
	}
	return site(cards)
}

func TestValuesAsAReaderSeesThem(t *testing.T) {
	const (
		style      = `<style>.off{display:none}.sale .off{display:inline}</style>`
		hiddenNew  = `<b>$5</b><i class="badge off">New</i>`
		perKilo    = `<span class="a">€1{i}.96 / kg</span> <span class="b">€{i}.99</span>`
		perKiloRun = `<p>€1{i}.96/kg €{i}.99</p>`
		perLitre   = `<p><span class="a">1{i},96 €</span> pro Liter</p><p class="b">{i},99 €</p>`
		reduced    = `<div class="buy"><b class="now">$15{i}</b><i class="high">$17{i}</i><p class="save">Save $20</p></div>`
		struckOut  = `<div class="buy"><b class="now"><s>$17{i}</s></b> <u>$15{i}</u></div>`
		gift       = `<div class="gift"><h4>Includes free</h4><span>$49</span><p>Descaling tablets, pack of twelve</p></div>`
		rated      = `<b>$5</b><p class="stars">4.{i} out of 5 stars</p>`
		onePrice   = `<p class="price"><span>$1{i}</span></p>`
		twoPrices  = `<p class="price"><span>$1{i}</span> – <span>$9{i}</span></p>`
	)
	for name, test := range map[string]struct {
		html, field string
		want        []any
	}{
		"footnote after a price": {cardsWith(`$799<sup>2</sup>`, `$999<sup><a href="#n">1</a></sup>`, `$599`), "price", []any{799.0, 999.0, 599.0}},
		"raised cents":           {cardsWith(`<b>$7<sup>99</sup></b>`, `<b>$8<sup>50</sup></b>`), "price", []any{7.99, 8.5}},
		"hidden digits":          {cardsWith(`<b>$7<span hidden>3</span>9</b>`, `<b>$89</b>`, `<b>$99</b>`), "price", []any{79.0, 89.0, 99.0}},
		"hidden badge":           {style + cardsWith(hiddenNew, `<b>$5</b><i class="badge">New</i>`, hiddenNew, hiddenNew), "badge", []any{nil, "New", nil, nil}},
		"badge shown by a state": {style + cardsWith(`<p>`+hiddenNew, `<p class="sale">`+hiddenNew, `<p>`+hiddenNew), "badge", []any{nil, "New", nil}},
		"hidden former price": {
			cardsWith(`<b>$5</b><del hidden>$0</del>`, `<b>$6</b><del>$9</del>`, `<b>$7</b><del hidden>$7</del>`), "original_price", []any{nil, 9.0, nil},
		},
		"hidden price before the shown one": {
			cardsWith(`<p class="a">$5</p><p class="b" hidden>$4</p>`, `<p class="a" hidden>$9</p><p class="b">$6</p>`, `<p class="a">$7</p><p class="b" hidden>$3</p>`),
			"price", []any{5.0, 6.0, 7.0},
		},
		"a gift's worth":         {cardsWith(reduced, gift+reduced, reduced, gift+struckOut, reduced), "price", []any{151.0, 152.0, 153.0, 154.0, 155.0}},
		"former price by a gift": {cardsWith(reduced, gift+reduced, reduced, gift+struckOut, reduced), "original_price", []any{171.0, 172.0, 173.0, 174.0, 175.0}},
		"words for no rating": {
			cardsWith(rated, `<b>$5</b><p class="stars">0 reviews</p>`, rated, rated, `<b>$5</b><p class="stars">Not yet rated</p>`, rated, rated, `<b>$5</b><p class="stars">2 reviews</p>`, rated),
			"rating", []any{4.1, nil, 4.3, 4.4, nil, 4.6, 4.7, nil, 4.9},
		},
		"details behind a click": {cardsWith(`<p class="city" hidden>{town}</p>`, `<p class="city">{town}</p>`, `<p class="city" hidden>{town}</p>`), "location", []any{"Leeds", "Porto", "Graz"}},
		"price per kilo first":   {cardsWith(perKilo, perKilo), "price", []any{1.99, 2.99}},
		"price per kilo kept":    {cardsWith(perKilo, perKilo), "unit_price", []any{11.96, 12.96}},
		"both in one text":       {cardsWith(perKiloRun, perKiloRun), "price", []any{1.99, 2.99}},
		"measure after the mark": {cardsWith(perLitre, perLitre), "price", []any{1.99, 2.99}},
		"sold only by the kilo":  {cardsWith(`<b>€5 / kg</b>`, `<b>€6 / kg</b>`), "price", []any{5.0, 6.0}},
		"top of a range":         {cardsWith(`<b>$60,000 – $80,000</b>`, `<b>$50,000</b>`, `<b>$40-45k</b>`), "max_price", []any{80000.0, nil, 45000.0}},
		"top in its own element": {cardsWith(onePrice, twoPrices, onePrice), "max_price", []any{nil, 92.0, nil}},
		"last day":               {cardsWith(`<p>10 Jan 2026 – 20 Sep 2026</p>`, `<p>5-7 March 2026</p>`, `<p>1 May 2026</p>`), "end_date", []any{"2026-09-20", "2026-03-07", nil}},
		"first day":              {cardsWith(`<p>10 Jan 2026 – 20 Sep 2026</p>`, `<p>5-7 March 2026</p>`), "date", []any{"2026-01-10", "2026-03-05"}},
		"last day in an element": {cardsWith(`<time>1 May 2026</time> – <time>2 May 2026</time>`, `<time>3 May 2026</time> – <time>4 May 2026</time>`), "end_date", []any{"2026-05-02", "2026-05-04"}},
		"a remark is no field":   {cardsWith(`<b>$5</b><p>*Mandatory</p>`, `<b>$6</b><p>*Mandatory</p>`), "text", []any{nil, nil}},
		"styling is no name":     {site(each(2, item(`<p class="posting-a">{town}</p><div class="posting-b">{firm}</div>`))), "posting", []any{nil, nil}},
		"a class of its own":     {site(each(2, item(`<p class="flavour">{town}</p><div>{firm}</div>`))), "flavour", []any{"Leeds", "Porto"}},
	} {
		t.Run(name, func(t *testing.T) {
			res := read(t, test.html, extract.Options{Entity: "product"})
			equal(t, test.field, column(res.Rows, test.field), test.want)
			equal(t, "replayed", read(t, test.html, extract.Options{Recipe: stored(t, res.Recipe)}).Rows, res.Rows)
		})
	}
}

// A recipe learnt when no record showed these things still reads them rightly.
func TestLaterPagesAsAReaderSeesThem(t *testing.T) {
	const plain = `<p><span>$1{i}</span></p><i class="badge" hidden>New</i>`
	recipe := read(t, cardsWith(plain, plain, plain), extract.Options{Entity: "product"}).Recipe
	rows := read(t, cardsWith(
		`<p><span>$10</span> – <span>$20</span></p><i class="badge" hidden>New</i>`,
		`<p><span>$30 / kg</span><span>$3</span></p><i class="badge">New</i>`, plain), extract.Options{Entity: "product", Recipe: recipe}).Rows
	equal(t, "price", column(rows, "price"), []any{10.0, 3.0, 13.0})
	equal(t, "max_price", column(rows, "max_price"), []any{20.0, nil, nil})
	equal(t, "badge", column(rows, "badge"), []any{nil, "New", nil})
}

func TestTheEndOfARangeLeavesTheIDAlone(t *testing.T) {
	ids := func(until string) string {
		return read(t, `<table><tr><th>Name<th>Date`+each(3, `<tr><td>{news}<td>{d} March 2024`+until), extract.Options{}).Rows[0].ID
	}
	equal(t, "id", ids(" – 30 March 2024"), ids(""))
}

func TestHiddenNoticeOfNoResults(t *testing.T) {
	list := `<h1>Projects</h1>` + each(4, item(`<span>{town}</span>`))
	equal(t, "titles", titles(read(t, list+`<div class="hide"><h3>We couldn't find any results.</h3></div>`, extract.Options{Entity: "comic"}).Rows), things[:4])
}

func TestShadowRootsAndFrames(t *testing.T) {
	shadow := `<shop-list><template shadowrootmode="open">` + each(4, card) + `</template></shop-list>`
	equal(t, "titles", titles(read(t, site(shadow), extract.Options{}).Rows), things[:4])

	res := read(t, site(`<h1>Careers</h1><iframe src="https://board.test/acme"></iframe>`), extract.Options{Entity: "job"})
	if equal(t, "frames", res.Frames, []string{"https://board.test/acme"}); !strings.Contains(res.Reason, "https://board.test/acme") {
		t.Errorf("reason %q", res.Reason)
	}
}

func TestUnpack(t *testing.T) {
	const content = "Name,Price\nMug,5\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, content); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	for _, file := range []string{content, packed.String()} {
		r, err := extract.Unpack(strings.NewReader(file), http.Header{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || string(got) != content {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

// endsLater is a context that ends once it has been asked so many times.
type endsLater struct {
	context.Context
	checks int
}

func (c *endsLater) Err() error {
	if c.checks--; c.checks < 0 {
		return context.Canceled
	}
	return nil
}

func TestReadStopsWithItsContext(t *testing.T) {
	for _, checks := range []int{0, 1, 20} {
		if _, err := extract.Read(&endsLater{t.Context(), checks}, page(each(50, card)), extract.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("after %d checks: %v", checks, err)
		}
	}
}

func TestExplain(t *testing.T) {
	text, err := extract.Explain(t.Context(), page(site(`<h1>Shop</h1>`+each(6, card))), extract.Options{Entity: "product"})
	for _, want := range []string{"1. 6 records at div.card", "has-prices ×1.40", "Chosen: 6 rows", `"Copper Stovetop Kettle" scores`, "in-heading +1.00"} {
		if err != nil || !strings.Contains(text, want) {
			t.Fatalf("no %q in %s(%v)", want, text, err)
		}
	}
}
