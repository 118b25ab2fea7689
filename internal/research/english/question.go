package english

import (
	"slices"

	"errand/internal/base/words"
)

// requests open a question, and ask for a list.
const requests = "find|find me|list|show|show me|give me|get|get me|fetch|extract|provide|search for|look for|look up|tell me|a list of|list of|" +
	"i want|i need|i would like|id like|i would love|i am looking for|im looking for|we are looking for|looking for|i am after|im after|we want|we need|" +
	"to see|to find|to buy|to know|help me|can you|could you|would you|do you have|do they have|do you sell|pull up|im interested in|go to|is there|are there|do any|do any of|any of|how many"

const questionWords = "what|whats|which|who|whos|when|whens|where|wheres|how much is|how much are"

const (
	asksNoList  = "this does not ask for a list of things; name what to find, such as \"kettles under $30\""
	namesNoList = "no kind of thing is named; say what to find, such as \"kettles under $30\", or give a URL"
)

// readQuestion reads a whole question into r.out. It returns why no search should start, if none should.
func (r *reader) readQuestion() (refusal string) {
	r.readRemarks()
	r.skip(courtesies + "|,|!|.")
	opening := r.at
	r.skip(requests + "|" + courtesies + "|and")
	hasSource := len(r.out.URLs) > 0
	if hasSource && r.peek(1).is("me") && r.peek(2).is("the") { // "read me the latest stories"
		r.at += 2
	}
	requested := r.at > opening
	asks := r.take(questionWords)
	if r.out.Search = r.textOf(r.at, len(r.tokens)); !requested && !asks && r.isOtherRequest() {
		r.out.NotUnderstood = append(r.out.NotUnderstood, r.out.Search)
		return asksNoList
	}
	asksWhich, asksWho := r.peek(-1).is("which"), r.peek(-1).is("who") && !r.peek(0).is("is|are")
	asksWhatsOn := asks && r.match("on|is on|happening|is happening") > 0
	if asks {
		r.take("available|is available")
	}
	// "The name and price of each kettle" asks for kettles.
	for c := r.cursor; r.content(c.peek(0)) || c.peek(0).is("the|and|,"); {
		if c.at++; c.take("of each|of every|of all|for each|for every|for all") {
			r.cursor = c
			break
		}
	}

	r.needsSubject = true
	r.readItems()
	r.out.Require(r.criteria()...)
	asksFact := asks && !asksWhich || r.at > opening && r.tokens[opening].is("tell")
	picksRows := r.pluralHead || r.out.Sort != "" || slices.ContainsFunc(r.out.Criteria, comparesOnly)
	switch {
	case hasSource:
		return ""
	case !r.hasSubject && asksWhatsOn:
		r.out.Entity = "event"
	case !r.hasSubject:
		return namesNoList
	case asksWho, asksFact && !picksRows:
		return asksNoList // "what is the capital of France?"
	}
	return ""
}

// isOtherRequest reports whether the text asks for something that is no list: it starts with a verb and its object, or with "why".
func (r *reader) isOtherRequest() bool {
	first, next := r.peek(0), r.peek(1)
	known := generic(first.text) || r.linkLength(r.cursor) > 0 || r.knownVerb(first)
	imperative := r.content(first) && !first.plural() && !known && next.is("me|a|an|this|my|the")
	return imperative || first.is("why|how|write|summarize|summarise|translate|explain|calculate") || first.is("hello") && next.kind == endOfText
}

// readRemarks reads what comes before the request in "I'm furnishing an office, show me chairs". Only its amounts and dates count.
func (r *reader) readRemarks() {
	opening := r.cursor
	opening.skip(courtesies + "|,|!|.")
	if opening.match(requests) > 0 || !opening.peek(0).is("i|im|ive|we|weve|were|my|our") {
		return
	}
	request := r.cursor
	for request.at++; request.match(requests+"|"+questionWords+"|nothing|anything|something") == 0 || !request.peek(-1).is(",|.|;|!|so|and|-|—"); request.at++ {
		if request.done() {
			return
		}
	}
	r.assume("of the remark %q, only a budget, a date or a place counts", r.textOf(r.at, request.at-1))
	for r.at < request.at {
		r.from = r.at
		next := r.peek(1)
		switch {
		case r.peek(0).figure.Unit.IsMoney() && r.readComparison(budgetField):
		case r.readComparison(""):
		case r.match("in") > 0 && next.proper() && !words.Stop(next.text):
			r.readLink()
			r.readWords()
		case r.peek(0).proper() && r.content(r.peek(0)) && r.at > opening.at: // a name may be what the request is about
			r.at++
			r.addUnclear()
		default:
			r.at++
		}
	}
}
