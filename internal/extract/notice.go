package extract

import "strings"

// saysEmpty reports whether some piece of the page's content announces that a search found nothing.
func (c *chooser) saysEmpty(pieces []piece) bool {
	for _, p := range pieces {
		if p.image || len(p.text) > 2*proseLen || p.owner.link != "" {
			continue
		}
		if containsAny(strings.ToLower(p.text),
			"no results", "no matches", "no products", "no jobs", "no items", "no events", "no upcoming", "no records", "no open positions",
			"nothing found", "nothing matched", "did not match any", "didn't match any", "couldn't find any", "keine ergebnisse", "keine treffer",
			"aucun résultat", "sin resultados", "no se encontraron", "no se han encontrado", "nessun risultato", "geen resultaten", "brak wyników", "ничего не найдено",
		) && c.standing(p.owner) == content {
			return true
		}
	}
	return false
}

// consoles reports whether g is what a page offers in place of results: a few
// records under a heading of their own, just after the word that there are none.
func (c *chooser) consoles(g *group) bool {
	from := g.members[0].from
	if len(g.members) > few || from == 0 {
		return false
	}
	heading := c.pieces[from-1]
	return heading.owner.heading && heading.owner != c.headline && !c.wish.spokenOf(heading.text) && c.saysEmpty(c.pieces[max(0, from-12):from-1])
}

// saysMissing reports whether the page's heading is that of an error page, which sites also serve with status 200.
func (c *chooser) saysMissing() bool {
	if c.headline == nil {
		return false
	}
	text := strings.ToLower(c.pieces[c.headline.from].text)
	return text == "404" || len(text) < maxTyped && containsAny(text,
		"page not found", "404 not found", "error 404", "page can’t be found", "seite nicht gefunden", "page introuvable", "página no encontrada")
}
