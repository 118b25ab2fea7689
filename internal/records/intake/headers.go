package intake

import (
	"slices"
	"strings"

	"errand/internal/base/value"
	"errand/internal/records/record"
)

// Targets that are no field. The first two give an opportunity its status.
const (
	isWon     = "is_won"
	isClosed  = "is_closed"
	isDeleted = "is_deleted"
	// Skip is the target of a column that is not imported.
	Skip = "skip"
)

// flagHeaders are what files call the targets that are no field, spelt as record.Field.Headers are.
var flagHeaders = map[string]string{
	isDeleted: "isdeleted", isWon: "iswon isclosedwon hsisclosedwon won", isClosed: "isclosed isdealclosed hsisclosed closed",
}

// A dialect is what files call one object and its fields.
type dialect struct{ *record.Object }

func dialectOf(o *record.Object) dialect { return dialect{o} }

// spelling reduces a header to the form that dialects use.
func spelling(header string) string {
	return strings.TrimPrefix(strings.Join(record.Words(header), ""), "parentrecord")
}

// without returns what is left of a header when one of the dialect's nouns is taken off either end.
func (d dialect) without(header string) []string {
	var rests []string
	for noun := range strings.FieldsSeq(d.Nouns) {
		if rest, ok := strings.CutPrefix(header, noun); ok {
			rests = append(rests, rest)
		} else if rest, ok := strings.CutSuffix(header, noun); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}

// A guess is a target for a column. Of several columns, that with the lowest rank has it.
type guess struct {
	target string
	rank   int
}

func (d dialect) field(header string) (guess, bool) {
	for _, f := range d.Fields {
		if i := slices.Index(strings.Fields(f.Headers), header); i >= 0 {
			return guess{f.Name, i + 1}, true
		}
		if f.Headers == "" && f.Link == nil && !f.ReadOnly && header == spelling(f.Name) {
			return guess{f.Name, 1}, true
		}
	}
	for target, spellings := range flagHeaders {
		if among(spellings, header) && (target == isDeleted || d.Has("status")) {
			return guess{target, 1}, true
		}
	}
	return guess{}, false
}

// lastResort ranks a guess below all others.
const lastResort = 10_000

// recognise finds the target of a header: a field of the object, with or
// without its noun ("Deal - Value"), or a key of one that it links to.
func recognise(o *record.Object, header string) (guess, bool) {
	const unqualified, aboutLink = 100, 1000
	if f, ok := o.Schema().Lookup(header); ok && !f.ReadOnly && f.Link == nil {
		if f.Name == record.Name { // "Company" beats it, since "Name" is then a person's
			return guess{f.Name, unqualified}, true
		}
		return guess{f.Name, -1}, true
	}
	own, header := dialectOf(o), spelling(header)
	if g, ok := own.field(header); ok {
		return guess{g.target, g.rank + unqualified}, true
	}
	rests := own.without(header)
	for _, rest := range rests {
		if g, ok := own.field(rest); ok {
			return g, true
		}
		if rest == "" && o.Timeline {
			return timelineNoun(header), true
		}
		if rest == "" {
			return guess{record.Name, unqualified - 1}, true
		}
	}
	for _, f := range o.Fields {
		for _, rest := range append(rests, header) {
			if g, ok := recogniseLink(f.Link, rest); ok {
				if !strings.Contains(rest, "primary") {
					g.rank += aboutLink
				}
				return g, true
			}
		}
	}
	// Address books number them: "Phone 1", "E-mail 2 Address", "E-mail 1 - Value".
	if i := strings.IndexAny(header, "123"); i > 0 {
		if g, _ := own.field(header[:i] + strings.TrimSuffix(header[i+1:], "value")); g.target == "email" || g.target == "phone" {
			return guess{g.target, lastResort + int(header[i]-'0')}, true
		}
	}
	namesCustomer := func(header string) bool { return among("customername clientname customer client kunde", header) }
	if o == record.Opportunity && slices.ContainsFunc(append(rests, header), namesCustomer) {
		return guess{"company.name", lastResort}, true
	}
	return guess{}, false
}

// timelineNoun reads a header that is only a noun. A column of notes holds their bodies, and one of tasks their names.
func timelineNoun(noun string) guess {
	if noun == record.Note {
		return guess{"body", lastResort}
	}
	return guess{record.Name, lastResort}
}

func recogniseLink(to *record.Object, header string) (guess, bool) {
	if to == nil {
		return guess{}, false
	}
	d := dialectOf(to)
	for _, rest := range d.without(strings.NewReplacer("primary", "", "associated", "").Replace(header)) {
		g, ok := d.field(rest)
		switch {
		case rest == "", rest == "idname", among(d.Nouns, rest): // Pipedrive's API has org_id > name, and Salesforce "Company / Account"
			g, ok = guess{record.Name, 0}, true
		case rest == "ids", rest == "idvalue":
			g, ok = guess{record.SourceID, 0}, true
		case g.target == "website":
			g = guess{to.Identity, g.rank + 50}
		}
		if ok && slices.Contains(to.LinkKeys(), g.target) {
			return guess{to.Name + "." + g.target, g.rank}, true
		}
	}
	return guess{}, false
}

// isKey tells whether a target says which record a row is, or which it links to.
func isKey(o *record.Object, target string) bool {
	object, key, _ := strings.Cut(target, ".")
	_, links := findLink(o, object, key)
	return links || slices.Contains(o.LinkKeys(), target)
}

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// cutCurrency takes a currency off the end of a header, as in "Value (EUR)" and "Amount in £".
func cutCurrency(header string) (rest, code string) {
	words := strings.FieldsFunc(header, func(r rune) bool { return strings.ContainsRune(" _()[],", r) })
	if last := len(words) - 1; last > 0 {
		if code, ok := value.Currency(words[last]); ok {
			return strings.TrimSuffix(strings.Join(words[:last], " "), " in"), code
		}
	}
	return header, ""
}

// namesDate tells whether a header promises dates, as "RenewalDate", "Signed on" and "Last contacted" do,
// and "Sales to date" and "Units shipped" do not.
func namesDate(header string) bool {
	words := headerWords(header)
	if len(words) == 0 {
		return false
	}
	first, last := words[0], words[len(words)-1]
	for i, word := range words {
		if among("date datum fecha timestamp createdate closedate lastmodifieddate", word) && (i == 0 || words[i-1] != "to") {
			return i == 0 || i == len(words)-1
		}
	}
	switch {
	case among("on at", last) && len(words) > 1:
		return strings.HasSuffix(words[len(words)-2], "ed")
	case among("last first next", first) && len(words) > 1:
		return strings.HasSuffix(last, "ed") || among("seen contact activity call meeting visit login touch up", last)
	}
	return among("since until deadline birthday expires expiry", last) || len(words) == 1 && among("created updated modified due signed joined founded started", first)
}

// namesPast tells whether a column's dates have happened, as those of "Founded" and "Last seen" have.
func namesPast(header string) bool {
	words := headerWords(header)
	past := func(word string) bool {
		return strings.HasSuffix(word, "ed") || strings.HasPrefix(word, "birth") || among("last first since born dob create foundation geburtsdatum", word)
	}
	return slices.ContainsFunc(words, past) && !namesFuture(header)
}

// namesFuture tells whether a column's dates may well lie decades ahead.
func namesFuture(header string) bool {
	words := headerWords(header)
	if len(words) > 1 && words[0] == "last" { // the "last renewal" has been, and the "last day" is to come
		return words[1] == "day"
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return among("be next due until end close closing renewal maturity expected estimated planned scheduled projected", word) || strings.HasPrefix(word, "expir")
	})
}

// namesCode tells whether a header promises a code that no two records share, such as a ticker
// or a customer number. "Owner ID" is another's, and many share a "SIC code".
func namesCode(o *record.Object, header string) bool {
	name := spelling(header)
	for _, suffix := range strings.Fields("number no nr nummer num id code ref reference") {
		if rest, ok := strings.CutSuffix(name, suffix); ok && among(dialectOf(o).Nouns+" "+codeOwners[o.Name], rest) {
			return true
		}
	}
	return o == record.Company && slices.ContainsFunc(record.Words(header), func(word string) bool {
		return among("ticker isin cusip cik duns ein lei siren siret abn cnpj kvk", word)
	}) || o == record.Company && among("symbol stocksymbol vat", name)
}

// codeOwners are what else than the object's own noun may stand before "number" in the name of its code.
var codeOwners = map[string]string{
	"company":     "customer client kunden vendor supplier partner member store branch site vat tax ust registration companyregistration",
	"contact":     "customer client kunden member membership employee staff student patient donor",
	"opportunity": "order quote offer contract invoice project",
}
