package extract_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"errand/internal/research/extract"
)

func TestRecipeReadsALastPageOfOne(t *testing.T) {
	recipe := read(t, site(each(6, card)), extract.Options{}).Recipe
	res := read(t, site(span(6, 7, card)), extract.Options{Recipe: recipe})
	equal(t, "titles", titles(res.Rows), things[6:7])
	equal(t, "learnt", res.Learnt, false)
}

func TestRedesignKeepsFieldNames(t *testing.T) {
	old := stored(t, read(t, site(each(6, card)), extract.Options{}).Recipe)
	old.Fields[slices.IndexFunc(old.Fields, func(f extract.Field) bool { return f.Name == "image" })].Name = "photo"
	before := stored(t, old)
	res := read(t, site(`<ul>`+each(6, `<li><img src="/img/{i}.jpg"><a href="/p/{i}">{thing}</a><b>${i}.50</b></li>`)+`</ul>`), extract.Options{Recipe: old})
	equal(t, "learnt", res.Learnt, true)
	equal(t, "fields", res.Rows[0].Fields, fields{"photo": "https://example.test/img/1.jpg", "price": 1.5, "currency": "USD"})
	equal(t, "the recipe given", old, before)
}

func TestNewValueGetsAField(t *testing.T) {
	old := read(t, site(each(6, card)), extract.Options{}).Recipe
	later := site(span(0, 1, strings.Replace(card, "<button>", `<i class="stock">Sold out</i><button>`, 1)) + span(1, 6, card))
	res := read(t, later, extract.Options{Recipe: old})
	equal(t, "fields", res.Rows[0].Fields, fields{"image": "https://example.test/img/1.jpg", "price": 1.5, "currency": "USD", "availability": "Sold out"})
	equal(t, "learnt", res.Learnt, true)
	equal(t, "learnt twice", read(t, later, extract.Options{Recipe: res.Recipe}).Learnt, false)

	old.Pinned = true
	equal(t, "pinned", read(t, later, extract.Options{Recipe: old}).Rows[0].Fields, firstCard)
}

func TestNewKindOfRecordIsNotLost(t *testing.T) {
	old := read(t, site(each(6, card)), extract.Options{}).Recipe
	wide := `<div class="card"><div><h2><a href="/p/{i}">{thing}</a></h2></div><span class="price">${i}.50</span></div>`
	equal(t, "titles", titles(read(t, site(span(0, 6, card)+span(6, 10, wide)), extract.Options{Recipe: old}).Rows), things[:10])
}

func TestMovedColumnsAreLearntAgain(t *testing.T) {
	old := read(t, `<table><tr><th>Name<th>Town<th>Contact`+each(5, `<tr><td>{firm}<td>{town}<td>{role}`)+`</table>`, extract.Options{}).Recipe
	res := read(t, `<table><tr><th>Name<th>Contact<th>Town`+each(5, `<tr><td>{firm}<td>{role}<td>{town}`)+`</table>`, extract.Options{Recipe: old})
	equal(t, "fields", res.Rows[0].Fields, fields{"town": "Leeds", "contact": roles[0]})
}

func TestAnotherListIsNoRedesign(t *testing.T) {
	old := read(t, site(each(6, card)), extract.Options{}).Recipe
	res := read(t, site(each(8, `<div><h3><a href="/n/{i}">{news}</a></h3><p>{text}</p></div>`)), extract.Options{Recipe: old})
	if len(res.Rows) > 0 || res.Reason == "" {
		t.Errorf("rows %q, reason %q", titles(res.Rows), res.Reason)
	}
}

func TestWrittenRecipe(t *testing.T) {
	body := site(each(6, card) + `<aside>` + each(2, `<p class="shop" data-code="S{i}"><a href="/s/{i}"><b>{firm}</b> Ltd</a> <i>about {d} staff</i></p>`) + `</aside>`)
	recipe := &extract.Recipe{Records: "aside p.shop", Pinned: true, Fields: []extract.Field{
		{Name: "title", Selector: "a"},
		{Name: "url", Selector: "a[href^='/s/']"},
		{Name: "code", Attr: "data-code"},
		{Name: "staff", Selector: "em, i", Type: "number"},
	}}
	rows := read(t, body, extract.Options{Recipe: stored(t, recipe)}).Rows
	equal(t, "titles", titles(rows), []string{firms[0] + " Ltd", firms[1] + " Ltd"})
	equal(t, "url", rows[0].URL, "https://example.test/s/1")
	equal(t, "fields", rows[0].Fields, fields{"code": "S1", "staff": 13.0})

	if res := read(t, site(each(6, card)), extract.Options{Recipe: recipe}); len(res.Rows) > 0 || !strings.Contains(res.Reason, "pinned") {
		t.Errorf("pinned recipe on another page: rows %q, reason %q", titles(res.Rows), res.Reason)
	}
	res := read(t, body, extract.Options{Recipe: &extract.Recipe{Records: "aside p.shop"}})
	if len(res.Rows) != 2 || !res.Learnt || len(res.Recipe.Fields) == 0 {
		t.Errorf("records alone: rows %q, recipe %+v", titles(res.Rows), res.Recipe)
	}
}

func TestValidateNamesTheFault(t *testing.T) {
	for want, recipe := range map[string]extract.Recipe{
		"records:":         {Records: "div >"},
		"span":             {Records: "li", Span: -1},
		`field "a": "b["`:  {Records: "li", Fields: []extract.Field{{Name: "a", Selector: "b["}}},
		`type "money"`:     {Records: "li", Fields: []extract.Field{{Name: "a", Type: "money"}}},
		"count from 1":     {Records: "li", Fields: []extract.Field{{Name: "a", Segment: -1}}},
		"a name of its ow": {Records: "li", Fields: []extract.Field{{Name: "a"}, {Name: "a"}}},
	} {
		if err := recipe.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

type advisor struct {
	advice extract.Advice
	err    error
	asked  []extract.Question
}

func (a *advisor) Advise(q extract.Question) (extract.Advice, error) {
	a.asked = append(a.asked, q)
	return a.advice, a.err
}

func TestAdvisor(t *testing.T) {
	body := site(`<div>` + each(8, card) + `</div><section>` + each(5, opening) + `</section>`)
	a := &advisor{advice: extract.Advice{Candidate: 1, Names: map[string]string{"location": "Work Place", "title": "x", "salary": "made up"}}}
	res := read(t, body, extract.Options{Advisor: a})
	equal(t, "titles", titles(res.Rows), roles[:5])
	equal(t, "fields", res.Rows[0].Fields, fields{"work_place": "Leeds"})
	equal(t, "sample", a.asked[0].Candidates[1].Sample[0], map[string]string{"title": roles[0], "location": "Leeds"})

	equal(t, "replayed rows", read(t, body, extract.Options{Advisor: a, Recipe: res.Recipe}).Rows, res.Rows)
	equal(t, "questions", len(a.asked), 1)

	for _, bad := range []*advisor{{err: errors.New("down")}, {advice: extract.Advice{Candidate: 9}}} {
		equal(t, "own choice", titles(read(t, body, extract.Options{Advisor: bad}).Rows), things[:8])
	}
	if res := read(t, body, extract.Options{Advisor: &advisor{advice: extract.Advice{Candidate: -1}}}); len(res.Rows) > 0 || res.Reason == "" {
		t.Errorf("none wanted: rows %q, reason %q", titles(res.Rows), res.Reason)
	}
}
