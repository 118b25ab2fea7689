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
		if score := dataScore(list, c.request); score > top && !c.isUnrelatedData(list) {
			best, top = i, score
		}
	}
	if best < 0 {
		return finds
	}
	// A few lines of text beside a declared list are its introduction.
	prose = prose && (lists[best].Kind != structured.JSONLD || c.proseIn(0, len(c.pieces)) > muchProse)
	if !outweighs(top, finds, prose) || len(finds) > 0 && isMapPins(lists[best]) {
		return finds
	}
	return slices.Insert(finds, 0, d.dataFind(lists[best]))
}

// outweighs reports whether data that the page does not show is much the better list. An article's is usually its "read next" box.
func outweighs(score float64, shown []find, prose bool) bool {
	const clearLead, needsBesideProse = 4, 10
	if len(shown) == 0 {
		return !prose || score >= needsBesideProse
	}
	return score >= clearLead*shown[0].score && shown[0].score <= goodScore
}

// isMapPins reports whether a list is the points of a map. Those cover more than the list beside the map, and say less.
func isMapPins(list structured.List) bool {
	return mapPins.on() && slices.ContainsFunc(dataFields(list), func(f Field) bool {
		return hasWord(f.Name, "lat", "latitude", "coordinates", "latlng", "latlong")
	})
}

// mergeViews adds fields to a find from another view of its records. Where the server drew only the first few
// and a script draws the rest, it returns the data of them all: the view that has most of what the page shows.
func (d *document) mergeViews(shown *find, lists []structured.List) (whole structured.List, ok bool) {
	mostAgreed := -1
	for _, list := range lists {
		partners := pairUp(shown.rows, list.Records)
		paired := countFunc(partners, func(at int) bool { return at >= 0 })
		if float64(paired) < most*float64(len(shown.rows)) {
			continue
		}
		if muchLonger := 2*len(list.Records) >= 3*len(shown.rows); !muchLonger || list.Kind == structured.Microdata || isMapPins(list) {
			if len(shown.recipe.Merge) == 0 {
				d.learnMerge(shown, list, partners)
			}
			continue
		}
		agreed, fields := 0, dataFields(list)
		for _, f := range fields {
			if shownAlready(shown.rows, list, partners, f.Name) {
				agreed++
			}
		}
		if agreed > mostAgreed && (agreed > 0 || len(fields) > 1) {
			whole, mostAgreed = list, agreed
		}
	}
	return whole, mostAgreed >= 0
}

// dataScore is on the scale of a group's score. It is 0 for data that nothing marks as a list of things, such as a site's settings or menus.
func dataScore(list structured.List, w request) float64 {
	const leastUnasked, mostRichness, mostUnaskedRichness = 5, 5, 3
	fields, n := dataFields(list), len(list.Records)
	if n < 2 {
		return 0
	}
	scripted := list.Kind == structured.Script
	codesOnly := !strings.Contains(list.Records[0].Title+list.Records[n-1].Title, " ") && list.Records[0].URL == ""
	hasFacts := hasType(fields, typePrice) || hasType(fields, typeDate) || hasType(fields, typeImage)
	count, richness := countScore(float64(n), twoValues), 1+float64(len(fields))
	switch {
	case scripted && codesOnly:
		return 0
	case w.fitsData(list):
		return namesEntity.weight * count * richnessScore(min(richness, mostRichness))
	case n < leastUnasked, list.Name == "Question", w.namesOtherEntity(list.Name), scripted && !hasFacts:
		return 0
	}
	return count * richnessScore(min(richness, mostUnaskedRichness))
}

// fitsData reports whether a list is named for the entity, or has the values expected of it.
func (w request) fitsData(list structured.List) bool {
	return w.namedIn(list.Name) || w.expects() != "" && hasType(dataFields(list), w.expects())
}

func hasType(fields []Field, typ string) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Type == typ || hasWord(f.Name, typ) })
}

func countFunc[T any](values []T, test func(T) bool) (n int) {
	for _, v := range values {
		if test(v) {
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
		isMoney := field.Type == typePrice || field.Name == currencyField
		essential := !priced && (field.Name == priceField || field.Name == currencyField)
		offered := essential || list.Kind == structured.JSONLD && f.recipe.isHTML() && field.Name != "position" && field.Name != "id" && (!priced || !isMoney)
		taken := has(func(own Field) bool { return own.Name == field.Name && (own.Usual || !f.recipe.isHTML()) })
		if offered && !taken && !shownAlready(f.rows, list, partners, field.Name) {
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
