package value

import "strings"

// Rating is a score. Best is the top of its scale, or 0 where the text gives none.
type Rating struct{ Value, Best float64 }

const starWords = "star stars stern sterne sternen étoile étoiles estrella estrellas estrelas stelle sterren звезд звёзд"

// FindRating returns the first rating in text, such as "4.5 out of 5 stars", "8,7/10", "4 stars" or "★★★☆☆".
func FindRating(text string) (Rating, Span, bool) {
	for n, ok := findNumeral(text, 0); ok; n, ok = findNumeral(text, n.End) {
		if r, _ := runeBefore(text, n.Start); n.value > 100 || n.padded || r == '/' || !startsToken(text, n.Start) {
			continue
		}
		rating, end := Rating{Value: n.value}, n.End
		at := skip(text, end, "")
		if stars := skipRune(text, skipWord(text, at, starWords), "★⭐"); stars > at && n.value <= 5 {
			end, at = stars, skip(text, stars, "★☆⭐")
		}
		link := skipRune(text, skipWord(text, skip(text, skipWord(text, at, "out"), ""), "of von sur de su van av af из z"), "/")
		best := scanNumeral(text, skip(text, link, ""))
		isScale := best.value == 5 || best.value == 10 || best.value == 100
		if link > at && isScale && n.value <= best.value && skipRune(text, best.End, "/") == best.End {
			stars := skipWord(text, skip(text, best.End, ""), starWords)
			hasStars := stars > skip(text, best.End, "")
			// "1 of 5" counts pages; a rating has a fraction, a slash, "out of" or stars.
			if n.decimal || hasStars || end > n.End || text[at] == '/' || skipWord(text, at, "out") > at {
				rating.Best, end = best.value, best.End
				if hasStars {
					end = stars
				}
			}
		}
		if end > n.End {
			return rating, Span{n.Start, end}, true
		}
	}
	return findStars(text)
}

// findStars reads a row of star characters.
func findStars(text string) (Rating, Span, bool) {
	start := strings.Index(text, "★")
	if start < 0 {
		return Rating{}, Span{}, false
	}
	row := text[start:skipBack(text, skip(text, start, "★☆"), "")]
	full, empty := strings.Count(row, "★"), strings.Count(row, "☆")
	if full+empty != 5 {
		return Rating{}, Span{}, false
	}
	return Rating{float64(full), 5}, Span{start, start + len(row)}, true
}
