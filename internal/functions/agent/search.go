package agent

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"errand/internal/base/words"
	"errand/internal/core/op"
)

// index ranks tools by the words of a task, with BM25 on each of a tool's fields: a word counts for more the rarer it is
// in that field among the tools, and the shorter the field that has it.
type index struct {
	tools []*op.Op
	// postings gives, for a stem, what it adds to the score of each tool that has it.
	postings map[string][]posting
}

type posting struct {
	tool  int
	score float64
	// ofName is the part of the tool's name that the stem is, or 0.
	ofName float64
}

// fields are what is searched of a tool. Its name says what it is; its parameters only hint at what it can do.
var fields = []struct {
	text   func(*tool) string
	weight float64
	isName bool
}{
	{func(t *tool) string { return t.Name }, 1, true},
	{descriptionText, 0.6, false},
	{parameterText, 0.5, false},
}

const (
	// saturation and lengthPenalty are BM25's k1 and b, at their usual values.
	saturation    = 1.2
	lengthPenalty = 0.75
	// nameCoverage is the bonus for a tool whose whole name the task uses. It parts "list calls" from "list call events".
	nameCoverage = 1.0
)

func (set *toolset) newIndex() *index {
	ix := &index{tools: set.offered, postings: map[string][]posting{}}
	stems, count := stemmer{}, float64(len(ix.tools))
	for _, field := range fields {
		frequencies, lengths := map[string]map[int]float64{}, make([]float64, len(ix.tools))
		var meanLength float64
		for i, o := range ix.tools {
			for _, stem := range stems.of(field.text(set.byName[o.Name])) {
				if frequencies[stem] == nil {
					frequencies[stem] = map[int]float64{}
				}
				frequencies[stem][i]++
				lengths[i]++
			}
			meanLength += lengths[i] / count
		}
		for stem, byTool := range frequencies {
			having := float64(len(byTool))
			rarity := math.Log(1 + (count-having+0.5)/(having+0.5))
			for i, frequency := range byTool {
				damping := saturation * (1 - lengthPenalty + lengthPenalty*lengths[i]/meanLength)
				p := posting{tool: i, score: field.weight * rarity * frequency / (frequency + damping)}
				if field.isName {
					p.ofName = frequency / lengths[i]
				}
				ix.postings[stem] = append(ix.postings[stem], p)
			}
		}
	}
	return ix
}

// descriptionText includes a function's method, since a task says "get" where an API says "fetch" or "list".
func descriptionText(t *tool) string {
	if f, ok := t.source.(*functionSource); ok {
		return t.Description + " " + f.Value.Method
	}
	return t.Description
}

func parameterText(o *tool) string {
	var text strings.Builder
	for name, property := range gjson.GetBytes(o.InputSchema(), "properties").ForEach {
		text.WriteString(name.Str + " " + property.Get("description").Str + " " + property.Get("enum").Raw + " ")
	}
	return text.String()
}

// search gives the tools that share a word with the task, best first. A tool's exact name comes before all.
func (ix *index) search(task string) []*op.Op {
	scores, covered := map[int]float64{}, map[int]float64{}
	stems := stemmer{}.of(task)
	slices.Sort(stems)
	for _, stem := range slices.Compact(stems) {
		for _, p := range ix.postings[stem] {
			scores[p.tool] += p.score
			covered[p.tool] += p.ofName
		}
	}
	for tool := range scores {
		scores[tool] *= 1 + nameCoverage*covered[tool]
	}
	if exact := slices.IndexFunc(ix.tools, func(o *op.Op) bool { return o.Name == strings.TrimSpace(task) }); exact >= 0 {
		scores[exact] = math.Inf(1)
	}
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	found := make([]*op.Op, len(ranked))
	for i, tool := range ranked {
		found[i] = ix.tools[tool]
	}
	return found
}

// stemmer remembers the stems of the words that it has seen, since an API's tools repeat few words many times.
type stemmer map[string]string

// of gives the stems of a text's words, without those of grammar. Words written together in camel case are parted.
func (known stemmer) of(text string) (stems []string) {
	var parted strings.Builder
	var previous rune
	for _, r := range text {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			parted.WriteByte(' ')
		}
		parted.WriteRune(r)
		previous = r
	}
	for _, word := range words.Texts(parted.String()) {
		if words.Stop(word) {
			continue
		}
		if known[word] == "" {
			known[word] = words.Stem(word)
		}
		stems = append(stems, known[word])
	}
	return stems
}
