package extract

import "slices"

// A request is what the caller asked for, as lower-case words.
type request struct {
	entity   []string
	synonyms []string // the entity's words, and others that pages use for it
	wanted   []string // from the guidance
	refused  []string // from the guidance, after "not" or "ignore"
}

func newRequest(opts Options) request {
	var w request
	for word := range splitName(opts.Entity) {
		w.entity = append(w.entity, word)
	}
	for _, word := range w.entity {
		w.synonyms = append(w.synonyms, synonyms(word)...)
	}
	into := &w.wanted
	for word := range splitName(opts.Guidance) {
		switch word {
		case "not", "no", "ignore", "skip", "exclude", "except", "without":
			into = &w.refused
		case "only", "just", "use":
			into = &w.wanted
		case "the", "a", "an", "of", "in", "on", "and", "or", "to", "for", "from", "with", "under", "all", "each", "every", "their",
			"list", "table", "section", "page", "ones", "that", "are", "is", "please", "want", "i", "get", "extract":
		default:
			if !among(w.entity, word) {
				*into = append(*into, word)
			}
		}
	}
	return w
}

// families are the words that pages use for the common entities.
var families = [][]string{
	{"job", "career", "vacancy", "opening", "position", "role", "hiring", "employment", "recruitment", "stellenangebote", "emploi", "empleo", "vacature"},
	{"product", "produkt", "produit", "producto", "prodotto"}, //nolint:misspell // Spanish
	{"company", "business", "firm", "vendor", "supplier", "employer", "startup", "exhibitor", "partner", "member", "organization", "organisation"},
	{"article", "news", "story", "post", "blog", "press", "announcement"},
	{"event", "meeting", "calendar", "agenda", "concert"},
	{"topic", "thread", "discussion"},
	{"person", "people", "staff", "team", "faculty", "speaker"},
	{"property", "listing", "apartment"},
	{"paper", "publication"},
	{"opinion", "decision", "judgment", "case"},
	{"review", "testimonial", "comment"},
}

// synonyms are the words that pages use for a word. One as broad as "item" says nothing, and has none.
func synonyms(word string) []string {
	for _, family := range families {
		if among(family, word) {
			return family
		}
	}
	if among([]string{"item", "row", "record", "entry", "thing", "list", "content", "anything", "everything", "something", "data", "stuff"}, word) {
		return nil
	}
	return []string{word}
}

func (w request) guides() bool { return len(w.wanted)+len(w.refused) > 0 }

// namedIn reports whether text names the entity.
func (w request) namedIn(text string) bool { return mentions(text, w.synonyms) > 0 }

// common reports whether the entity is one whose synonyms are known, so that a page's silence on it means something.
func (w request) common() bool { return len(w.synonyms) > len(w.entity) }

// namesOtherEntity reports whether a heading announces some other common entity.
func (w request) namesOtherEntity(heading string) bool {
	return len(w.synonyms) > 0 && len(heading) < maxLabel && !w.namedIn(heading) &&
		slices.ContainsFunc(families, func(family []string) bool { return mentions(heading, family) > 0 })
}

// names reports whether the caller asked for this very thing, such as a "menu".
func (w request) names(word string) bool {
	return among(w.entity, word) || among(w.wanted, word)
}

// mentions is the share of wanted words that text holds, in the singular or the plural.
func mentions(text string, wanted []string) float64 {
	if len(wanted) == 0 {
		return 0
	}
	var found []int
	for word := range splitName(text) {
		if i := indexOfWord(wanted, word); i >= 0 && !slices.Contains(found, i) {
			found = append(found, i)
		}
	}
	return float64(len(found)) / float64(len(wanted))
}

var (
	pricedEntities = []string{"product", "property", "listing", "offer", "deal"}
	datedEntities  = []string{"event", "meeting", "article", "announcement", "post", "review", "opinion", "release", "news"}
)

// expects is the type of value that records of the entity nearly always carry, or "".
func (w request) expects() string {
	switch {
	case len(w.entity) == 0:
		return ""
	case among(pricedEntities, w.entity[len(w.entity)-1]):
		return typePrice
	case among(datedEntities, w.entity[len(w.entity)-1]):
		return typeDate
	}
	return ""
}

// isAboutWritings reports whether the entity is something that people post.
func (w request) isAboutWritings() bool { return w.namedIn("topic") || w.namedIn("article") }
