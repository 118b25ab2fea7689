package question

import "slices"

// unsaid judges a row that lacks the words. It may still meet them in other words, so it is
// unknown unless something stands in their place, or they are such that a list would have said them.
func (t *test) unsaid(s *sheet) outcome {
	scope, bound := t.scope(s)
	if t.Kind == Mention {
		return t.unmentioned(s, bound)
	}
	if o := t.wanted.rivalled(scope, s.ownPage); o.truth != "" {
		return o
	}
	if t.wanted.region != nil && (t.Field == locationField || t.Field == anyOrigin) {
		return t.elsewhere(s, scope)
	}
	if t.Kind == Entity {
		return t.unnamedThing(s)
	}
	u := s.list.usage(t)
	switch heading, other := t.heading(s), u.contrast(s); {
	case heading != "" && !u.spoken && !t.Not:
		return yes(heading).on(byHeading)
	case other != nil && other.is("brand|author|company"):
		return no(other.quote())
	case bound && (u.spoken || t.wanted.proper && heading == "") && t.answeredBy(stated(scope)):
		return no(stated(scope).quote())
	case other != nil && (heading == "" || other.field.sort != 0):
		return no(other.quote()).on(byContrast)
	case heading != "": // "Running shoes" heads a list in which some rows say "running" and others "racing"
		return unknown(t.wanted.absent + ", though the page's heading does")
	case t.Field == locationField && !bound && s.list.locates:
		return unknown("the row gives no location")
	}
	return t.silence(s)
}

func (t *test) unmentioned(s *sheet, bound bool) outcome {
	switch {
	case !bound && t.Field != "":
		return unknown(t.wanted.absent)
	case !s.list.usage(t).spoken: // the page may be in another language
		return no(t.wanted.absent).on(bySilence)
	}
	return no(t.wanted.absent)
}

// silence judges a row of which nothing is known but that it lacks the words.
func (t *test) silence(s *sheet) outcome {
	w, u, title := t.wanted, s.list.usage(t), &s.facts[0]
	readInFull := s.ownPage && len(s.facts) > 1
	partly := slices.ContainsFunc(w.stems, title.says)
	switch {
	case partly && !u.spoken && (t.Not || s.ownPage):
		return unknown("the row has some of the words: " + title.quote())
	case t.Kind == Feature:
		if t.Not && (u.spoken || readInFull) {
			return no(w.absent).on(byOmission)
		}
	case t.Not && (u.spoken || t.Field != locationField),
		t.Kind == Name && w.proper && (u.leads || readInFull),
		t.Kind == Name && u.spoken && status(t.Words):
		return no(w.absent).on(bySilence)
	}
	return unknown(w.absent)
}

// stated returns the fact that says what the row has in place of the words.
func stated(scope []*fact) *fact {
	return scope[max(slices.IndexFunc(scope, func(f *fact) bool { return f.field.sort == textual && f.name != titleField }), 0)]
}

// answeredBy reports whether a fact is the very thing that a name is asked of. A place may lie within another, and a seller is no maker.
func (t *test) answeredBy(f *fact) bool {
	return t.Kind == Name && t.Field != locationField && t.Field != anyOrigin && !f.is("seller|publisher")
}

// rivalled is no if a fact names a quality that excludes the wanted one, and otherwise empty.
// Prose names many colours and materials in passing, so only short facts count.
func (w *wanted) rivalled(scope []*fact, ownPage bool) outcome {
	for _, f := range scope {
		long := f.name != titleField && len(f.text) > 60 || ownPage && f.name == "" && len(f.text) > 40
		switch {
		case len(w.concept.rivals) == 0 || long || !w.concept.rivalIn(f.stemLine()):
		case f.field.name == w.concept.class, w.concept.class == "stock", f.name == titleField && w.concept.rivalIn(f.subject()):
			return no(f.quote())
		default: // "with a glass lid"
			return no(f.quote()).on(byContrast)
		}
	}
	return outcome{}
}
