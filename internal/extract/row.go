package extract

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// newRow types a record's readings.
func (d *document) newRow(fields []Field, readings []reading) Row {
	row := Row{Fields: make(map[string]any, len(fields)), Source: d.source}
	first := ""
	for i, f := range fields {
		text := readings[i].text
		switch {
		case text == "":
		case f.Name == titleField:
			row.Title = text
		case f.Name == urlField:
			row.URL = d.resolve(text)
		default:
			d.set(&row, f, readings[i])
			if first == "" && f.Attr == "" {
				first = text
			}
		}
	}
	if row.Title == "" {
		row.Title = first
	}
	return row
}

// completeTitle replaces a title that the page cuts short with the whole of it, where a tool tip or a picture has it.
func (row *Row) completeTitle(root *html.Node) {
	start := strings.TrimRight(row.Title, ".… ")
	if !strings.HasSuffix(row.Title, "...") && !strings.HasSuffix(row.Title, "…") || start == "" {
		return
	}
	for _, c := range appendCells(nil, cell{el: root}) {
		if len(c.text) > len(start) && len(c.text) < 4*len(row.Title) && strings.HasPrefix(c.text, start) && c.attr != "" && c.text == strings.TrimRight(c.text, ".…") {
			row.keepRaw(titleField, row.Title)
			row.Title = c.text
			return
		}
	}
}

// resolve makes a link absolute. One that is not to a web page gives "".
func (d *document) resolve(href string) string {
	u, err := d.base.Parse(href)
	if err != nil {
		// Browsers forgive a stray percent sign.
		u, err = d.base.Parse(strings.ReplaceAll(href, "%", "%25"))
	}
	if err != nil || u.Scheme != "http" && u.Scheme != "https" && u.Scheme != d.base.Scheme {
		return ""
	}
	return u.String()
}

// identify drops rows that the page shows twice, and gives each of the rest an id made of
// what stays when a list is reordered or repriced: its link, or else the id that
// its data gave it, or else its title.
func identify(rows []Row) []Row {
	rows = dropRepeats(rows)
	keys := make([]string, len(rows))
	// Rows that share a key are told apart by more, and by their order only when nothing else differs.
	more := []func(Row) string{
		func(r Row) string { return cmp.Or(canonical(r.URL), r.ID) },
		func(r Row) string { return r.ID },
		func(r Row) string { return r.Title },
		steadyFields,
	}
	counts := map[string]int{"": len(rows)}
	for _, part := range more {
		next := make(map[string]int, len(rows))
		for i, row := range rows {
			if keys[i] == "" || counts[keys[i]] > 1 {
				if text := part(row); text != "" {
					keys[i] += text + "\n"
				}
			}
			next[keys[i]]++
		}
		if counts = next; len(counts) == len(rows) && counts[""] == 0 {
			break
		}
	}
	clear(counts)
	for i, key := range keys {
		counts[key]++
		sum := sha256.Sum256([]byte(key + strconv.Itoa(counts[key])))
		rows[i].ID = "row_" + hex.EncodeToString(sum[:10])
	}
	return rows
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

// steadyFields are a row's words and dates; its figures and addresses come and go.
func steadyFields(r Row) string {
	var texts []string
	for name, v := range r.Fields {
		if text, ok := v.(string); ok && name != currencyField && !strings.HasPrefix(text, "http") {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

// canonical is a link without the parts that record the visit rather than name the thing.
func canonical(link string) string {
	link, fragment, _ := strings.Cut(link, "#")
	path, query, _ := strings.Cut(link, "?")
	if _, rest, ok := strings.Cut(path, "://"); ok {
		path = strings.TrimPrefix(rest, "www.")
	}
	path, _, _ = strings.Cut(path, ";")
	if slash := strings.LastIndex(path, "/"); slash >= 0 {
		if key, _, ok := strings.Cut(path[slash+1:], "="); ok && tracks(key) {
			path = path[:slash]
		}
	}
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		if key, _, _ := strings.Cut(pair, "="); pair != "" && !tracks(key) {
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

func tracks(key string) bool {
	key = strings.ToLower(strings.Trim(key, "_"))
	switch key {
	case "ref", "referrer", "src", "source", "from", "pos", "position", "rank", "index", "sr", "qid", "queryid", "query_id", "searchid", "search_id",
		"sid", "ss", "psq", "fid", "phpsessid", "jsessionid", "gclid", "fbclid", "spm", "trk", "refid", "ts", "timestamp", "sort", "order", "aff":
		return true
	}
	return strings.HasPrefix(key, "utm_") || strings.Contains(key, "session") || strings.Contains(key, "tracking")
}
