package extract

import (
	"slices"
	"strings"

	"errand/internal/research/extract/dom"
)

// announcesNoResults reports whether some piece of the page's content announces that a search found nothing.
func (c *chooser) announcesNoResults(pieces []piece) bool {
	return slices.ContainsFunc(pieces, func(p piece) bool {
		short := !p.image && len(p.text) <= 2*proseLen && p.owner.link == ""
		return short && c.deniesResults(strings.ToLower(p.text)) && c.standing(p.owner) == content && !dom.HiddenWithin(p.owner.el, nil)
	})
}

func (c *chooser) deniesResults(text string) bool {
	if strings.Contains(text, "exact ") || strings.Trim(text, "()") == "0 items" {
		return false // close matches follow, or it is the basket that is empty
	}
	if containsAny(text,
		"nothing found", "nothing matched", "nothing was found", "not match any", "n't match any", "n’t match any", "not find any", "n't find any", "n’t find any",
		"not currently hiring", "keine ergebnisse", "keine treffer", "keine produkte", "keine offenen", "nichts gefunden", "aucun résultat", "aucun produit", "aucune offre",
		"sin resultados", "no se encontraron", "no se han encontrado", "nenhum resultado", "nessun risultato", "geen resultaten", "brak wyników", "ничего не найдено",
		"見つかりませんでした", "没有找到", "查無資料", "검색 결과가 없습니다") {
		return true
	}
	// "No" or "0", then the things, with nothing between but words such as "current".
	denied := false
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, ".,:!()")
		switch {
		case word == "no" || word == "0":
			denied = true
		case !denied || slices.Contains(qualifiers, word):
		case among(listedThings, word) && !containsAny(text, "cart", "basket", "bag", "compare", "selected", "wish"):
			return true
		case len(c.request.entity) == 1 && among(c.request.entity, word) && strings.Contains(text, "found"):
			return true
		default:
			denied = false
		}
	}
	return false
}

var (
	qualifiers   = []string{"current", "open", "matching", "search", "available", "active", "scheduled"}
	listedThings = []string{"result", "match", "product", "job", "item", "event", "upcoming", "record", "position", "opening", "vacancy", "listing"}
)

// replacesResults reports whether g is what a page offers in place of results: records under
// a heading of their own, just after the word that there are none.
func (c *chooser) replacesResults(g *group) bool {
	from := g.members[0].from
	if len(g.members) > 2*few || from == 0 {
		return false
	}
	heading := c.pieces[from-1]
	offered := !c.request.namedIn(heading.text) || hasWord(heading.text, "popular", "featured", "best", "top", "trending", "recommended", "suggested", "instead", "try")
	corrected := hasWord(heading.text, "results", "matches") // for another spelling
	return heading.owner.heading && heading.owner != c.headline && offered && !corrected && c.announcesNoResults(c.pieces[max(0, from-nearPieces):from-1])
}

// announcesNotFound reports whether the page's heading is that of an error page, which sites also serve with status 200.
func (c *chooser) announcesNotFound() bool {
	text := strings.ToLower(strings.ReplaceAll(c.topic.name, "’", "'"))
	return text == "404" || text == "not found" || len(text) < proseLen && containsAny(text,
		"page not found", "404 not found", "error 404", "404 error", "page can't be found", "page cannot be found", "page could not be found", "page doesn't exist", "page does not exist",
		"find that page", "find the page", "seite nicht gefunden", "page introuvable", "page non trouvée", "página no encontrada", "página não encontrada", "pagina non trovata",
		"pagina niet gevonden", "страница не найдена", "ページが見つかりません")
}
