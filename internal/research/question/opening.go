package question

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

var urlPattern = sync.OnceValue(func() *regexp.Regexp {
	const lead = `(?:\b(?i:(?:listed |sold |found |shown )?(on|at|from|in|via|using|and|or)|(?:source|url|site):)\s*)?`
	return regexp.MustCompile(lead + `[<("']?((?i:https?)://[^\s<>"]+|\b(?:[a-z0-9-]+\.)+[a-z]{2,}\b(?:/[^\s<>"]*)?)[>"]?`)
})

// URLs returns the addresses that a search or a follow-up would read from a text.
func URLs(text string) []string {
	_, urls := cutURLs(text)
	return urls
}

// cutURLs takes the addresses out of a question, with the word that introduces each.
func cutURLs(text string) (rest string, urls []string) {
	var kept strings.Builder
	done := 0
	for _, m := range urlPattern().FindAllStringSubmatchIndex(text, -1) {
		address := strings.TrimRight(text[m[4]:m[5]], ".,;:!?'")
		for strings.HasSuffix(address, ")") && strings.Count(address, ")") > strings.Count(address, "(") {
			address = address[:len(address)-1]
		}
		if !strings.Contains(address, "://") {
			// "node.js" and "jobs at booking.com" name no site; "on example.com" and "example.com/jobs" do.
			host, _, hasPath := strings.Cut(address, "/")
			suffix, known := publicsuffix.PublicSuffix(host)
			introduced := m[2] >= 0 && (among(strings.ToLower(text[m[2]:m[3]]), "on|from|via") || len(urls) > 0) || strings.Contains(text[m[0]:m[4]], ":")
			if !known && suffix != "test" && suffix != "example" || !introduced && !hasPath && !strings.HasPrefix(host, "www.") {
				continue
			}
			address = "https://" + address
		}
		kept.WriteString(text[done:m[0]] + " ")
		urls, done = append(urls, address), m[1]
	}
	return kept.String() + text[done:], urls
}

const (
	courtesies = "please|pls|kindly|hi|hello|hey|ok|okay|so|now|then|just|,|!|.|:|-|can you|could you|would you|will you|can i|could i|can we|" +
		"i want you to|i need you to|id like you to|i would like you to|help me|lets|let me|go to|go and|go find|visit|and|yeah|well|alright|quick question"

	requests = "find|find me|find out|list|list out|list of|show|show me|show us|get|get me|give me|give us|fetch|pull|pull up|grab|gather|collect|" +
		"extract|scrape|search|search for|search the web for|look for|look up|looking for|searching for|shopping for|browse|see|know|recommend|suggest|compare|" +
		"identify|return|display|count|check|check for|buy|need|want|filter for|filter to|select|retrieve|tell me|tell me which|" +
		"what are|which are|who are|what were|which|what|which of|do any|are any|do any of|are any of|any of|how many|how many of|number of|" +
		"are there|is there|do you have|do they have|do you know|do you know of|have you got|got any|what do you have|what do they have|what have you got|" +
		"who sells|does anyone sell|do they sell|do you sell|do you stock|do you carry|" +
		"where can i buy|where can i find|where can i get|where to buy|what can i get|what can i buy|what can i afford|" +
		"write a list of|generate a list of|make a list of|make me a list of|build a list of|compile a list of|create a list of|compile|" +
		"a list of|a table of|the list of|names of|all|all of|any|some|every|each|a few|several|a|an|the"

	whatsOn = "whats on|what is on|whats happening|what is happening|whats going on|anything happening|anything going on"

	tasks = "write|compose|draft|translate|explain|summarize|summarise|calculate|compute|solve|define|describe|rewrite|proofread|convert|generate|" +
		"create|delete|remind|tell|say|sing|ignore|pretend|imagine|thanks|thank you|good morning|good evening|goodbye|bye"
	// Each of these is also a noun, and a verb only before an object: "book a table", "book stores".
	nounTasks = "make|send|book|call|email|draw|play|set|order|fix|debug|build|plan|turn|open|cancel|schedule|text|help|run|add|pay|code|design"
	objects   = "a|an|the|me|my|us|our|this|that|it|him|her|them|some|up|on|off"

	factQuestions = "why|how|when|who|whom|where|whos|is|does|do|did|can|should|will|would|am|are|was|has|have|i|im|you|youre|it|its|my|we|this|that"
	factOpenings  = "what is|whats|what was|which is|which was|who is|what does|what do|what did|what should|what would|what will|what can|" +
		"what time|what day|what year|what happened|what happens|tell me about|tell me how|tell me why|tell me a|how much"
	noLists = "weather|forecast|time|meaning|definition|capital|poem|joke|haiku|essay|translation|answer|advice|help|test|something|anything|nothing|yes|no"

	noListReason = "The request does not ask for a list of things that a web page could hold. Name what to find, as in \"kettles under $30\"."
)

// skipOpening passes over the words that only ask. It returns a reason if what is asked for is no list.
func (r *reader) skipOpening() (refusal string) {
	// Of a page that is named, any question is one about its rows.
	ts, sourced := r.tokens, len(r.out.URLs) > 0
	for {
		r.from = r.i
		courtesy := ts.match(r.i, courtesies)
		fact, request := ts.match(r.i, factOpenings), max(ts.match(r.i, requests), ts.wishAt(r.i), ts.columnsOf(r.i))
		_, isAmount := ts.amountAt(r.i)
		r.start = r.i
		switch next := ts.at(r.i + courtesy); {
		case ts.at(r.i).is("hello|hi|hey|well") && next.proper() && r.content(r.i+1) && ts.match(r.i+1, requests) == 0: // "Hello Kitty mugs"
			return ""
		case courtesy > 0 && courtesy >= request && (!next.glued || next.kind == sign): // not "hi-fi" or ".NET"
			r.i += courtesy
		case request == 0 && r.i < len(ts) && r.aside():
		case ts.match(r.i, "how much is the|how much are the") > 0 && ts.at(r.i+4).proper():
			r.i += 4
		case ts.match(r.i, whatsOn) > 0 && r.hasDate():
			r.out.Entity, r.i = "event", ts.skip(r.i, whatsOn)
			return ""
		case ts.match(r.i, "i dont want|i do not want") > 0:
			r.i++
			return ""
		case request == 1 && ts.at(r.i).is("what|which") && r.asksFact():
			return noListReason
		case fact > request && sourced, fact > 0 && r.ranksLater():
			r.i += fact
		case fact > request:
			return noListReason
		case request > 0 && !isAmount && !ts.at(r.i+request).hyphened && ts.match(r.i, "search engine|search engines|"+allKinds) == 0:
			if r.content(r.i+request) && ts.match(r.i, "display|return|check|count|pull|pull up|select|extract|grab") == request {
				r.out.assume("%q was read as asking, and not as a part of what to find", r.textOf(r.i, r.i+request))
			}
			r.i += request
		case ts.match(r.i, tasks) > 0, ts.at(r.i).is(nounTasks) && ts.at(r.i+1).is(objects):
			return noListReason
		case ts.at(r.i).is(factQuestions) && ts.at(r.i).raw != "IT" && !ts.at(r.i+1).hyphened && !r.startsWithDate():
			if !sourced {
				return noListReason
			}
			r.i = ts.skip(r.i+1, "anyone|anybody|someone|they|there|one of these|one of them")
		case ts.at(r.i).is("provide|output|name|flag|enumerate|present|share|report|locate|surface|pick|print") && ts.at(r.i+1).is("the|all|every|each|any|me|us"):
			r.i++
		default:
			return ""
		}
	}
}

// wishAt returns the length of "I need", "we're only after" or "I would love to see" at i, or 0.
func (ts tokens) wishAt(i int) int {
	if !ts.at(i).is("i|im|id|we|wed") {
		return 0
	}
	at := ts.skip(i+1, "am|are|would|really|just|only|also|still")
	n := ts.match(at, "want|need|prefer|after|looking|looking for|searching for|shopping for|hunting for|in the market for|interested in|trying to find|trying to buy")
	if conditional := ts[i].is("id|wed") || ts.at(i+1).text == "would"; conditional && n == 0 {
		n = ts.match(at, "like|love")
	}
	if n == 0 {
		return 0
	}
	if at += n; ts.at(at).text == "to" {
		at += 1 + ts.match(at+1, "see|find|get|buy|know|read|watch|attend|go to|look at|hear about")
	}
	return at - i
}

// asksFact reports whether a question goes on as "what colour is the sky" does.
func (r *reader) asksFact() bool {
	ts := r.tokens
	return !ts.at(r.i+1).plural() && ts.match(r.i+2, "is the|was the|does|did") > 0 && !r.ranksLater() && len(r.out.URLs) == 0 &&
		!slices.ContainsFunc(ts, func(t token) bool { return t.kind == digits })
}

// ranksLater reports whether a superlative follows: "what is the cheapest kettle" is a search.
func (r *reader) ranksLater() bool {
	for i := r.i; i < len(r.tokens); i++ {
		if o, n := lookup(r.tokens, i, superlatives); n > 0 && !r.tokens.at(i+n).is("way|time") && (!o.Loose || i+n < len(r.tokens)) {
			return true
		}
	}
	return false
}

func (r *reader) hasDate() bool {
	for i := r.i; i < len(r.tokens); i++ {
		if _, _, ok := r.dateAt(i); ok {
			return true
		}
	}
	return false
}

func (r *reader) startsWithDate() bool {
	_, ok := r.periodAt(r.i, true)
	return ok
}

// refusal says why the question that was read starts no search, if it does not.
func (r *reader) refusal() string {
	switch entity := tokenize(r.out.Entity); {
	case len(r.out.URLs) > 0:
		return ""
	case len(entity) == 0 && slices.ContainsFunc(r.out.Criteria, func(c Criterion) bool { return c.Field == "bedrooms" }):
		r.out.Entity = "home"
	case len(entity) == 0:
		return "The request does not say what to list. Name what to find, as in \"kettles under $30\"."
	case entity.last().is("anything|something") && slices.ContainsFunc(r.out.Criteria, func(c Criterion) bool { return c.Kind == Name || c.Kind == Topic }):
		return ""
	case entity.last().is(noLists) && (len(entity) == 1 || !entity.last().is("time|test|capital")):
		return noListReason
	}
	return ""
}
