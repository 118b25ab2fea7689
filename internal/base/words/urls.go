package words

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// urlPattern matches an address, and the word that introduces it.
var urlPattern = sync.OnceValue(func() *regexp.Regexp {
	const lead = `(?:\b(?i:(?:listed |sold |found |shown )?(on|at|from|in|via|using|and|or)|(?:source|url|site):)\s*)?`
	return regexp.MustCompile(lead + `[<("']?((?i:https?)://[^\s<>"]+|\b(?:[a-z0-9-]+\.)+[a-z]{2,}\b(?:/[^\s<>"]*)?)[>"]?`)
})

// CutURLs returns the web addresses that an English text names, and the text without them.
// "On example.com" and "example.com/jobs" name a site; "node.js" and "jobs at booking.com" do not.
func CutURLs(text string) (rest string, urls []string) {
	var kept strings.Builder
	done := 0
	for _, m := range urlPattern().FindAllStringSubmatchIndex(text, -1) {
		address := strings.TrimRight(text[m[4]:m[5]], ".,;:!?'")
		for strings.HasSuffix(address, ")") && strings.Count(address, ")") > strings.Count(address, "(") {
			address = address[:len(address)-1]
		}
		if !strings.Contains(address, "://") {
			lead := ""
			if m[2] >= 0 {
				lead = strings.ToLower(text[m[2]:m[3]])
			}
			continuesList := lead != "" && len(urls) > 0
			labelled := strings.Contains(text[m[0]:m[4]], ":")
			if !namesSite(address, lead == "on" || lead == "from" || lead == "via" || continuesList || labelled) {
				continue
			}
			address = "https://" + address
		}
		kept.WriteString(text[done:m[0]] + " ")
		urls, done = append(urls, address), m[1]
	}
	return kept.String() + text[done:], urls
}

func namesSite(address string, introduced bool) bool {
	host, _, hasPath := strings.Cut(address, "/")
	suffix, public := publicsuffix.PublicSuffix(host)
	isDomain := public || suffix == "test" || suffix == "example"
	return isDomain && (introduced || hasPath || strings.HasPrefix(host, "www."))
}
