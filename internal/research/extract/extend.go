package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"errand/internal/research/extract/dom"
)

// unreadTexts counts a record's texts beyond those that fields read, plus one.
// A template's captions keep it steady, so a rise means a value that the recipe has no field for.
func unreadTexts(root *html.Node, fields []Field, readings []reading) int {
	unreadCount := 1 + countTexts(root)
	for i, f := range fields {
		if readings[i].text != "" && f.Attr == "" && !f.Section && f.Segment < 2 && !readings[i].hidden {
			unreadCount--
		}
	}
	return max(unreadCount, 1)
}

func countTexts(el *html.Node) (n int) {
	for c := el.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.TextNode && strings.TrimSpace(c.Data) != "" {
			n++
		} else if c.FirstChild != nil && !dom.NotText(c) && !dom.Hidden(c) {
			n += countTexts(c)
		}
	}
	return n
}

// extend returns recipe with fields added for the values that are new in records,
// such as a "Sold out" badge that no record had when it was learnt.
func extend(recipe *Recipe, records []record, w request) (*Recipe, error) {
	taken := nameSet{currencyField: true, formerField: true}
	for _, f := range recipe.Fields {
		taken[f.Name] = true
	}
	for _, m := range recipe.Merge {
		for _, f := range m.Fields {
			taken[f.Name] = true
		}
	}
	fresh := slices.DeleteFunc(learnFields(records, w), func(f Field) bool {
		return isOwn(f.Name) || f.Attr != "" || f.Section || f.Segment > 0 || f.Take != "" || f.Type == typePrice && taken[priceField]
	})
	known := len(recipe.Fields)
	r, err := newReader(slices.Concat(recipe.Fields, fresh))
	if err != nil {
		return nil, err
	}
	novel, readings := make([]bool, len(fresh)), make([]reading, len(r.fields))
	for _, rec := range records {
		r.read(rec, readings)
		for i, found := range readings[known:] {
			novel[i] = novel[i] || !slices.ContainsFunc(readings[:known], func(old reading) bool { return strings.Contains(old.text, found.text) })
		}
	}
	extended := *recipe
	extended.Fields = slices.Clone(recipe.Fields)
	for i, f := range fresh {
		if novel[i] && len(extended.Fields) < maxRecipeFields {
			f.Name, f.Usual = taken.claim(f.Name), false
			extended.Fields = append(extended.Fields, f)
		}
	}
	return &extended, nil
}
