package question

import (
	"slices"
	"strings"
)

// A link is what a word such as "by" or "without" says about the phrase after it.
type link struct {
	kind     Kind
	field    string
	negates  bool
	names    bool // the phrase may be a field's name: "with a weight under 2 kg"
	explicit bool // the question named the field itself
	near     bool
}

var links = []meaning[link]{
	{"with|has|have|having|include|includes|including|featuring|features|offering|offer|offers|that offer|support|supports|supporting|using|use|uses|" +
		"that list|that lists|that show|that state|allow|allows|allowing|accept|accepts|accepting|requiring|require|requires|come with|comes with|equipped with|compatible with|made of|made from|made with", link{kind: Feature}},
	{"without|lacking|with no|free of|free from|has no|have no", link{kind: Feature, negates: true}},
	{"in|within|inside|across|throughout", link{kind: Name, field: locationField}},
	{"outside|outside of", link{kind: Name, field: locationField, negates: true}},
	{"near|nearby|around|close to", link{kind: Name, field: locationField, near: true}},
	{"by", link{kind: Name, field: makerField}},
	{"from|at|out of", link{kind: Name, field: anyOrigin}},
	{"for|of|on|to|as|against|versus|starring|tagged|labeled|labelled", link{kind: Name}},
	{"about|regarding|concerning|concern|concerns|involving|involve|involves|related to|relating to|relate to|relates to|pertaining to|covering|" +
		"dealing with|deal with|deals with|to do with|have to do with|having to do with|focused on|focusing on|focus on|focuses on|" +
		"discussing|discuss|discusses|talk about|talks about|talking about|on the topic of|on the subject of", link{kind: Topic}},
	{"mentioning|mention|mentions|containing|contain|contains|matching|match|matches|saying|say|says|with the word|with the words|with the phrase|" +
		"the word|the words|the phrase|the term|the keyword", link{kind: Mention}},
	{"called|named|titled|entitled", link{kind: Mention, field: titleField}},
	{"excluding|exclude|except|except for|other than|apart from|aside from|besides|but not|minus|skip|ignore|ignoring|avoid|omit|" +
		"remove|drop|hide|leave out|filter out|get rid of|rather than|instead of|not including|" +
		"anything but|anyone but|anywhere but|everything but|all but|anyone except|anywhere except", link{kind: Name, negates: true}},
	{"whose|where", link{names: true}},
}

// anyOrigin is the field of "from" and "at", which may name a maker or a place.
const anyOrigin = "origin"

const (
	negations = "not|no|never|neither|nothing|none|dont|doesnt|didnt|isnt|arent|wasnt|werent|hasnt|havent|wont|cant|cannot|shouldnt|!=|≠"

	// fillers end a phrase and mean nothing.
	fillers = "that|which|who|thats|are|is|was|were|be|been|being|do|does|did|can|must|will|should be|should have|need to|needs to|has to|have to|" +
		"only|just|also|all|any|both|either|still|currently|right now|at the moment|please|thanks|thank you|pls|" +
		"those|these|them|they|it|ones|there|their|its|me|i|we|you|should i buy|should i get|i can buy|can i buy|can i get|exist|" +
		"want to|wanna|willing to|looking to|" +
		"specifically|especially|actually|ideally|preferably|here|on here|in here|out there|do you have|you have|you got|they have|they sell|" +
		"got|has been|have been|had been|want|whatever|else|too|as well|of these|of those|of them|among these|among them|in which|on which|for which|" +
		"is a party|was a party|as a party|from people|from someone|by people|by someone|for sale|to buy|for me|for purchase|on the page|on this page|on the list|on this list|in the list|in this list|on the site|on this site|in total|in the directory|in the catalog|in the store|in the shop|" +
		"(|)|[|]|?|!|:|*|\"|“|”|'|‘|’"

	// idleVerbs ask nothing of a row wherever they stand: "when does the board meet?"
	idleVerbs = "located|based|situated|held|hosted|listed|offered|happening|happen|happens|place|taking|take|takes|come|comes|coming|go|goes|going|went|up|" +
		"sell|sells|selling|meet|meets|wrote|write|said|announce|announced|asked|posted|involved|mentioned"

	// verbs only lead to the word after them: "written in", "sold by".
	verbs = idleVerbs + "|written|authored|made|built|created|developed|manufactured|produced|directed|published|released|sold|organized|organised|run|runs|running|" +
		"painted|composed|recorded|performed|issued|filed|available|found|designed|headquartered|working|marked|priced|retail|sorted|ordered|" +
		"decided|heard|brought|submitted|started|uploaded|shared|taught|presented|narrated|illustrated|translated|edited|reported|supplied|provided|advertised|" +
		"live|lives|living|gained|received|paying|yielding|aimed|geared|meant|intended|scheduled|planned|slated|originated"

	allKinds = "all season|all purpose|all weather|all terrain|all mountain|all natural|all day|all inclusive|all wheel|all in one"

	// seasons differ by place and by taste.
	seasons = "spring|summer|autumn|fall|winter|early|late|mid|morning|afternoon|evening"

	longestPhrase = 4 // more words than this are a clause that was not understood
)

// linking reads the small words between phrases.
func (r *reader) linking() bool {
	ts := r.tokens
	l, linked := lookup(ts, r.i, links)
	filler := max(ts.match(r.i, fillers), ts.wishAt(r.i))
	switch t := ts[r.i]; {
	case t.is("on|for") && r.wantsEntity && r.lastIs(Number) && r.from == r.i: // "spend $50 on headphones"
		r.i++
		r.from = r.i
	case linked > 1 && r.inEntity() && t.is("deals|talks") && !slices.ContainsFunc(r.phrase, token.plural): // "travel deals with breakfast"
		r.take(1)
	case linked > filler:
		r.dropVerb()
		r.flush()
		if r.explicit && l.kind != "" { // "location is in Berlin"
			l.field, l.explicit = r.field, true
		}
		l.negates = l.negates != r.negates
		if t.text == "on" && among(key(r.out.Entity), writings+"|course|book|thread|talk") {
			l.kind = Topic
		}
		r.link, r.i = l, r.i+linked
	case t.is("anything|everything") && r.negates && len(r.phrase) == 0:
		r.i++
	case t.is(negations):
		r.flush()
		r.not, r.i = !r.not, r.i+1
	case t.is("a|an|the"):
		r.dropVerb()
		r.flush()
		r.names, r.i = r.names || r.kind == Feature && t.text != "the", r.i+1
	case filler > 0:
		r.drop(idleVerbs)
		r.flush()
		r.wantsEntity = r.wantsEntity && t.text != "ones"
		if r.i += filler; r.link == (link{}) && !r.not {
			r.from = r.i
		}
	default:
		return false
	}
	return true
}

// dropVerb drops what leads to the linking word, date or quantity that comes next.
func (r *reader) dropVerb() { r.drop(verbs) }

func (r *reader) drop(words string) {
	for last := r.phrase.last(); last.is(words) && !last.hyphened; last = r.phrase.last() {
		before := r.phrase.at(len(r.phrase) - 2)
		switch sole := r.inEntity() && len(r.phrase) == 1; {
		case len(r.phrase) == 1 && r.kind != "", // "shoes for running"
			last.proper() && last.start > r.tokens[0].start,
			last.is("illustrated|translated|narrated|edited") && r.tokens.at(r.i).text != "by", last.text == "sold" && r.tokens.at(r.i).text == "in",
			sole && !strings.HasSuffix(last.text, "ed") && !last.is("written|held|made|announce|happening"), // "places in Rome"
			last.text == "available" && !r.inEntity() && !r.content(r.i+1),
			last.text == "place" && !before.is("taking|take|takes"),
			last.text == "up" && !before.is(verbs):
			return
		case sole:
			r.wantsEntity = false
		}
		r.phrase = r.phrase[:len(r.phrase)-1]
	}
}
