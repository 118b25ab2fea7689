// Package nouns knows which English nouns name kinds of which others. Its table is generated from
// Princeton University's WordNet 3.0, whose terms are in the file LICENSE beside it.
package nouns

//go:generate go run generate.go /usr/share/wordnet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed senses.tsv.gz
var packed []byte

// A table numbers the senses.
type table struct {
	senses  map[string][]int // by noun
	parents [][]int          // by sense: those that it is a kind of
}

var load = sync.OnceValue(func() table {
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		panic(err)
	}
	t := table{senses: map[string][]int{}}
	for lines := bufio.NewScanner(unpacked); lines.Scan(); {
		nouns, numbers, _ := strings.Cut(lines.Text(), "\t")
		for noun := range strings.FieldsSeq(nouns) {
			t.senses[noun] = append(t.senses[noun], len(t.parents))
		}
		var parents []int
		for number := range strings.FieldsSeq(numbers) {
			parent, _ := strconv.Atoi(number)
			parents = append(parents, parent)
		}
		t.parents = append(t.parents, parents)
	}
	return t
})

// sensesOf takes a lower-case noun or its regular plural.
func sensesOf(noun string) []int {
	for _, ending := range [][2]string{{"s", ""}, {"es", ""}, {"ies", "y"}} {
		if root, ok := strings.CutSuffix(noun, ending[0]); ok && load().senses[root+ending[1]] != nil {
			return load().senses[root+ending[1]]
		}
	}
	return load().senses[noun]
}

// Senses counts a noun's meanings. It is 0 for a word that is no English noun.
func Senses(noun string) int { return len(sensesOf(noun)) }

// Same reports whether two nouns share a meaning, as "films" and "movie" do.
func Same(a, b string) bool { return overlap(sensesOf(a), sensesOf(b)) }

// KindOf reports whether a noun names a kind of another in some meaning, as "suitcases" does of "luggage".
func KindOf(narrow, broad string) bool {
	const farthest = 3 // steps; further up, everything is a kind of something
	level, wanted := sensesOf(narrow), sensesOf(broad)
	for range farthest {
		var above []int
		for _, sense := range level {
			above = append(above, load().parents[sense]...)
		}
		if level = above; overlap(level, wanted) {
			return true
		}
	}
	return false
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(sense int) bool { return slices.Contains(b, sense) })
}
