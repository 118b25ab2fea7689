package extract

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// identify drops rows that the page shows twice, and gives each of the rest an id made
// of what stays when a list is reordered or repriced. Until then ID is the data's own key, if any.
func identify(rows []Row) []Row {
	rows = dropRepeats(rows)
	keys, counts := make([]string, len(rows)), make(map[string]int, len(rows))
	tokens := visitTokens(rows)
	for i, row := range rows {
		keys[i] = cmp.Or(canonical(row.URL, tokens...), row.ID)
		counts[keys[i]]++
	}
	tellApart(rows, keys, counts)
	// A row with no link of its own is known by its words, and by its order only when nothing else differs.
	for i, row := range rows {
		if keys[i] == "" || counts[keys[i]] > 1 {
			keys[i] += "\n" + row.ID + "\n" + row.Title + "\n" + stableFields(row)
		}
	}
	clear(counts)
	for i, key := range keys {
		counts[key]++
		sum := sha256.Sum256([]byte(key + "\n" + strconv.Itoa(counts[key])))
		rows[i].ID = "row_" + hex.EncodeToString(sum[:10])
	}
	return rows
}

// tellApart gives back to rows that share a key the parameters that usually record the visit, where those are all that differs: /minutes?from=2024-03.
func tellApart(rows []Row, keys []string, counts map[string]int) {
	fuller, fullCounts := map[int]string{}, map[string]int{}
	for i, row := range rows {
		if counts[keys[i]] < 2 {
			continue
		}
		link, _, _ := strings.Cut(row.URL, "#")
		_, query, _ := strings.Cut(link, "?")
		pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return !mayName(pair) })
		if slices.Sort(pairs); len(pairs) > 0 {
			fuller[i] = keys[i] + strings.Join(pairs, "&")
			fullCounts[fuller[i]]++
		}
	}
	for i, key := range fuller {
		if fullCounts[key] == 1 {
			keys[i] = key
		}
	}
}

// mayName reports whether a parameter is one that some sites use to track and others to name a thing.
func mayName(parameter string) bool {
	key, _, _ := strings.Cut(strings.ToLower(parameter), "=")
	return slices.Contains([]string{"ref", "src", "source", "from", "ts", "timestamp"}, key)
}

// dropRepeats drops linked rows that equal an earlier one, like a carousel's clones.
// Rows without links may well be equal: two like entries in a ledger.
func dropRepeats(rows []Row) []Row {
	last := make(map[[2]string]int, len(rows))
	kept := rows[:0]
	for _, row := range rows {
		key := [2]string{row.URL, row.Title}
		if i, ok := last[key]; ok && row.URL != "" && maps.Equal(kept[i].Fields, row.Fields) {
			continue
		}
		last[key], kept = len(kept), append(kept, row)
	}
	return kept
}

// stableFields are a row's words and dates; its figures, its state and its addresses come and go.
func stableFields(r Row) string {
	var texts []string
	for name, v := range r.Fields {
		if text, ok := v.(string); ok && !strings.HasPrefix(text, "http") && !isVolatileField(name) && !strings.HasSuffix(text, " ago") && !isFigure(text) {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

func isVolatileField(name string) bool {
	return hasWord(name, currencyField, priceField, "saving", "discount", "availability", "stock", "status", "badge", "tag", "rank", "position", "updated", "last")
}

// isFigure reports whether text is an amount that stayed text because it reads two ways.
func isFigure(text string) bool {
	typ := textType(text)
	return typ == typePrice || typ == typeRating || typ == typeNumber && strings.ContainsAny(text, ".,")
}

// visitTokens are the random-looking parameters that all the rows' links share, and that so name none of them.
func visitTokens(rows []Row) []string {
	const shortest, most = 8, 20
	if len(rows) < 2 {
		return nil
	}
	link, _, _ := strings.Cut(rows[0].URL, "#")
	_, query, _ := strings.Cut(link, "?")
	pairs := strings.Split(query, "&")
	return slices.DeleteFunc(pairs[:min(len(pairs), most)], func(pair string) bool {
		_, text, _ := strings.Cut(pair, "=")
		return len(text) < shortest || !hasDigit(text) || !hasLetter(text) || strings.ContainsAny(text, "+/.") ||
			slices.ContainsFunc(rows, func(r Row) bool { return r.URL != "" && !strings.Contains(r.URL, pair) })
	})
}

// canonical is a link without the parts that record the visit rather than name the thing.
func canonical(link string, tokens ...string) string {
	link, fragment, _ := strings.Cut(link, "#")
	path, query, _ := strings.Cut(link, "?")
	if _, rest, ok := strings.Cut(path, "://"); ok {
		path = strings.TrimPrefix(rest, "www.")
	}
	path, _, _ = strings.Cut(path, ";")
	if slash := strings.LastIndex(path, "/"); slash >= 0 {
		if last := path[slash+1:]; strings.Contains(last, "=") && tracks(last) {
			path = path[:slash]
		}
	}
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" && !tracks(pair) && !slices.Contains(tokens, pair) {
			kept = append(kept, pair)
		}
	}
	slices.Sort(kept)
	if strings.Contains(fragment, "=") && !strings.Contains(fragment, "/") {
		fragment = ""
	}
	if path == "" {
		return ""
	}
	return strings.TrimSuffix(path, "/") + "?" + strings.Join(kept, "&") + "#" + fragment
}

func tracks(parameter string) bool {
	key, text, _ := strings.Cut(strings.ToLower(parameter), "=")
	switch key {
	case "sid", "s":
		return len(text) >= 32 // a session; a short one may be the thing's own number
	case "src":
		return !strings.Contains(text, ".") // else a file for a viewer to show
	case "ref_", "referrer", "pos", "position", "rank", "sr", "qid", "queryid", "query_id", "searchid", "search_id",
		"_pos", "_sid", "_ss", "_psq", "_fid", "phpsessid", "jsessionid", "gclid", "fbclid", "spm", "trk", "refid", "sort", "aff":
		return true
	}
	return mayName(key) || strings.HasPrefix(key, "utm_") || strings.Contains(key, "session") && len(text) >= 16 || strings.Contains(key, "tracking")
}
