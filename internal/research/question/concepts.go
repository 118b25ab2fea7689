package question

import (
	"slices"
	"strings"
	"sync"
)

// conceptTable lists sets of qualities that exclude each other, so that a row that has one is known to lack the rest.
// Spellings of one quality are joined by "=". Those after ">" are kinds of it: an iPhone is a phone, but a phone is no iPhone.
var conceptTable = []meaning[string]{
	{"black|white|red|blue>navy|green|yellow|orange|purple=violet|pink|brown|grey=gray|silver|gold|beige", "color"},
	{"steel=stainless=inox|stainless steel=stainless=inox|glass|plastic|ceramic|wood=wooden>oak=walnut=bamboo=teak|leather|cotton|wool|copper|aluminium=aluminum|cast iron|titanium", "material"},
	{"men=mens=male|women=womens=ladies=female|kids=children=childrens=youth>boys=girls", "wearer"},
	{"new=brand new|used=pre owned=second hand=secondhand|refurbished=renewed=reconditioned|open box", "condition"},
	{"wireless=cordless|wired=corded", "wiring"},
	{"remote=remotely=work from home=wfh>anywhere|on site=onsite=in person=in office|hybrid", "workplace"},
	{"full time=fulltime|part time=parttime", "hours"},
	{"senior=sr|junior=jr=entry level", "seniority"},
	{"in stock=instock=available=left in stock|out of stock=outofstock=sold out=soldout=unavailable>backordered", "stock"},
	{"python|java|javascript=js|typescript|rust|go=golang|ruby|php|c++|c#|swift|kotlin|english|spanish|french|german|chinese|japanese", "language"},

	{"on sale=discounted=reduced=on offer>sale=clearance", ""},
	{"cancelled=cancellation=called off", ""},
	{"closed=closure=closing", ""},
	{"noise cancelling=noise cancellation=anc", ""},
	{"free shipping=free delivery=ships free", ""},
	{"online=virtual", ""},
	{"delivery=deliver", ""},
	{"pet friendly=pets allowed=pets ok=pets welcome>dogs allowed=dogs ok=dogs welcome=cats allowed=cats ok", ""},
	{"family friendly=kid friendly>all ages", ""},
	{"electric>ebike", ""},
	{"ai=artificial intelligence>machine learning=deep learning=neural network=llm=language model=chatbot", ""},
	{"machine learning=ml>deep learning=neural network=reinforcement learning", ""},
	{"llm=large language model", ""},
	{"laptop>notebook=macbook=chromebook=ultrabook", ""},
	{"phone=smartphone=cellphone>iphone", ""},
	{"tv=television", ""},
	{"graphics card=gpu=video card", ""},
	{"sofa=couch", ""},
	{"bike=bicycle>ebike=mtb", ""},
	{"fridge=refrigerator", ""},
	{"saxophone=sax", ""},
	{"synthesizer=synthesiser=synth", ""},
	{"ukulele=uke", ""},
	{"amplifier=amp", ""},
	{"microphone=mic", ""},
	{"t shirt=tee", ""},
	{"sneaker>trainer", ""},
	{"shoe>sneaker=boot=sandal=loafer", ""},
	{"barbecue=bbq", ""},
	{"apartment=apt>flat", ""},
	{"concert>live music", ""},
	{"exhibition=exhibit", ""},
	{"developer=dev=programmer=software engineer", ""},
	{"internship=intern", ""},
	{"frontend=front end", ""},
	{"backend=back end", ""},
	{"fullstack=full stack", ""},
	{"new york=nyc", ""},
	{"munich=munchen=muenchen", ""},
	{"vienna=wien", ""},
	{"cologne=koln", ""},
	{"prague=praha", ""},
	{"warsaw=warszawa", ""},
	{"lisbon=lisboa", ""},
	{"rome=roma", ""},
	{"milan=milano", ""},
	{"bangalore=bengaluru", ""},
}

// A concept is a quality with its spellings, as keys.
type concept struct {
	class     string
	spellings []string
	rivals    []string
}

var concepts = sync.OnceValue(func() map[string]concept {
	keys := func(spellings string) (all []string) {
		for _, spelling := range strings.FieldsFunc(spellings, func(r rune) bool { return r == '=' || r == '>' }) {
			all = append(all, key(spelling))
		}
		return all
	}
	all := map[string]concept{}
	for _, m := range conceptTable {
		members := strings.Split(m.phrases, "|")
		for _, member := range members {
			c := concept{class: m.is, spellings: keys(member)}
			for _, other := range members {
				if other != member && m.is != "language" { // a job may well want two
					c.rivals = append(c.rivals, keys(other)...)
				}
			}
			names, _, _ := strings.Cut(member, ">")
			for _, name := range keys(names) {
				if _, taken := all[name]; !taken {
					all[name] = c
				}
			}
		}
	}
	return all
})

// rivalIn reports whether a stem line names, and does not deny, a quality that excludes this one.
func (c concept) rivalIn(line string) bool {
	return slices.ContainsFunc(c.rivals, func(rival string) bool {
		start, _ := wordsAt(line, rival, 0)
		return start > 0 && !endsInDenial(line[:start])
	})
}

func (ts tokens) isConcept() bool {
	_, n := ts.conceptAt(0)
	return n == len(ts)
}

// conceptAt reads the longest known quality at i.
func (ts tokens) conceptAt(i int) (concept, int) {
	for n := min(3, len(ts)-i); n > 0; n-- {
		if c, ok := concepts()[strings.Join(ts[i:i+n].stems(), " ")]; ok && ts[i].kind == word && ts[i+n-1].kind == word {
			return c, n
		}
	}
	return concept{}, 0
}

// status reports whether words name a state that a list always points out, so that silence denies it.
func status(words string) bool {
	c := concepts()[key(words)]
	return c.class == "condition" && words != "new" || slices.Contains(c.spellings, "cancel") || slices.Contains(c.spellings, "sold out") ||
		among(words, "postponed|rescheduled|sponsored|pinned|closed|expired|sold|discontinued")
}

// quality reports whether a word before a noun describes it in a way that a list might leave unsaid.
func quality(words string) bool {
	for ending := range strings.SplitSeq(qualityEndings+"|less|able|ed", "|") {
		if strings.HasSuffix(words, ending) && len(words) > len(ending)+3 {
			return true
		}
	}
	c := concepts()[key(words)]
	return c.class == "stock" || c.class == "material" || among(words, "organic|vegan|vegetarian|bluetooth|halal|kosher|quiet|lightweight")
}
