package extract_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	casing "golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"errand/internal/research/extract"
)

// floors are the figures in docs/accuracy.md, by set. A change that raises one raises it in both places.
var floors = map[string]map[string]float64{
	setLists:   {"f1": 0.990, "exact": 0.946, "title": 0.966, "fields": 0.977, "empty": 1, "next": 0.975},
	setLearnt:  {"f1": 0.952, "exact": 0.826, "title": 0.940, "fields": 0.961},
	setHeldOut: {"f1": 0.886, "exact": 0.609, "title": 0.821, "fields": 0.888},
	setUnseen:  {"f1": 0.930, "exact": 0.833, "title": 0.803, "fields": 0.888},
	setTexts:   {"empty": 0.854},
}

// TestAccuracy scores the engine on each set of saved pages. With -v it names the pages that are not read perfectly, bar those held out.
func TestAccuracy(t *testing.T) {
	cases := savedCases(t)
	for _, set := range slices.Sorted(maps.Keys(floors)) {
		t.Run(set, func(t *testing.T) {
			checkFloors(t, floors[set], slices.DeleteFunc(slices.Clone(cases), func(c savedCase) bool { return c.set != set }))
		})
	}
}

// floorsWithoutEntity are the figures for lists that are asked for by another word than their label's.
var floorsWithoutEntity = map[string]map[string]float64{
	setLists:  {"f1": 0.983, "exact": 0.940, "title": 0.959, "fields": 0.970, "empty": 1},
	setLearnt: {"f1": 0.946, "exact": 0.826, "title": 0.938, "fields": 0.960},
}

// TestAccuracyWithoutEntity asks by a word that says nothing, and by one that has nothing to do with the pages.
func TestAccuracyWithoutEntity(t *testing.T) {
	cases := savedCases(t)
	for _, set := range slices.Sorted(maps.Keys(floorsWithoutEntity)) {
		for _, entity := range []string{"item", "specimen"} {
			t.Run(set+"/"+entity, func(t *testing.T) {
				var asked []savedCase
				for _, c := range cases {
					if c.set == set && c.Next == nil {
						c.askedAs = entity
						asked = append(asked, c)
					}
				}
				checkFloors(t, floorsWithoutEntity[set], asked)
			})
		}
	}
}

func checkFloors(t *testing.T, floors map[string]float64, cases []savedCase) {
	total := map[string]mark{}
	for _, c := range cases {
		marks, perfect := c.score(t, c.load(t)), true
		for figure, m := range marks {
			total[figure] = mark{total[figure].got + m.got, total[figure].of + m.of}
			perfect = perfect && m.got == m.of
		}
		if !perfect && !c.heldOut() {
			t.Logf("%s (%s): %v", c.ID, c.Entity, marks)
		}
	}
	t.Logf("total of %d pages: %v", len(cases), total)
	const rounding = 0.0005
	for figure, floor := range floors {
		if got := total[figure].share(); !(got+rounding >= floor) {
			t.Errorf("%s fell from %.3f to %.3f", figure, floor, got)
		}
	}
}

// A mark is what a page, or a set of them, earned towards one figure.
type mark struct{ got, of float64 }

func (m mark) share() float64 { return m.got / m.of }
func (m mark) String() string { return fmt.Sprintf("%.3f", m.share()) }

func point(earned bool) float64 {
	if earned {
		return 1
	}
	return 0
}

func (c *savedCase) score(t testing.TB, p extract.Page) map[string]mark {
	res, err := extract.Read(t.Context(), p, extract.Options{Entity: cmp.Or(c.askedAs, c.Entity, "item")})
	if err != nil {
		t.Fatalf("%s: %v", c.ID, err)
	}
	switch {
	case c.Next != nil: // its share of an F1
		right := slices.ContainsFunc(*c.Next, func(next string) bool { return res.Next != "" && plainURL(next) == plainURL(res.Next) })
		return map[string]mark{"next": {2 * point(right), point(res.Next != "") + point(len(*c.Next) > 0)}}
	case len(c.Records) == 0 && c.selectors != nil:
		t.Fatalf("%s: the label selects nothing", c.ID)
	case len(c.Records) == 0:
		return map[string]mark{"empty": {point(len(res.Rows) <= 1), 1}}
	}
	return scoreRows(c.Records, res.Rows)
}

func plainURL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	query, _ := url.ParseQuery(strings.ReplaceAll(u.RawQuery, ";", "%3B"))
	return strings.ToLower(u.Host) + cmp.Or(u.Path, "/") + "?" + query.Encode()
}

// scoreRows matches rows to records one to one: a row matches a record when its text holds the record's name.
func scoreRows(records [][]string, rows []extract.Row) map[string]mark {
	truth, labels := make([][]string, len(records)), 0
	for i, record := range records {
		for _, text := range record {
			truth[i], labels = append(truth[i], fold(text)), labels+1
		}
	}
	content := make([][]string, len(rows))
	for j, row := range rows {
		content[j] = rowValues(row)
	}
	matches := matchRows(truth, content)
	titles, values := 0.0, 0.0
	for i, j := range matches {
		titles += point(standsAlone(truth[i][0], fold(rows[j].Title), truth[i]))
		for _, label := range truth[i] {
			values += point(slices.ContainsFunc(content[j], func(v string) bool { return standsAlone(label, v, truth[i]) }))
		}
	}
	f1 := 2 * float64(len(matches)) / float64(len(truth)+len(rows))
	return map[string]mark{"f1": {f1, 1}, "exact": {point(f1 == 1), 1}, "title": {titles / float64(len(truth)), 1}, "fields": {values / float64(labels), 1}}
}

// matchRows gives the row of each record. The best pairs go first, so that a name inside another does not take its row.
func matchRows(truth, content [][]string) map[int]int {
	var pairs [][5]int
	for j := range content {
		text := strings.Join(content[j], "")
		for i, record := range truth {
			if !strings.Contains(text, record[0]) {
				continue
			}
			held := 0
			for _, label := range record {
				held += int(point(strings.Contains(text, label)))
			}
			pairs = append(pairs, [5]int{-held, -utf8.RuneCountInString(record[0]), max(i-j, j-i), i, j})
		}
	}
	slices.SortFunc(pairs, func(a, b [5]int) int { return slices.Compare(a[:], b[:]) })
	matches, taken := map[int]int{}, map[int]bool{}
	for _, pair := range pairs {
		i, j := pair[3], pair[4]
		if _, matched := matches[i]; !matched && !taken[j] {
			matches[i], taken[j] = j, true
		}
	}
	return matches
}

func rowValues(row extract.Row) []string {
	values := []string{fold(row.Title)}
	for _, name := range slices.Sorted(maps.Keys(row.Fields)) {
		if number, ok := row.Fields[name].(float64); ok {
			values = append(values, strconv.FormatFloat(number, 'f', -1, 64))
		} else {
			values = append(values, fold(fmt.Sprint(row.Fields[name])))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(row.Raw)) {
		values = append(values, fold(row.Raw[name]))
	}
	return values
}

// standsAlone reports whether a value holds a label, little more, and none of the record's other labels.
func standsAlone(label, value string, record []string) bool {
	if !strings.Contains(value, label) || utf8.RuneCountInString(value) > 2*utf8.RuneCountInString(label)+20 {
		return false
	}
	rest := strings.Replace(value, label, "\x00", 1)
	return !slices.ContainsFunc(record, func(other string) bool {
		return utf8.RuneCountInString(other) > 2 && !strings.Contains(label, other) && strings.Contains(rest, other)
	})
}

func fold(text string) string {
	return strings.Join(strings.Fields(casing.Fold().String(norm.NFKC.String(text))), "")
}

// BenchmarkRules reports what the figures lose without each rule, in pages. It leaves the held-out pages alone.
func BenchmarkRules(b *testing.B) {
	lost := map[string]map[string]float64{}
	for _, c := range savedCases(b) {
		if c.heldOut() || c.Next != nil {
			continue
		}
		p := c.load(b)
		with := c.score(b, p)
		for name := range extract.WithoutEachRule() {
			if lost[name] == nil {
				lost[name] = map[string]float64{}
			}
			for figure, without := range c.score(b, p) {
				if change := with[figure].got - without.got; change != 0 {
					lost[name][figure] += change
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		fmt.Print(name)
		for _, figure := range slices.Sorted(maps.Keys(lost[name])) {
			fmt.Printf(" %s %+.1f", figure, lost[name][figure])
		}
		fmt.Println()
	}
}
