package extract

import "slices"

// A wish is what the caller asked for, as word stems.
type wish struct {
	entity   []string
	synonyms []string // the entity's words, and others that pages use for it
	wanted   []string // from the guidance
	refused  []string // from the guidance, after "not" or "ignore"
}

func newWish(opts Options) wish {
	var w wish
	for word := range words(opts.Entity) {
		w.entity = append(w.entity, stem(word))
	}
	for _, word := range w.entity {
		w.synonyms = append(w.synonyms, synonyms(word)...)
	}
	into := &w.wanted
	for word := range words(opts.Guidance) {
		switch word {
		case "not", "no", "ignore", "skip", "exclude", "except", "without":
			into = &w.refused
		case "only", "just", "use":
			into = &w.wanted
		case "the", "a", "an", "of", "in", "on", "and", "or", "to", "for", "from", "with", "under", "all", "each", "every", "their",
			"list", "table", "section", "page", "ones", "that", "are", "is", "please", "want", "i", "get", "extract":
		default:
			if !slices.Contains(w.entity, stem(word)) {
				*into = append(*into, stem(word))
			}
		}
	}
	return w
}

// families are the stems that pages use for the common entities.
var families = [][]string{
	{"job", "career", "vacancy", "opening", "hiring", "employment", "recruitment", "stellenangebote", "emploi", "empleo", "vacature"},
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

// synonyms are the stems that pages use for a word. One as broad as "item" says nothing, and has none.
func synonyms(word string) []string {
	for _, family := range families {
		if slices.Contains(family, word) {
			return family
		}
	}
	if slices.Contains([]string{"item", "row", "record", "entry", "thing", "list", "content", "anything", "everything", "something", "data", "stuff"}, word) {
		return nil
	}
	return []string{word}
}

func (w wish) guides() bool { return len(w.wanted)+len(w.refused) > 0 }

// spokenOf reports whether text names the entity.
func (w wish) spokenOf(text string) bool { return mentions(text, w.synonyms) > 0 }

// common reports whether the entity is one whose synonyms are known, so that a page's silence on it means something.
func (w wish) common() bool { return len(w.synonyms) > len(w.entity) }

// rivalled reports whether a heading announces some other common entity.
func (w wish) rivalled(heading string) bool {
	return len(w.synonyms) > 0 && len(heading) < maxLabel && !w.spokenOf(heading) &&
		slices.ContainsFunc(families, func(family []string) bool { return mentions(heading, family) > 0 })
}

// names reports whether the caller asked for this very thing, such as a "menu".
func (w wish) names(word string) bool {
	word = stem(word)
	return slices.Contains(w.entity, word) || slices.Contains(w.wanted, word)
}

// mentions is the share of stems that text holds.
func mentions(text string, stems []string) float64 {
	if len(stems) == 0 {
		return 0
	}
	var found []string
	for word := range words(text) {
		if word = stem(word); slices.Contains(stems, word) && !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return float64(len(found)) / float64(len(stems))
}

// expects is the type of value that records of the entity nearly always carry, or "".
func (w wish) expects() string {
	if len(w.entity) == 0 {
		return ""
	}
	switch w.entity[len(w.entity)-1] {
	case "product", "property", "listing", "offer", "deal":
		return typePrice
	case "event", "meeting", "article", "announcement", "post", "review", "opinion", "release", "news":
		return typeDate
	}
	return ""
}
