package extract_test

import (
	"errors"
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"errand/internal/research/extract"
)

type product struct {
	id, name, maker string
	cents           int
}

// A shop draws products with a template made at random.
type shop struct {
	open, title, maker, price, shut string
	perRow                          int
}

func pick(r *rand.Rand, options ...string) string { return options[r.IntN(len(options))] }

func randomShop(r *rand.Rand) shop {
	class := func(meaningful string) string {
		return pick(r, "", ` class="`+meaningful+`"`, fmt.Sprintf(` class="css-%x"`, r.Uint32()), ` class="flex p-2"`)
	}
	tag, heading := pick(r, "div", "li", "article"), pick(r, "h2", "h3", "div", "p")
	return shop{
		open:   "<" + tag + class("tile") + ">" + pick(r, "", `<img src="/i/ID.jpg">`),
		title:  "<" + heading + class("name") + `><a href="/p/ID` + pick(r, "", "?utm_source=list&pos=POS") + `">NAME</a></` + heading + ">",
		maker:  pick(r, "", "<div"+class("brand")+">MAKER</div>"),
		price:  "<span" + class("price") + ">PRICE</span>",
		shut:   pick(r, "", "<button>Buy</button>") + "</" + tag + ">",
		perRow: 2 + r.IntN(40),
	}
}

func (s shop) draw(products []product) string {
	var b strings.Builder
	for i, p := range products {
		if i%s.perRow == 0 {
			b.WriteString(`</div><div class="row">`)
		}
		b.WriteString(strings.NewReplacer(
			"ID", p.id, "POS", fmt.Sprint(i), "NAME", html.EscapeString(p.name), "MAKER", html.EscapeString(p.maker),
			"PRICE", fmt.Sprintf("$%d.%02d", p.cents/100, p.cents%100),
		).Replace(s.open + s.title + s.maker + s.price + s.shut))
	}
	return site("<div>" + b.String() + "</div>")
}

func randomProducts(r *rand.Rand, n int) []product {
	products := make([]product, n)
	for i := range products {
		products[i] = product{fmt.Sprint(1000 + i), pick(r, towns...) + " " + pick(r, things...) + " <" + fmt.Sprint(i) + ">", pick(r, firms...), 100 + r.IntN(90000)}
	}
	return products
}

// Whatever the template, every product is a row, and keeps its id when shuffled and repriced.
func TestRandomShops(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 4))
		s, products := randomShop(r), randomProducts(r, 3+r.IntN(40))
		ids := map[string]string{}
		opts := extract.Options{Entity: "product"}
		for range 2 {
			res := read(t, s.draw(products), opts)
			if len(res.Rows) != len(products) {
				t.Fatalf("seed %d: %d rows, want %d (%s): %+v", seed, len(res.Rows), len(products), res.Reason, s)
			}
			for i, row := range res.Rows {
				p := products[i]
				if row.Title != p.name || row.Fields["price"] != float64(p.cents)/100 || !strings.Contains(row.URL, "/p/"+p.id) {
					t.Fatalf("seed %d: row %+v, want %+v: %+v", seed, row, p, s)
				}
				if id, ok := ids[p.id]; ok && id != row.ID {
					t.Fatalf("seed %d: the id of %s changed", seed, p.name)
				}
				ids[p.id], products[i].cents = row.ID, p.cents+50
			}
			r.Shuffle(len(products), func(i, j int) { products[i], products[j] = products[j], products[i] })
			opts.Recipe = res.Recipe
		}
	}
}

func TestIdentityWithoutLinks(t *testing.T) {
	ids := func(rows ...string) map[string]string {
		byTown := map[string]string{}
		for _, row := range read(t, `<table><tr><th>Name<th>Town<th>Price`+strings.Join(rows, "")+each(4, `<tr><td>{firm}<td>{i}<td>${i}`), extract.Options{}).Rows[:len(rows)] {
			byTown[row.Fields["town"].(string)] = row.ID
		}
		return byTown
	}
	before := ids(`<tr><td>Corner Shop<td>Leeds<td>$5`, `<tr><td>Corner Shop<td>Porto<td>$6`)
	equal(t, "ids", ids(`<tr><td>Corner Shop<td>Porto<td>$9`, `<tr><td>Corner Shop<td>Leeds<td>$1`), before)
	if before["Leeds"] == before["Porto"] {
		t.Error("two rows share an id")
	}
	// On another page, or after the other has closed, each is still itself.
	equal(t, "alone", ids(`<tr><td>Corner Shop<td>Porto<td>$6`)["Porto"], before["Porto"])
}

func TestLimits(t *testing.T) {
	for want, body := range map[string]string{
		"MB":     strings.Repeat(" ", extract.MaxBytes+1),
		"tags":   strings.Repeat("<b>", 3_000_001),
		"spans":  "<table><tr>" + strings.Repeat(`<td rowspan="9999">`+passage, 200) + each(3000, "<tr><td>{thing} {i}<td>${i}"),
		"nested": strings.Repeat("<div>", 600),
	} {
		if _, err := extract.Read(t.Context(), page(body), extract.Options{}); !errors.Is(err, extract.ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that mentions %q", err, want)
		}
	}
}

// checkPage holds for any page: it reads without a fault, gives rows with ids of their own or a reason, and replays to the same rows.
func checkPage(t *testing.T, body string) {
	res, err := extract.Read(t.Context(), page(body), extract.Options{Entity: "product"})
	if err != nil || len(res.Rows) == 0 {
		if err == nil && res.Reason == "" {
			t.Error("no rows and no reason")
		}
		return
	}
	ids := map[string]bool{}
	for _, row := range res.Rows {
		if ids[row.ID] {
			t.Errorf("id of %+v is taken", row)
		}
		ids[row.ID] = true
	}
	if err := res.Recipe.Validate(); err != nil {
		t.Fatalf("learnt %+v: %v", res.Recipe, err)
	}
	res.Recipe.Pinned = true
	equal(t, "replayed rows", read(t, body, extract.Options{Recipe: res.Recipe}).Rows, res.Rows)
}

// Layouts are spliced together, and lose or repeat some of their tags.
func TestDamagedPages(t *testing.T) {
	all := allLayouts
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 9))
		parts := strings.SplitAfter(all[r.IntN(len(all))].html+all[r.IntN(len(all))].html, ">")
		for range r.IntN(len(parts) / 4) {
			parts[r.IntN(len(parts))] = pick(r, "", parts[r.IntN(len(parts))], "<br>", "Note: ", "<td rowspan=3>", "<o:p>")
		}
		if checkPage(t, strings.Join(parts, "")); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, layout := range allLayouts {
		f.Add(layout.html)
	}
	f.Fuzz(checkPage)
}
