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
	reasonOne       = "the page is about one thing, such as a product or a job, not a list"
	reasonEmpty     = "the page says that it has no results"
	reasonSaysNone  = "the page holds no list, and says that it has no results"
	reasonMissing   = "the page says that it was not found"
	reasonKind      = "the page's lists are not of the kind asked for"
	reasonDoubtful  = "the page's lists are too slight, or too unlike the entity, to be what it is about"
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
	case c.aboveHeadline(g) && !g.wanted, standing == beside && c.unasked(g) && !c.expected(g) && g.score < 1:
		return reasonFurniture
	case c.saysMissing():
		return reasonMissing
	case c.isRanking(g):
		return ""
	case g.isPassage(), !p.facts() && amidPassages(g, ranked), p.code > 0.5:
		return reasonProse
	case p.named < 0.2 && p.richness < 1, p.controls > 0.8 && !p.facts():
		return reasonNothing
	case c.isWeek(g.members[len(g.members)/2]):
		return reasonNothing
	case c.otherKind(g):
		return reasonKind
	case c.lostInProse(g):
		return reasonProse
	case g.score < leastScore, thin && (g.score < 0.5 || c.unasked(g) && g.score < 1):
		return reasonNothing
	case (standing == beside || g.score < 3 && !p.full()) && c.saysEmpty(c.pieces), c.consoles(g):
		return reasonEmpty
	}
	return ""
}

// few is the most records that a box of teasers usually has.
const few = 12

// otherKind reports whether g is plainly not the entity. Goods have prices,
// and a page of goods or jobs says so somewhere; of other entities less can be assumed.
func (c *chooser) otherKind(g *group) bool {
	p, goods := g.profile, c.wish.expects() == typePrice
	if g.wanted || c.expected(g) || len(g.members) > few {
		return false
	}
	opening := c.pieces[g.members[0].from].owner.el.Data
	if goods && (opening == "th" || opening == "dt") && p.linked+p.pictured == 0 && g.score < sureScore {
		return true // the specification of one product
	}
	own, prose := c.proseAround(g)
	return (goods || c.wish.spokenOf("job")) && c.unasked(g) && p.details < 1 && prose > own
}

// expected reports whether g has the values that records of the entity nearly always do.
func (c *chooser) expected(g *group) bool {
	return c.wish.expects() == typePrice && g.profile.priced >= 0.5 || c.wish.expects() == typeDate && g.profile.dated >= 0.5
}

// announced reports whether g stands under a heading of its own that names the entity.
func (c *chooser) announced(g *group) bool {
	heading := c.headingAbove(g.members[0].from)
	return len(heading) < maxLabel && c.wish.spokenOf(heading) && !c.asksForTopic()
}

// unasked reports whether the page could have said that g is the entity, and does not.
func (c *chooser) unasked(g *group) bool {
	return len(c.wish.synonyms) > 0 && c.english && !g.wanted && !c.wish.spokenOf(c.subject)
}

// lostInProse reports whether g is an article's accessory. The more of a page is
// running text, the more a list must have to it to be what the page is about.
func (c *chooser) lostInProse(g *group) bool {
	own, prose := c.proseAround(g)
	standing, expected := c.groupStanding(g), c.expected(g)
	share, bar := float64(prose)/float64(prose+own+1000), 4.0
	switch {
	case standing == beside && prose > muchProse && (!expected && !g.wanted || len(g.members) < 10 && 2*own < prose):
		return true
	case c.unasked(g) && !expected && len(g.members) <= few && c.proseIn(0, g.members[0].from) > max(muchProse, own) && g.profile.priced < 0.5:
		return true // what to read next
	case (expected || (c.announced(g) || g.wanted && !c.asksForTopic() && c.adjoinsStory(g)) && g.profile.led >= 0.6) && standing != beside:
		bar /= 3
	case c.unasked(g) && !expected:
		bar *= 3
	}
	return g.score < bar*share*share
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
	wordy := p.prose > 0.5 || g.members[0].el.Data == "p" && p.linked < 0.6 && g.span == 0 || g.isBullets()
	entries := (p.regularity >= 0.9 && p.linked >= 0.8 || p.regularity >= 0.85 && g.wanted) && g.pieces > len(g.members)
	return wordy && !entries && p.led < 0.6 && (p.details < 1 || p.regularity < 0.75) && !p.facts() && p.pictured < 0.6
}

// isBullets reports whether the records are bare sentences in a list, like the duties in a job advert.
func (g *group) isBullets() bool {
	return g.members[0].el.Data == "li" && g.pieces == len(g.members) && g.profile.linked == 0 && g.profile.richness > 1.2 && !g.wanted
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
		own, prose, at = own+c.textLen(from, to), prose+c.proseIn(at, from), to
	}
	return own, prose
}

func (c *chooser) proseIn(from, to int) (prose int) {
	for _, p := range c.pieces[from:to] {
		if p.isProse() && c.standing(p.owner) == content {
			prose += len(p.text)
		}
	}
	return prose
}

// isBullet reports whether p is a sentence that fills an item of a list.
func (p piece) isBullet() bool {
	return !p.image && len(p.text) > maxLabel && p.owner.el.Data == "li" && len(p.owner.kids) == 0 && p.owner.link == ""
}

func (p piece) isProse() bool { return !p.image && len(p.text) >= proseLen && p.owner.link == "" }

// SaysEmpty tells whether a Result's reason is that the page itself says its list is empty.
func SaysEmpty(reason string) bool { return reason == reasonEmpty || reason == reasonSaysNone }

// isWeek reports whether n is a row or a cell of a month's calendar, whose records are within the days.
func (c *chooser) isWeek(n *node) bool {
	if isCell(n.el) {
		n = n.parent
	}
	if n.el.Data != "tr" || cellCount(n.el) != 7 {
		return false
	}
	previous, steps := 0, 0
	for _, cell := range n.kids {
		day, _ := strconv.Atoi(c.pieces[cell.from].text)
		if day == previous+1 && day > 1 {
			steps++
		}
		previous = day
	}
	return steps >= 5
}
