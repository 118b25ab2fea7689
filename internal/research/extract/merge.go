package extract

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/extract/structured"
)

// withData weighs the HTML finds against the data that the page carries. Data
// may be another view of the best find, the whole of it, or the only list there is.
func (d *document) withData(finds []find, lists []structured.List, c *chooser, prose bool) []find {
	if len(finds) > 0 {
		if whole, ok := d.mergeViews(&finds[0], lists); ok {
			all := d.dataFind(whole)
			d.mergeViews(&all, lists)
			return slices.Insert(finds, 0, all)
		}
	}
	best, top := -1, 0.0
	for i, list := range lists {
		if score := dataScore(list, c.wish); score > top && !c.strayData(list) {
			best, top = i, score
		}
	}
	// Data that the page does not show must be much the better list, and an article's is its "read next" box.
	if best < 0 || len(finds) > 0 && (top < 4*finds[0].score || finds[0].score > 3) || len(finds) == 0 && prose && top < 10 {
		return finds
	}
	return slices.Insert(finds, 0, d.dataFind(lists[best]))
}

// mergeViews adds fields to a find from another view of its records. Where the server drew only the first few
// and a script draws the rest, it returns the data of them all: the view that has most of what the page shows.
func (d *document) mergeViews(shown *find, lists []structured.List) (whole structured.List, ok bool) {
	most := 0
	for _, list := range lists {
		partners := pairUp(shown.rows, list.Records)
		paired := len(shown.rows) - countOf(partners, -1)
		switch {
		case 5*paired < 3*len(shown.rows):
		case 2*len(list.Records) >= 3*len(shown.rows):
			agreed := 1
			for _, f := range dataFields(list) {
				if shownAlready(shown.rows, list, partners, f.Name) {
					agreed++
				}
			}
			if agreed > most && (agreed > 1 || len(dataFields(list)) > 1) {
				whole, most = list, agreed
			}
		case len(shown.recipe.Merge) == 0:
			d.learnMerge(shown, list, partners)
		}
	}
	return whole, most > 0
}

// dataScore is on the scale of a group's score. It is 0 for data that nothing marks as a list of things, such as a site's settings or menus.
func dataScore(list structured.List, w wish) float64 {
	fields, n := dataFields(list), len(list.Records)
	has := func(typ string) bool { return hasType(fields, typ) }
	switch {
	case n < 2 || !strings.Contains(list.Records[0].Title+list.Records[n-1].Title, " ") && list.Kind == structured.Script && list.Records[0].URL == "":
		return 0
	case w.fitsData(list):
		return 1.5 * count(float64(n), 2) * worth(min(1+float64(len(fields)), 5))
	case n < 5 || list.Name == "Question" || w.rivalled(list.Name) || list.Kind == structured.Script && !has(typePrice) && !has(typeDate) && !has(typeImage):
		return 0
	}
	return count(float64(n), 2) * worth(min(1+float64(len(fields)), 3))
}

// fitsData reports whether a list is named for the entity, or has the values expected of it.
func (w wish) fitsData(list structured.List) bool {
	return w.spokenOf(list.Name) || w.expects() != "" && hasType(dataFields(list), w.expects())
}

func hasType(fields []Field, typ string) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Type == typ || hasWord(f.Name, typ) })
}

func countOf(values []int, v int) (n int) {
	for _, other := range values {
		if other == v {
			n++
		}
	}
	return n
}

// pairUp returns for each row the index of the record with its link, or else with its title, or -1.
func pairUp(rows []Row, records []structured.Record) []int {
	index := make(map[string]int, 2*len(records))
	note := func(key string, i int) {
		if _, twice := index[key]; twice {
			i = -1
		}
		index[key] = i
	}
	for i, record := range records {
		note(canonical(record.URL), i)
		note(value.Fold(record.Title), i)
	}
	partners := make([]int, len(rows))
	for i, row := range rows {
		partners[i] = -1
		if at, ok := index[canonical(row.URL)]; ok && row.URL != "" && at >= 0 {
			partners[i] = at
		} else if at, ok := index[value.Fold(row.Title)]; ok && row.Title != "" {
			partners[i] = at
		}
	}
	return partners
}

// learnMerge takes from a second view of a find the fields that it lacks. A script's
// data is mostly a site's inner workings, and microdata was read with the records, so they give only essentials.
func (d *document) learnMerge(f *find, list structured.List, partners []int) {
	has := func(match func(Field) bool) bool { return slices.ContainsFunc(f.recipe.Fields, match) }
	merge := Merge{Format: list.Kind, Records: list.Path}
	if !slices.ContainsFunc(f.rows, func(r Row) bool { return r.URL != "" }) && list.Records[0].URL != "" {
		merge.Fields = append(merge.Fields, Field{Name: urlField})
	}
	priced := has(func(own Field) bool { return own.Type == typePrice })
	for _, field := range dataFields(list) {
		essential := !priced && (field.Name == priceField || field.Name == currencyField)
		switch {
		case (list.Kind != structured.JSONLD || !f.recipe.isHTML()) && !essential, field.Name == "position", priced && (field.Type == typePrice || field.Name == currencyField):
		case has(func(own Field) bool { return own.Name == field.Name && (own.Usual || !f.recipe.isHTML()) }), shownAlready(f.rows, list, partners, field.Name):
		default:
			merge.Fields = append(merge.Fields, field)
		}
	}
	if slices.ContainsFunc(merge.Fields, func(field Field) bool { return field.Name != currencyField }) {
		f.recipe.Merge = append(f.recipe.Merge, merge)
		d.merge(f.rows, merge, list, partners)
	}
}

// shownAlready reports whether the first row with a value for key has it under some other name.
func shownAlready(rows []Row, list structured.List, partners []int, key string) bool {
	for i, at := range partners {
		if at < 0 {
			continue
		}
		for _, f := range list.Records[at].Fields {
			if f.Name != key {
				continue
			}
			for _, v := range rows[i].Fields {
				if strings.EqualFold(fmt.Sprint(v), fmt.Sprint(f.Value)) {
					return true
				}
			}
			return false
		}
	}
	return false
}

func (d *document) merge(rows []Row, m Merge, list structured.List, partners []int) {
	for i, at := range partners {
		if at < 0 {
			continue
		}
		record := list.Records[at]
		for _, field := range m.Fields {
			if field.Name == urlField && rows[i].URL == "" {
				rows[i].URL = record.URL
			}
			_, own := rows[i].Fields[field.Name]
			if k := slices.IndexFunc(record.Fields, func(f structured.Field) bool { return f.Name == field.Selector }); k >= 0 && !own {
				d.put(&rows[i], field.Name, record.Fields[k])
			}
		}
	}
}
