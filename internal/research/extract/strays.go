package extract

import "slices"

// withoutAdverts drops the tiles among priced rows that have no price and lead to another sort of page than any of those.
func withoutAdverts(rows []Row) []Row {
	const mostShapes = 2
	unpriced := func(row Row) bool { return row.Fields[priceField] == nil }
	if strays := countFunc(rows, unpriced); strays == 0 || float64(len(rows)-strays) < nearlyAll*float64(len(rows)) {
		return rows
	}
	shapes := map[string]bool{}
	for _, row := range rows {
		if !unpriced(row) {
			shapes[addressShape(row.URL)] = true
		}
	}
	if len(shapes) > mostShapes {
		return rows
	}
	return slices.DeleteFunc(rows, func(row Row) bool {
		return unpriced(row) && row.Fields[availabilityField] == nil && row.URL != "" && !shapes[addressShape(row.URL)]
	})
}

// withoutRemarks drops the unlinked words that stand before or after rows whose titles are dates: a header, a note.
func withoutRemarks(rows []Row) []Row {
	if len(rows) < 4 || !isDay(rows[len(rows)/2].Title) {
		return rows
	}
	isEntry := func(row Row) bool {
		return row.URL != "" || hasDigit(row.Title) && len(row.Title) <= maxTyped || len(row.Fields) > 2
	}
	for !isEntry(rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
	}
	return rows[slices.IndexFunc(rows, isEntry):]
}
