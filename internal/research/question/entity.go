package question

import (
	"slices"
	"strings"
)

func isJoiner(t token) bool { return t.is(",|or|and|nor|&|/") && (t.text != "/" || !t.hyphened) }

// entity reads the phrase that names what is asked for. Its last noun is the
// entity, and each word around that is a criterion.
func (r *reader) entity(phrase tokens) {
	r.wantsEntity = false
	if slices.ContainsFunc(phrase, isJoiner) && !slices.ContainsFunc(phrase, func(t token) bool { return !t.proper() && !isJoiner(t) }) && isJoiner(phrase.at(len(phrase)-2)) { // "Hoka or Brooks"
		r.out.Entity, r.plural = phrase.String(), true
		r.out.require(modifiers(terms(phrase), Name)...)
		return
	}
	var choices []Criterion
	var heads []string
	for _, group := range nounGroups(phrase) {
		head, criteria := r.nounGroup(group)
		heads = append(heads, head)
		choices = append(choices, Criterion{Text: group.String(), Kind: All, Parts: criteria})
	}
	r.out.Entity = strings.Join(distinct(heads), " or ")
	switch {
	case len(choices) == 1:
		r.out.require(choices[0].Parts...)
	case len(choices) > 1:
		r.out.require(Criterion{Text: phrase.String(), Kind: Any, Parts: choices})
	}
}

// nounGroups splits "red kettles or blue toasters", but not "red or blue kettles".
func nounGroups(phrase tokens) (groups []tokens) {
	start := 0
	for i, t := range phrase {
		lastOfSingulars := t.text == "or" && i == len(phrase)-2 && !phrase.last().plural()
		if isJoiner(t) && (phrase.at(i-1).plural() && !phrase.at(i-1).proper() || lastOfSingulars || i == start) {
			groups, start = append(groups, phrase[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(groups, phrase[start:]), func(g tokens) bool { return len(g.stems()) == 0 })
}

// terms cuts a noun group into the parts that stand or fall together, with the joiners between them.
func terms(group tokens) (parts []tokens) {
	for i := 0; i < len(group); {
		_, n := group.conceptAt(i)
		for n = max(n, 1); i+n < len(group) && !isJoiner(group[i]); n++ {
			before, t := group[i+n-1], group[i+n]
			last, next := i+n == len(group)-1, group.at(i+n+1)
			name := (before.proper() || before.kind == digits) && t.proper() && (!last || !t.plural()) || t.is("of|the") || before.is("of|the|all") // Nikon Z
			quality := t.is(qualityEndings) && before.kind == word && !last                                                                         // dishwasher safe
			model := t.kind == digits && !next.glued                                                                                                // iPhone 15
			slash := t.text == "/" && next.kind == digits                                                                                           // f/2.8
			counted := before.kind == digits && t.is(countedParts) && !last                                                                         // 2 person
			if isJoiner(t) && !slash || !t.glued && !name && !quality && !model && !counted {
				break
			}
		}
		parts, i = append(parts, group[i:i+n]), i+n
	}
	return parts
}

func (r *reader) nounGroup(group tokens) (entity string, criteria []Criterion) {
	parts := terms(group)
	head := len(parts) - 1
	for head > 0 && !slices.ContainsFunc(parts[head], func(t token) bool { return t.kind == word }) {
		head--
	}
	for _, proper := range []bool{true, false} { // "jobs Texas"
		for i, part := range parts {
			if part.last().plural() && part.last().proper() == proper {
				head, r.plural = i, true
			}
		}
	}
	noun := parts[head]
	if !slices.ContainsFunc(noun, func(t token) bool { return t.kind == word }) {
		return "", []Criterion{{Text: group.String(), Kind: Unclear}}
	}
	entity = noun.String()
	if last := noun.last(); last.plural() {
		entity = singularAsWritten(entity, last)
	}
	first := head
	if broad(noun) {
		for first > 0 && len(parts[first-1]) == 1 && (parts[first-1][0].is("current|individual|different") || among(parts[first-1][0].text+" "+singular(noun[0].text), broadPairs)) {
			first--
			entity = parts[first].String() + " " + entity
		}
	}
	if !broad(noun) || among(singular(noun[0].text), trustedNouns) {
		criteria = []Criterion{{Text: noun.String(), Kind: Entity, Words: noun.String()}}
	}
	job := broad(noun) && noun.last().is("jobs|positions|roles|vacancies")
	before := slices.DeleteFunc(slices.Clone(parts[:first]), func(part tokens) bool { return job && part.last().is("open|available") })
	kind := Name
	if among(singular(noun.last().text), writings) {
		kind = Topic
	}
	described := modifiers(before, kind)
	for i, c := range described { // a German company is in Germany, which a German shepherd need not be
		if home := world().peoples[key(c.Words)]; home != nil && among(singular(noun.last().text), "company|firm|business|startup|supplier|vendor|university|city") {
			described[i].Field, described[i].Words = locationField, home.names[0]
		}
	}
	return entity, slices.Concat(criteria, described, modifiers(parts[head+1:], Feature))
}

func singularAsWritten(text string, last token) string {
	one := singular(last.text)
	if last.proper() && strings.HasPrefix(strings.ToLower(last.raw), one) {
		one = last.raw[:len(one)]
	} else if strings.ToLower(last.raw) != last.text {
		return text // folding changed more than the case
	}
	return strings.TrimSuffix(text, last.raw) + one
}

func broad(noun tokens) bool {
	return len(noun) == 1 && among(singular(noun[0].text), broadNouns)
}

// modifiers makes criteria of the words around a noun.
func modifiers(parts []tokens, kind Kind) (criteria []Criterion) {
	either, comma := false, 0
	for i, part := range parts {
		if len(part) == 1 && isJoiner(part[0]) {
			names := i > 0 && i+1 < len(parts) && parts[i-1][0].proper() && parts[i+1][0].proper()
			if either = either || part[0].is("or|/") || part[0].is("and|&") && (names || kind == Topic || rivals(parts, i)); part[0].text == "," {
				comma++
			}
			continue
		}
		if len(part.stems()) == 0 && !hasAmount(part) {
			continue
		}
		c := modifier(part, kind)
		if either && len(criteria) > 0 {
			from := max(len(criteria)-max(comma, 1), 0)
			if !parts[i-2].at(0).is(",") { // with no comma before "or", each comma stands for one more choice
				from = max(len(criteria)-comma-1, 0)
			}
			c = anyOf(append(slices.Clone(criteria[from:]), c))
			criteria, either, comma = criteria[:from], false, 0
		}
		criteria = append(criteria, c)
	}
	return criteria
}

// rivals reports whether the "and" at i joins what nothing is both of: "new and used". Colours do mix.
func rivals(parts []tokens, i int) bool {
	if i == 0 || i+1 == len(parts) {
		return false
	}
	a, _ := parts[i-1].conceptAt(0)
	b, _ := parts[i+1].conceptAt(0)
	return a.class == b.class && a.class != "" && a.class != "color" && a.class != "material"
}

func anyOf(parts []Criterion) Criterion {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return Criterion{Text: strings.Join(texts, " or "), Kind: Any, Parts: parts}
}

func modifier(part tokens, kind Kind) Criterion {
	c := Criterion{Text: part.String(), Kind: kind, Words: part.String()}
	if _, known := part.conceptAt(1); part[0].text == "non" && (known > 0 || part.at(1).proper()) {
		c.Not, c.Words = true, part[1:].String()
	}
	if last := part.last(); last.text == "based" && last.hyphened && part[0].proper() { // US-based
		c.Kind, c.Field, c.Words = Name, anyOrigin, part[:len(part)-1].String()
		return c
	}
	switch {
	case hasAmount(part), len(part) == 1 && part[0].is(opinions):
		return Criterion{Text: c.Text, Kind: Unclear}
	case regionOf(c.Words) != nil:
		c.Kind, c.Field = Name, anyOrigin
	case part.last().proper() && kind != Topic:
		c.Kind = Name
	case quality(c.Words) && !status(c.Words):
		c.Kind = Feature
	}
	return free(c)
}
