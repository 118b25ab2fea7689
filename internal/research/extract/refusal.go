package extract

import (
	"strings"
)

// Why a page gives no rows.
const (
	reasonNothing     = "the page holds no repeated records"
	reasonBoilerplate = "the page's only lists are menus, filters or side boxes"
	reasonProse       = "the page is running text, such as an article or a manual, not a list"
	reasonOne         = "the page is about one thing, such as a product or a job, not a list"
	reasonEmpty       = "the page says that it has no results"
	reasonSaysNone    = "the page holds no list, and says that it has no results"
	reasonMissing     = "the page says that it was not found"
	reasonKind        = "the page's lists are not of the kind asked for"
	reasonDoubtful    = "the page's lists are too slight, or too unlike the entity, to be what it is about"
	reasonNoData      = "the data holds no list of records"
	reasonScripted    = "the page loads more of its list by script"
	reasonPinned      = "the pinned recipe finds no records on this page"
	reasonOther       = "the list that the recipe reads is not on this page"
	reasonAdvised     = "the model found none of the page's lists to be the one asked for"
)

// A refusal says why a group is not the page's list. The zero refusal accepts it.
type refusal struct {
	reason string
	rule   *rule // that decided, or else
	needs  score // what the group would have had to score
}

// refusal judges g, which may come after a better group that was refused.
func (c *chooser) refusal(g *group, afterRefusal bool) refusal {
	if objection := c.objection(g); objection.rule != nil {
		return objection
	}
	if needs := c.topicThreshold(g); g.score < needs.value {
		return refusal{reason: c.topic.reason(), needs: needs}
	}
	switch needs := c.threshold(g, afterRefusal); {
	case g.score >= needs.value:
		return refusal{}
	case g.score < leastScore:
		return refusal{reason: reasonNothing, needs: needs}
	case c.isText(g):
		return refusal{reason: reasonProse, needs: needs}
	default:
		return refusal{reason: reasonDoubtful, needs: needs}
	}
}

// Scores, on the scale of a group's, that some objections give way to.
const (
	fairScore = 1 // what a handful of small cards score
	goodScore = 3 // a dozen
)

// objection returns the first rule that refuses g whatever else is on the page.
func (c *chooser) objection(g *group) refusal {
	const mostOffTopic = 14
	p, standing := g.profile, c.groupStanding(g)
	thin := p.richness < oneValue && !p.facts() && p.details < 2 && !p.hasPictures() && !c.opensWithHeading(g)
	for _, o := range []struct {
		rule   *rule
		reason string
		holds  func() bool
	}{
		{refuseOffTopic, reasonBoilerplate, func() bool { return standing == offTopic && len(g.members) <= mostOffTopic }},
		{refuseOffTopic, reasonOne, func() bool { return len(g.members) <= mostOffTopic && c.isSuggested(g) }},
		{refuseBoilerplate, reasonBoilerplate, func() bool { return standing <= boilerplate && !p.full() }},
		{refuseUndeclaredMenu, reasonBoilerplate, func() bool { return thin && c.isMenu(g) }},
		{refuseAboveHeadline, reasonBoilerplate, func() bool { return c.isAboveHeadline(g) && !g.wanted }},
		{refuseWeakAside, reasonBoilerplate, func() bool { return standing == beside && c.isUnrelated(g) && g.score < fairScore }},
		{refuseNotFound, reasonMissing, c.announcesNotFound},
		{refusePassage, reasonProse, g.isPassage},
		{refuseSentences, reasonProse, func() bool { return c.isSentences(g) }},
		{refuseCode, reasonProse, func() bool { return p.code > half }},
		{refuseForm, reasonNothing, func() bool { return p.controls > nearlyAll && !p.facts() }},
		{refuseSpecification, reasonKind, func() bool { return c.isSpecification(g) }},
		{refuseMinorInText, reasonProse, func() bool { return c.isMinorInText(g) }},
		{refuseNoResults, reasonEmpty, func() bool {
			return (standing == beside || g.score < goodScore && !p.full()) && c.announcesNoResults(c.pieces)
		}},
		{refuseSubstitutes, reasonEmpty, func() bool { return c.replacesResults(g) }},
	} {
		if o.rule.on() && o.holds() {
			return refusal{reason: o.reason, rule: o.rule}
		}
	}
	return refusal{}
}

// isSuggested reports whether g stands under "You may also like", below the page's own heading. Such a box can be most of a bare page.
func (c *chooser) isSuggested(g *group) bool {
	from := g.members[0].from
	return c.headline != nil && c.headline.to < from && c.pieces[from-1].owner.heading && c.headingStanding(c.pieces[from-1].text) == offTopic
}

func (c *chooser) opensWithHeading(g *group) bool { return c.pieces[g.members[0].from].owner.heading }

// few is the most records that a box of teasers usually has.
const few = 12

// isSpecification reports whether goods were asked for, and g is the names and values of one product.
func (c *chooser) isSpecification(g *group) bool {
	p, opening := g.profile, c.pieces[g.members[0].from].owner.el.Data
	pairs := (opening == "th" || opening == "dt") && p.linked+p.pictured == 0
	return pairs && c.request.expects() == typePrice && !g.wanted && p.priced < half && len(g.members) <= few && g.score < sureScore
}

// hasExpectedValues reports whether g has the values that records of the entity nearly always do.
func (c *chooser) hasExpectedValues(g *group) bool {
	expected := c.request.expects()
	return expected == typePrice && g.profile.priced >= half || expected == typeDate && g.profile.dated >= half
}

// isUnrelated reports whether neither the page's words nor g's values tie g to the entity.
func (c *chooser) isUnrelated(g *group) bool { return c.lacksEntity(g) && !c.hasExpectedValues(g) }

// announced reports whether g stands under a heading of its own that names the entity.
func (c *chooser) announced(g *group) bool {
	heading := c.headingAbove(g.members[0].from)
	return len(heading) < maxLabel && c.request.namedIn(heading) && !c.asksForTopic()
}

// lacksEntity reports whether the page could have said that g is the entity, and does not.
func (c *chooser) lacksEntity(g *group) bool {
	return len(c.request.synonyms) > 0 && c.english && !g.wanted && !c.request.namedIn(c.subject)
}

// isMinorInText reports whether g is too slight for its page. The more of a page is
// running text, the more a list must have to it to be what the page is about.
func (c *chooser) isMinorInText(g *group) bool {
	const (
		needsInPureText = 4.0
		shortPage       = 1000 // bytes, so that one paragraph is never most of a page
		relevance       = 3    // how many times more, or less, is asked of a list for its ties to the entity
	)
	own, prose := c.proseAround(g)
	share, needs := float64(prose)/float64(prose+own+shortPage), needsInPureText
	introduced := c.announced(g) || g.wanted && !c.asksForTopic() && c.adjoinsStory(g)
	switch {
	case (c.hasExpectedValues(g) || introduced && g.profile.linkFirst()) && c.groupStanding(g) != beside:
		needs /= relevance
	case c.isUnrelated(g):
		needs *= relevance
	}
	return g.score < needs*share*share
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

// isPassage reports whether the records are paragraphs or chapters: much text, and nothing that an entry has.
func (g *group) isPassage() bool {
	p := g.profile
	paragraphs := g.members[0].el.Data == "p" && p.linked < most && g.span == 0
	if p.prose <= half && !paragraphs && !g.isBullets() {
		return false
	}
	templated := p.regularity >= veryRegular && p.linked >= nearlyAll || p.regularity >= nearlyAll && g.wanted
	hasDetails := p.details >= 1 && p.regularity >= regular
	entries := templated && g.pieces > len(g.members) || hasDetails || p.linkFirst() || p.facts() || p.hasPictures()
	return !entries
}

// isSentences reports whether most records are one sentence and no more, and their markup does not call them the entity.
func (c *chooser) isSentences(g *group) bool {
	if g.pieces > len(g.members) || g.profile.linked > 0 || g.profile.facts() || c.request.namedIn(classList(g.middle().el)) {
		return false
	}
	sentences := 0
	for _, m := range g.members {
		if isSentence(c.pieces[m.from].text) {
			sentences++
		}
	}
	return float64(sentences) >= most*float64(len(g.members))
}

// isBullets reports whether the records are bare sentences in a list, like the duties in a job advert.
func (g *group) isBullets() bool {
	return g.members[0].el.Data == "li" && g.pieces == len(g.members) && g.profile.linked == 0 && g.profile.richness > oneValue && !g.wanted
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
