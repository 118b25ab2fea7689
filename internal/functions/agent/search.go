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

// index ranks tools by the words of a task, with BM25F: a word counts for more the rarer it is among the tools,
// and the shorter and more telling the field that has it.
type index struct {
	tools []*op.Op
	// postings gives, for a stem, the tools that have it and its weighted frequency in each.
	postings map[string][]posting
	// nameLengths are the numbers of words in the tools' names.
	nameLengths []int
}

type posting struct {
	tool      int
	frequency float64
	inName    bool
}

// A tool's fields, and their weights. The name says what a tool is; its parameters only hint at what it can do.
const (
	nameField = iota
	descriptionField
	parametersField
	fieldCount
)

var fieldWeights = [fieldCount]float64{nameField: 3, descriptionField: 1, parametersField: 0.5}

const (
	// saturation and lengthPenalty are BM25's k1 and b, at their usual values.
	saturation    = 1.2
	lengthPenalty = 0.75
	// nameCoverage is the bonus for a tool whose whole name the task uses. It parts "list calls" from "list call events".
	nameCoverage = 0.5
)

func (set *toolset) newIndex() *index {
	ix := &index{tools: set.offered, postings: map[string][]posting{}}
	stems := stemmer{}
	fields := make([][fieldCount][]string, len(ix.tools))
	var meanLength [fieldCount]float64
	for i, o := range ix.tools {
		fields[i] = [fieldCount][]string{stems.of(o.Name), stems.of(o.Description), stems.of(parameterText(o))}
		ix.nameLengths = append(ix.nameLengths, len(fields[i][nameField]))
		for f, terms := range fields[i] {
			meanLength[f] += float64(len(terms)) / float64(len(ix.tools))
		}
	}
	for i := range ix.tools {
		frequencies := map[string]float64{}
		for f, terms := range fields[i] {
			for _, term := range terms {
				frequencies[term] += fieldWeights[f] / (1 - lengthPenalty + lengthPenalty*float64(len(terms))/meanLength[f])
			}
		}
		for term, frequency := range frequencies {
			ix.postings[term] = append(ix.postings[term], posting{i, frequency, slices.Contains(fields[i][nameField], term)})
		}
	}
	return ix
}

func parameterText(o *op.Op) string {
	var text strings.Builder
	for name, property := range gjson.GetBytes(o.InputSchema(), "properties").ForEach {
		text.WriteString(name.Str + " " + property.Get("description").Str + " " + property.Get("enum").Raw + " ")
	}
	return text.String()
}

// search gives the tools that share a word with the task, best first. A tool's exact name comes before all.
func (ix *index) search(task string) []*op.Op {
	scores, named := map[int]float64{}, map[int]int{}
	terms := stemmer{}.of(task)
	slices.Sort(terms)
	for _, term := range slices.Compact(terms) {
		having := float64(len(ix.postings[term]))
		rarity := math.Log(1 + (float64(len(ix.tools))-having+0.5)/(having+0.5))
		for _, p := range ix.postings[term] {
			scores[p.tool] += rarity * p.frequency / (saturation + p.frequency)
			if p.inName {
				named[p.tool]++
			}
		}
	}
	for tool, count := range named {
		scores[tool] *= 1 + nameCoverage*float64(count)/float64(ix.nameLengths[tool])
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
