package extract

import (
	"strconv"
	"strings"
)

// Why a page gives no rows.
const (
	reasonNothing   = "the page holds no repeated records"
	reasonFurniture = "the page's only lists are menus, filters or side boxes"
	reasonProse     = "the page is running text, such as an article or a manual, not a list"
	reasonEmpty     = "the page says that it has no results"
	reasonSaysNone  = "the page holds no list, and says that it has no results"
	reasonNoData    = "the data holds no list of records"
	reasonScripted  = "the page loads more of its list by script"
	reasonPinned    = "the pinned recipe finds no records on this page"
	reasonOther     = "the list that the recipe reads is not on this page"
	reasonAdvised   = "the model found none of the page's lists to be the one asked for"
)

// objection says why a group is not the page's list, or nothing if it may be.
func (c *chooser) objection(g *group, ranked []*group) string {
	p, standing := g.profile, c.groupStanding(g)
	thin := p.richness < 1.2 && !p.facts() && p.details < 2 && p.pictured < 0.6 && !c.pieces[g.members[0].from].owner.heading
	switch {
	case standing == tangent && len(g.members) < 15, standing <= furniture && !p.full(), thin && (standing == beside || c.isMenu(g)):
		return reasonFurniture
	case c.isRanking(g):
		return ""
	case g.isPassage(), !p.facts() && amidPassages(g, ranked), p.code > 0.5:
		return reasonProse
	case p.named < 0.2 && p.richness < 1, p.controls > 0.8 && !p.facts():
		return reasonNothing
	case c.lostInProse(g):
		return reasonProse
	case g.score < 0.25, thin && (g.score < 0.5 || c.unasked(g) && g.score < 1):
		return reasonNothing
	case (standing == beside || g.score < 3 && !p.full()) && c.saysEmpty():
		return reasonEmpty
	}
	return ""
}

// unasked reports whether the page could have said that g is the entity, and does not.
func (c *chooser) unasked(g *group) bool {
	return len(c.wish.synonyms) > 0 && c.english && !g.wanted && !c.wish.spokenOf(c.subject)
}

// lostInProse reports whether g is an article's accessory. The more of a page is
// running text, the more a list must have to it to be what the page is about.
func (c *chooser) lostInProse(g *group) bool {
	own, prose := c.proseAround(g)
	p, standing := g.profile, c.groupStanding(g)
	expected := c.wish.expects() == typePrice && p.priced >= 0.5 || c.wish.expects() == typeDate && p.dated >= 0.5
	share, bar := float64(prose)/float64(prose+own+1000), 4.0
	switch {
	case standing == beside && prose > 1500 && !expected && !g.wanted:
		return true
	case expected && standing != beside:
		bar /= 3
	case c.unasked(g) && !expected:
		bar *= 3
	}
	return g.score < bar*share*share
}

// saysEmpty reports whether the page's content announces that a search found nothing.
func (c *chooser) saysEmpty() bool {
	for _, p := range c.pieces {
		if p.image || len(p.text) > 2*proseLen || p.owner.link != "" {
			continue
		}
		if containsAny(strings.ToLower(p.text),
			"no results", "no matches", "no products", "no jobs", "no items", "no events", "no upcoming", "no records", "no open positions",
			"nothing found", "nothing matched", "did not match any", "didn't match any", "couldn't find any", "keine ergebnisse", "keine treffer",
			"aucun résultat", "sin resultados", "no se encontraron", "nessun risultato", "geen resultaten", "brak wyników", "ничего не найдено",
		) && c.standing(p.owner) == content {
			return true
		}
	}
	return false
}

// isMenu knows a menu that its markup does not declare by the entries that every site has.
func (c *chooser) isMenu(g *group) bool {
	entries := 0
	for _, m := range g.members[:min(len(g.members), 100)] {
		switch strings.ToLower(c.pieces[m.from].text) {
		case "home", "homepage", "startseite", "accueil", "inicio", "главная", "首页", "首頁", "ホーム":
			entries += 2
		case "about", "about us", "contact", "contact us", "kontakt", "contacto", "faq", "help", "login", "log in", "sign in", "sign up",
			"privacy", "privacy policy", "terms", "sitemap", "impressum", "careers", "blog", "news", "facebook", "twitter", "linkedin":
			entries++
		}
	}
	return entries > 1 && entries*25 > len(g.members)
}

// isRanking reports whether g is the numbered chapters of an article about the entity: "The 10 best firms".
func (c *chooser) isRanking(g *group) bool {
	if g.profile.prose < 0.5 || len(g.members) < 3 || !c.wish.spokenOf(c.subject) {
		return false
	}
	for i, m := range g.members[:3] {
		p := c.pieces[m.from]
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(p.text, "#"), strconv.Itoa(i+1)); !ok || !p.owner.heading || hasDigit(rest[:min(2, len(rest))]) {
			return false
		}
	}
	return true
}

// isPassage reports whether the records are paragraphs or chapters: much text, and nothing that an entry has.
func (g *group) isPassage() bool {
	p := g.profile
	wordy := p.prose > 0.5 || g.members[0].el.Data == "p" && p.linked < 0.6 && g.span == 0
	entries := p.regularity >= 0.9 && (p.linked >= 0.8 || g.wanted) && g.pieces > len(g.members)
	return wordy && !entries && p.led < 0.6 && (p.details < 1 || p.regularity < 0.75) && !p.facts() && p.pictured < 0.6
}

// amidPassages reports whether g is a detail of some running text that outweighs it, like its bullet points.
func amidPassages(g *group, ranked []*group) bool {
	for _, other := range ranked {
		if other.score <= g.score {
			break
		}
		if other.isPassage() && other.scope.contains(g.scope) && (other.score > 1.5*g.score || g.profile.led < 0.6 && g.profile.pictured < 0.6) {
			return true
		}
	}
	return false
}

// proseAround measures a group's text, and the running text of the page's content outside it.
func (c *chooser) proseAround(g *group) (own, prose int) {
	at := 0
	for i := 0; i <= len(g.members); i++ {
		from, to := len(c.pieces), len(c.pieces)
		if i < len(g.members) {
			from, to = g.extent(i)
		}
		for _, p := range c.pieces[at:from] {
			if p.isProse() && c.standing(p.owner) == content {
				prose += len(p.text)
			}
		}
		own, at = own+c.textLen(from, to), to
	}
	return own, prose
}

func (p piece) isProse() bool { return !p.image && len(p.text) >= proseLen && p.owner.link == "" }

// SaysEmpty tells whether a Result's reason is that the page itself says its list is empty.
func SaysEmpty(reason string) bool { return reason == reasonEmpty || reason == reasonSaysNone }
