package record

import (
	"slices"
	"strings"
)

// A Numbering weighs whether a file's ids are those that the stored records came
// with. Two spreadsheets may both number their rows 1, 2, 3, and one that is
// sorted may number them anew, so an id alone does not prove that a record was renamed.
type Numbering struct {
	// These count the rows whose id a record has, by whether the two have more in common.
	agreeing, strangers int
	// mixed is set once two records have one id, or one row has a record's id and another its name.
	mixed bool
}

// Weigh takes in what a batch of rows shows, before any of them is written.
func (n *Numbering) Weigh(p *Pool, rows []Probe) {
	contested := map[*Record]bool{}
	var unconfirmed []Probe
	for _, row := range rows {
		if row.Keys.Source == "" || row.Keys.Stem+row.Keys.Identity == "" {
			continue
		}
		row.traits, row.IDs = p.traits(row.Values), Foreign
		holders := keep(p.bySource[row.Keys.Source], func(r *Record) bool { return sameID(r, &row) })
		n.mixed = n.mixed || len(holders) > 1
		// January's file and February's may both have a row 1 named "Retainer".
		contradicts := func(r *Record) bool { return row.Keys.Casual() && p.Object.contradicts(r, &row) }
		if slices.ContainsFunc(holders, func(r *Record) bool { return confirms(r, &row) && !contradicts(r) }) {
			n.agreeing++
			continue
		}
		unconfirmed = append(unconfirmed, row)
		if strangers := keep(holders, func(r *Record) bool { return !p.resembles(r, &row) || contradicts(r) }); len(strangers) > 0 {
			n.strangers++
			contested[strangers[0]] = true
		}
	}
	n.mixed = n.mixed || len(contested) > 0 && slices.ContainsFunc(unconfirmed, func(row Probe) bool {
		return slices.ContainsFunc(append(p.sameIdentity(&row), p.sameName(&row)...), func(r *Record) bool { return contested[r] })
	})
}

// randomID is the length from which an id is no count, but one such as Salesforce's or a UUID.
const randomID = 15

// Trust says what the file shows so far of a row's id. The less likely an id is to
// be issued twice, the more renames it may prove with no other row to bear it out.
func (n *Numbering) Trust(row Probe) Trust {
	unproven := 0
	switch {
	case unique(row.Keys.Source) && (row.Keys.System != "" || len(row.Keys.Source) >= randomID):
		return Certain
	case unique(row.Keys.Source):
		unproven = 2
	case row.Keys.System != "":
		unproven = 1
	}
	switch {
	case n.strangers > max(n.agreeing, unproven), n.mixed && !unique(row.Keys.Source):
		return Foreign
	case unique(row.Keys.Source):
		return Certain
	}
	return Likely
}

// Trust is how far a row's source id can be believed.
type Trust int

const (
	// Certain ids name their record, whatever else the row says.
	Certain Trust = iota
	// Likely ids do so unless the rows of one file share them.
	Likely
	// Foreign ids are another numbering's, and only choose among records that match otherwise.
	Foreign
)

// Casual tells whether the id is a short one of no known system, such as a row's number.
func (k Keys) Casual() bool { return k.Source != "" && k.System == "" && !unique(k.Source) }

// unique tells whether two systems are unlikely to have issued an id. CUST-000001 counts as 1.
func unique(id string) bool {
	const shortest = 9
	first := strings.IndexAny(id, "123456789")
	return len(id)-max(first, 0) >= shortest
}

// sameID tells whether a record has a row's id, from what may be the same system.
func sameID(r *Record, row *Probe) bool {
	return r.Keys.Source == row.Keys.Source && (r.Keys.System == row.Keys.System || unique(row.Keys.Source))
}

// otherID tells whether one system gave the two different ids. Casual ids
// may be of two files, so they part only rows that one file gives the same key.
func otherID(r *Record, row *Probe, sharedKey bool) bool {
	return differ(r.Keys.Source, row.Keys.Source) && r.Keys.System == row.Keys.System && (sharedKey || !row.Keys.Casual())
}

// confirms tells whether a record has a row's domain or email, or else its name and nothing against that.
func confirms(r *Record, row *Probe) bool {
	a, b := &r.Keys, &row.Keys
	return same(a.Identity, b.Identity) && (a.Stem == b.Stem || !row.SharedIdentity) ||
		a.Stem == b.Stem && !differ(a.Identity, b.Identity) && !differ(r.traits.company, row.traits.company)
}

// resembles is less than confirms: it speaks neither for an id nor against it.
func (p *Pool) resembles(r *Record, row *Probe) bool {
	crm := !row.Keys.Casual()
	switch {
	case row.Keys.Stem == "": // it only brings a domain or an email
		return crm || r.Keys.Identity == ""
	case samePhone(r, row), crm && same(r.traits.company, row.traits.company):
		return true
	}
	return nearName(r, row) && (p.Object == Contact || !differ(r.traits.company, row.traits.company))
}
