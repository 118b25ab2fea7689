//go:build ignore

// This program writes senses.tsv.gz from WordNet 3.0. Its argument is the folder of Debian's wordnet-base package.
// Each line is one sense: its words, a tab, and the line numbers of the senses that it is a kind of.
package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// listed are WordNet's files of what lists are made of: acts, artifacts, communications, events, foods, groups, places and possessions.
var listed = []string{"04", "06", "10", "11", "13", "14", "15", "21"}

var commonNoun = regexp.MustCompile(`^[a-z]{2,}$`)

type sense struct{ words, parents []string }

func main() {
	data, err := os.ReadFile(filepath.Join(os.Args[1], "data.noun"))
	if err != nil {
		log.Fatal(err)
	}
	senses, lineOf := map[string]sense{}, map[string]int{}
	var kept []string
	for line := range strings.Lines(string(data)) {
		parts := strings.Fields(line)
		if line[0] == ' ' || !slices.Contains(listed, parts[1]) {
			continue
		}
		var s sense
		count, _ := strconv.ParseInt(parts[3], 16, 0)
		for i := range count {
			if word := parts[4+2*i]; commonNoun.MatchString(word) {
				s.words = append(s.words, word)
			}
		}
		for i, part := range parts[:slices.Index(parts, "|")] {
			if part == "@" {
				s.parents = append(s.parents, parts[i+1])
			}
		}
		if senses[parts[0]] = s; len(s.words) > 0 {
			lineOf[parts[0]], kept = len(kept), append(kept, parts[0])
		}
	}
	// A sense that only a phrase names gives way to its own parents.
	var parentLines func(id string) []string
	parentLines = func(id string) (lines []string) {
		for _, parent := range senses[id].parents {
			if line, isKept := lineOf[parent]; isKept {
				lines = append(lines, strconv.Itoa(line))
			} else {
				lines = append(lines, parentLines(parent)...)
			}
		}
		return lines
	}
	var packed bytes.Buffer
	out, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	for _, id := range kept {
		fmt.Fprintf(out, "%s\t%s\n", strings.Join(senses[id].words, " "), strings.Join(parentLines(id), " "))
	}
	out.Close()
	if err := os.WriteFile("senses.tsv.gz", packed.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
