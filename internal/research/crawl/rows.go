package crawl

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"errand/internal/research/extract"
)

// rowSet holds the fingerprint of each row that a walk has given, by the hash of its id.
type rowSet map[uint64]int64

func keyOf(id string) uint64 { return hashOf([]byte(id)) }

// add returns the rows that are new. A row's link identifies it; two rows without one may share a
// title, and so an id, across pages, and are then both kept if they say different things.
func (s rowSet) add(rows []extract.Row, numbering []string) []extract.Row {
	fresh := rows[:0]
	for _, row := range rows {
		fingerprint := Fingerprint(row, numbering...)
		known, seen := s[keyOf(row.ID)]
		for seen && row.URL == "" && known != fingerprint {
			row.ID = DeriveID(row.ID, "namesake")
			known, seen = s[keyOf(row.ID)]
		}
		if !seen {
			s[keyOf(row.ID)] = fingerprint
			fresh = append(fresh, row)
		}
	}
	return fresh
}

// DeriveID makes a stable row id for a row whose own id is taken.
func DeriveID(id, distinction string) string {
	sum := sha256.Sum256([]byte(id + "\x00" + distinction))
	return "row_" + hex.EncodeToString(sum[:8])
}

// Fingerprint sums up what a row says, leaving out how long ago it came and the fields that number its list.
// It is stored, so its value for a given row must not change.
func Fingerprint(row extract.Row, numbering ...string) int64 {
	var scratch [256]byte
	sum := hashOf(append(append(append(scratch[:0], row.Title...), 0), row.URL...))
	for name, value := range row.Fields {
		if slices.Contains(numbering, name) {
			continue
		}
		text := append(append(scratch[:0], name...), 0)
		switch value := value.(type) {
		case string:
			if row.URL != "" { // without a link, its age may be all that tells a row from another
				value = ageless(value)
			}
			text = append(text, value...)
		case float64:
			text = strconv.AppendFloat(text, value, 'g', -1, 64)
		default:
			text = append(text, fmt.Sprint(value)...)
		}
		sum += hashOf(text)
	}
	return int64(sum >> 1)
}

var age = regexp.MustCompile(`(?i)\b(((about|over|almost|less than) )?(\d+\+? ?[a-z]+ |(an?|one|a few) [a-z]+ |moments )+ago|just now|today|yesterday)\b`)

// ageless drops such words as "3 hours ago", which change while the row does not.
func ageless(text string) string {
	for _, sign := range [...]string{"ago", "Ago", "AGO", "now", "Now", "oday", "ODAY", "terday", "TERDAY"} {
		if strings.Contains(text, sign) { // far cheaper than the pattern, which few values need
			return age.ReplaceAllString(text, "")
		}
	}
	return text
}

// numbering names the fields of a page whose values are each row's place in the list, after so many earlier rows.
// The name must say so too, since a price or a count may run 1, 2, 3 by chance.
func numbering(rows []extract.Row, earlier int, laterPage bool) (fields []string) {
	for _, name := range []string{"rank", "position", "index"} {
		first, consecutive := countsUp(rows, name)
		atTop := first <= 1
		// Rows that an earlier page repeated, or tied with, put the count out by less than a page.
		carriesOn := earlier > 0 && max(first-earlier, earlier-first) <= len(rows)
		if consecutive && (atTop || carriesOn || laterPage && len(rows) > 1) {
			fields = append(fields, name)
		}
	}
	return fields
}

// countsUp tells whether a field goes up by one in each row. A tie repeats the place before it.
func countsUp(rows []extract.Row, field string) (first int, ok bool) {
	var previous int
	for i, row := range rows {
		value, has := row.Fields[field]
		if !has {
			return 0, false
		}
		place, err := strconv.Atoi(strings.Trim(fmt.Sprint(value), "#.=)stndrh "))
		if i == 0 {
			first, previous = place, place
		}
		if err != nil || place < 0 || place != first+i && place != previous && place != previous+1 {
			return 0, false
		}
		previous = place
	}
	return first, len(rows) == 1 || previous > first
}

// hashOf stirs FNV's result, whose low differences would otherwise cancel out in a sum.
func hashOf(text []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(text)
	sum := hash.Sum64()
	return (sum ^ sum>>32) * 0x9E3779B97F4A7C15
}
