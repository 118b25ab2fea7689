package reader

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"errand/internal/base/value"
	"errand/internal/research/crawl"
)

const (
	// gapMark stands where passages were left out.
	gapMark = "[…]\n\n"
	// longPassage is the size, in bytes, past which a list, a table or unbroken text is searched line by line.
	longPassage = 1500
	// nearBest is the share of the best passage's score that another needs to be kept.
	nearBest = 0.7
	// pageLevel puts a PDF's page mark below any heading.
	pageLevel = 7
)

// A passage is a paragraph, a heading, a block of code, or a line of something longer.
type passage struct {
	text  string // with the line breaks after it
	level int    // of a heading or a page mark; otherwise 0
	under int    // the heading, page mark or table head that it stands under, or -1
}

// Narrow keeps only the passages about the words of query, and says so. An empty query keeps everything.
func (p Page) Narrow(query string) Page {
	if strings.TrimSpace(query) == "" {
		return p
	}
	note := "Only the passages about the words to find are given."
	p.Content = find(p.Content, query)
	if p.Content == "" {
		note = "No passage has any of the words to find."
	}
	p.Note = strings.TrimSpace(p.Note + " " + note)
	return p
}

// find keeps the passages that are most about the words of query, in the page's order, each under its headings.
func find(markdown, query string) string {
	passages := splitPassages(markdown)
	scores := scorePassages(passages, query)
	best := slices.Max(append(scores, 0))
	if best == 0 {
		return ""
	}
	kept := make([]bool, len(passages))
	for i, score := range scores {
		for at := i; score >= nearBest*best && at >= 0 && !kept[at]; at = passages[at].under {
			kept[at] = true
		}
	}
	var found strings.Builder
	for i, p := range passages {
		if !kept[i] {
			continue
		}
		isNextLine := i > 0 && !strings.HasSuffix(passages[i-1].text, "\n\n") && !strings.HasSuffix(found.String(), "\n\n")
		continuesTable := isNextLine && strings.HasPrefix(p.text, "|") // a mark would end it
		if i > 0 && !kept[i-1] && !continuesTable {
			if found.Len() > 0 && !strings.HasSuffix(found.String(), "\n\n") {
				found.WriteString("\n")
			}
			found.WriteString(gapMark)
		}
		found.WriteString(p.text)
	}
	return strings.TrimRight(found.String(), "\n")
}

// scorePassages adds up the query's words that each passage, or its nearest heading, has. A rare word counts for more.
func scorePassages(passages []passage, query string) []float64 {
	words := slices.Compact(slices.Sorted(slices.Values(crawl.Keywords(value.Fold(query)))))
	has := make([][]bool, len(passages))
	counts := make([]float64, len(words))
	for i, p := range passages {
		text := value.Fold(p.text)
		own := crawl.Keywords(text)
		has[i] = make([]bool, len(words))
		for w, word := range words {
			unspaced := utf8.RuneCountInString(word) < len(word) // other scripts than Latin may put no space around a word
			if slices.Contains(own, word) || unspaced && strings.Contains(text, word) {
				has[i][w] = true
				counts[w]++
			}
		}
	}
	scores := make([]float64, len(passages))
	for i, p := range passages {
		section := p.under
		if section >= 0 && passages[section].level == 0 { // a table's head
			section = passages[section].under
		}
		// The title is about the whole page, and so it picks out no part of it.
		inSection := section >= 0 && passages[section].level > 1 && passages[section].level < pageLevel
		for w := range words {
			if has[i][w] || inSection && has[section][w] {
				scores[i] += math.Log(1 + float64(len(passages))/counts[w])
			}
		}
	}
	return scores
}

func splitPassages(markdown string) (passages []passage) {
	heading := -1
	add := func(text string, under int) { passages = append(passages, passage{text: text, under: under}) }
	for _, lines := range paragraphs(markdown) {
		text := strings.Join(lines, "")
		switch level := levelOf(text); {
		case level > 0:
			for heading >= 0 && passages[heading].level >= level {
				heading = passages[heading].under
			}
			passages = append(passages, passage{text, level, heading})
			heading = len(passages) - 1
		case len(text) <= longPassage || isFence(text):
			add(text, heading)
		case len(lines) > 2 && strings.HasPrefix(lines[1], "|-"):
			add(lines[0]+lines[1], heading)
			head := len(passages) - 1
			for _, row := range lines[2:] {
				add(row, head)
			}
		default:
			for _, run := range runsOf(lines) {
				add(run, heading)
			}
		}
	}
	return passages
}

// paragraphs splits at empty lines, except in code, and around headings. The empty lines go with the line before them.
func paragraphs(markdown string) (all [][]string) {
	inCode, ended := false, true
	for line := range strings.Lines(markdown) {
		if !inCode && strings.TrimSpace(line) == "" {
			if len(all) > 0 && !ended {
				last := all[len(all)-1]
				last[len(last)-1] += "\n"
			}
			ended = true
			continue
		}
		if ended || !inCode && levelOf(line) > 0 {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], line)
		inCode, ended = inCode != isFence(line), false
	}
	return all
}

// runsOf joins lines that were only wrapped: a run ends before an item of a list, or after a sentence once it is long enough.
func runsOf(lines []string) (runs []string) {
	run := ""
	for i, line := range lines {
		run += line
		endsSentence := strings.HasSuffix(strings.TrimSpace(line), ".") && len(run) >= longPassage/5
		if i+1 == len(lines) || endsSentence || len(run) >= longPassage/2 || strings.HasPrefix(lines[i+1], "- ") {
			runs, run = append(runs, run), ""
		}
	}
	return runs
}

func isFence(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "```") }

func levelOf(text string) int {
	if strings.HasPrefix(text, pageMark) {
		return pageLevel
	}
	title := strings.TrimLeft(text, "#")
	if level := len(text) - len(title); level < pageLevel && strings.HasPrefix(title, " ") {
		return level
	}
	return 0
}
