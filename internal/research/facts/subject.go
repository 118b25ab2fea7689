package facts

import (
	"net/url"
	"slices"
	"strings"

	"errand/internal/research/query"
)

// Entities whose pages work differently: an organisation has a site of its own, and a person's "title" is a job.
var (
	organisations = []string{"company", "business", "firm", "organization", "organisation", "corporation", "startup", "agency", "vendor", "supplier", "manufacturer", "brand"}
	people        = []string{"person", "people", "contact", "employee", "staff", "speaker", "member"}
)

func isOneOf(entity string, kinds []string) bool {
	said := wordsOf(entity)
	return len(said) > 0 && slices.ContainsFunc(kinds, func(kind string) bool { return sameWord(said[len(said)-1], kind) })
}

// IsOrganisation reports whether an entity is a word for an organisation.
func IsOrganisation(entity string) bool { return isOneOf(entity, organisations) }

// IsPerson reports whether an entity is a word for a person.
func IsPerson(entity string) bool { return isOneOf(entity, people) }

// IsAbout reports whether the page shows itself to be about one thing of an entity.
func (p *Page) IsAbout(entity string) bool {
	said := wordsOf(entity)
	if len(said) == 0 || p.Title == "" {
		return false
	}
	noun := said[len(said)-1]
	singular := strings.TrimSuffix(noun, "s")
	isDeclared := func(kind string) bool {
		return strings.HasPrefix(kind, singular) || strings.HasSuffix(kind, singular) || IsOrganisation(entity) && (IsOrganisation(kind) || strings.HasSuffix(kind, "business"))
	}
	isNamed := slices.ContainsFunc(wordsOf(p.Title), func(word string) bool { return word == noun })
	switch {
	case slices.ContainsFunc(p.kinds, isDeclared):
		return true
	case p.sells():
		// A product's name seldom says what it is, so a table of details will do for any sort of goods.
		mayBeGoods := !IsOrganisation(entity) && !IsPerson(entity)
		return sameWord(noun, "product") || sameWord(noun, "item") || isNamed || mayBeGoods && p.isProfile()
	case IsOrganisation(entity) && p.IsHome():
		return true
	}
	return !slices.ContainsFunc(p.kinds, func(kind string) bool { return kind != "" && kind != "website" }) && p.isProfile()
}

// isProfile reports whether the title is followed by a table of details, and not by prose.
func (p *Page) isProfile() bool {
	const (
		leastDetails = 3
		reach        = 30 // pieces after the title
	)
	labels := map[string]bool{}
	for i, found := range p.labelled {
		if found.label > p.anchor && found.label < p.anchor+reach && p.isOwn(found.from) && p.isInRun(i) && len(found.Text) <= maxName {
			labels[found.Label] = true
		}
	}
	return len(labels) >= leastDetails
}

// SetsAside reports whether the page shows these names only in a section about others, such as its customers or related items.
func (p *Page) SetsAside(names []string) bool {
	inContent, aside := 0, 0
	for _, name := range names {
		if slices.ContainsFunc(p.pieces, func(c piece) bool { return c.region != foreign && c.region != frame && c.text == name }) {
			inContent++
		} else if slices.ContainsFunc(p.pieces, func(c piece) bool { return c.region == foreign && c.text == name }) {
			aside++
		}
	}
	areLogos := inContent == 0 && slices.ContainsFunc(p.pieces, func(c piece) bool { return c.region == foreign })
	return 2*aside > len(names) || areLogos
}

// BelongsTo reports whether the page's whole site is that of something with this name.
func (p *Page) BelongsTo(name string) bool {
	site := p.URL.Hostname() + " " + p.meta["og:site_name"] + " " + valueOf(p.owner, "name")
	if p.IsHome() {
		site += " " + p.head
	}
	site = strings.Join(wordsOf(site), "")
	said := labelWords(name)
	found := 0
	for _, word := range said {
		if strings.Contains(site, word) {
			found++
		}
	}
	return found > 0 && strings.Contains(site, said[0]) && 2*found > len(said)
}

// IsOwnSite reports whether the page is a site's home, about, contact or imprint page, and the site is a thing of an entity.
func (p *Page) IsOwnSite(entity string) bool {
	steps := strings.Split(strings.Trim(p.URL.Path, "/"), "/")
	if len(steps) > 1 && len(steps[0]) <= len("en-gb") && (len(steps[0]) == 2 || strings.Contains(steps[0], "-")) {
		steps = steps[1:] // a language
	}
	first, _, _ := strings.Cut(strings.ToLower(steps[0]), "-")
	first, _, _ = strings.Cut(first, ".")
	isDetails := len(steps) == 1 && !hasDigit(steps[0]) && p.URL.RawQuery == "" && (aboutWords[first] || contactWords[first] || imprintWords[first])
	return (p.IsHome() || isDetails) && (IsOrganisation(entity) || p.namesSite(p.SiteName()) && !p.sells())
}

// SiteName returns what the site calls itself on its home page.
func (p *Page) SiteName() string {
	for _, name := range []string{valueOf(p.owner, "name"), p.meta["og:site_name"]} {
		if name != "" {
			name, _, _ = strings.Cut(titleSeparators.Replace(name), "|")
			return strings.TrimSpace(name)
		}
	}
	for part := range strings.SplitSeq(titleSeparators.Replace(strings.ReplaceAll(p.head, ": ", "|")), "|") {
		if host, _, _ := strings.Cut(strings.TrimPrefix(p.URL.Hostname(), "www."), "."); strings.HasPrefix(strings.Join(wordsOf(part), ""), strings.Join(wordsOf(host), "")) {
			return strings.TrimSpace(part)
		}
	}
	if found := p.titleParts(p.head); len(found) > 0 && !strings.EqualFold(found[0], "home") {
		return found[0]
	}
	return p.Title
}

// What an organisation's links to its details say, in their text or their address.
var (
	aboutWords   = setOf("about company story über ueber propos")
	contactWords = setOf("contact contacts kontakt contacto contatti")
	imprintWords = setOf("imprint impressum mentions")
)

// DetailPages returns the site's about, contact and imprint pages, the likeliest first for some columns.
func (p *Page) DetailPages(columns []query.Column) (pages []string) {
	order := []set{aboutWords, contactWords, imprintWords}
	if !slices.ContainsFunc(columns, func(c query.Column) bool { return !newWanted(c, Subject{}).isContact() }) {
		order = []set{contactWords, imprintWords, aboutWords}
	}
	for _, kind := range order {
		var best *url.URL
		for _, a := range p.links {
			text := p.textOf(a.from, min(a.to, a.from+2))
			u, err := p.base.Parse(a.href)
			if err != nil || !leadsToPage(a.href) || p.isElsewhere(u.String()) || u.Path == p.URL.Path && u.RawQuery == p.URL.RawQuery {
				continue
			}
			const maxWords = 3 // "Read what they say about us" is no menu entry
			isCalled := strings.Count(text, " ") < maxWords && kind.in(text)
			isAddressed := strings.Count(u.Path, "-") < maxWords && kind.in(u.Path)
			if (isCalled || isAddressed) && (best == nil || len(u.Path) < len(best.Path)) {
				u.Fragment, best = "", u
			}
		}
		if best != nil && !slices.Contains(pages, best.String()) {
			pages = append(pages, best.String())
		}
	}
	return pages
}

func (w *wanted) isContact() bool {
	return slices.Contains([]valueType{emailType, phoneType, addressType, placeType}, w.kind)
}

// NamesSubject reports whether a column asks for the subject's name.
func NamesSubject(c query.Column, subject Subject) bool {
	w := newWanted(c, subject)
	return w.kind == nameType && w.fit("model") == 0
}

// IsBlank reports whether the page says next to nothing, as a shell for scripts or a bot wall does.
func (p *Page) IsBlank() bool {
	const fewLines = 20
	return len(p.lines) < fewLines && len(p.declared)+len(p.labelled) == 0
}
