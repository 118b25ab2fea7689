package record

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/base/value"
)

// Values are a record's fields by Field.Key. Each is a string, a float64 or a
// bool; a date is an ISO 8601 string. In a patch, nil clears the field.
type Values map[string]any

// Text returns a text or date value, or "".
func (v Values) Text(key string) string {
	text, _ := v[key].(string)
	return text
}

// Link returns the id in a link field, or 0.
func (v Values) Link(key string) int64 {
	id, _ := v[key].(float64)
	return int64(id)
}

func (v Values) has(key string) bool {
	_, ok := v[key]
	return ok
}

func (v Values) setText(key, text string) {
	if text == "" {
		delete(v, key)
	} else {
		v[key] = text
	}
}

// With returns a copy of v with exactly the patch applied.
func (v Values) With(patch Values) Values {
	patched := make(Values, len(v)+len(patch)+2)
	maps.Copy(patched, v)
	for key, value := range patch {
		if value == nil {
			delete(patched, key)
		} else {
			patched[key] = value
		}
	}
	return patched
}

// Diff returns the old and the new value of each field that differs, nil standing for none.
func Diff(before, after Values) (was, now Values) {
	was, now = Values{}, Values{}
	for _, side := range []Values{before, after} {
		for key := range side {
			if before[key] != after[key] {
				was[key], now[key] = before[key], after[key]
			}
		}
	}
	return was, now
}

// Merge applies a patch, and fills in the fields that follow from it. A new record has no values before.
func (o *Object) Merge(before, patch Values) Values {
	after := before.With(patch)
	o.derive(before, patch, after)
	// When one of the further identities becomes the first, the old first takes its place.
	aliases, old := Split(before.Text(o.Aliases)), before.Text(o.Identity)
	if i := slices.Index(aliases, after.Text(o.Identity)); i >= 0 && old != "" && !patch.has(o.Aliases) {
		aliases[i] = old
		after[o.Aliases] = strings.Join(aliases, ", ")
	}
	return after
}

// Complete checks that values can be stored. A record without a name takes its domain or email for one.
func (o *Object) Complete(v Values) error {
	if !v.has(Name) {
		if !v.has(o.Identity) {
			return fmt.Errorf("the %s has no name", o.Name)
		}
		v[Name] = v[o.Identity]
	}
	size := 0
	for key := range v {
		size += len(v.Text(key))
	}
	if size > MaxRecordBytes {
		return fmt.Errorf("the %s holds %d bytes of text; the limit is %d", o.Name, size, MaxRecordBytes)
	}
	return nil
}

// Comparable gives values as filters and sorts compare them: text folded, and
// the rest as numbers. Computing them here makes both databases agree.
func (s Schema) Comparable(v Values) Values {
	comparable := make(Values, len(v))
	for _, f := range s.Fields {
		switch stored := v[f.Key].(type) {
		case float64:
			comparable[f.Key] = stored
		case bool:
			comparable[f.Key] = Bit(stored)
		case string:
			if f.Kind == filter.Date {
				t, _ := instant(stored)
				comparable[f.Key] = float64(t.Unix())
			} else {
				comparable[f.Key] = value.Fold(stored)
			}
			if f.IsPhone() {
				comparable[f.DigitsKey()] = digitList(Phones(stored))
			}
		}
	}
	return comparable
}

// Bit is the comparable form of a boolean.
func Bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// follow keeps a field in step with what it was derived from, unless someone set it otherwise.
func follow(key string, before, patch, after Values, derived func(Values) string) {
	if patch.has(key) || before.has(key) && before[key] != derived(before) {
		return
	}
	if text := derived(after); text != "" && text != derived(before) {
		after[key] = text
	}
}

func deriveCompany(before, patch, after Values) {
	follow("domain", before, patch, after, func(v Values) string { return Domain(v.Text("website")) })
}

func deriveContact(before, patch, after Values) {
	if before.has(Name) && before[Name] == before["email"] {
		before = before.With(Values{Name: nil}) // the address stood in for a name
	}
	follow(Name, before, patch, after, func(v Values) string {
		name, _ := cleanLabel(v.Text("first_name") + " " + v.Text("last_name"))
		return name
	})
}

// The kinds of activity that the code itself reads.
const (
	Note = "note"
	Task = "task"
)

// deriveActivity lets a new note be no more than its body, and a new task no more than a name and a date.
func deriveActivity(before, patch, after Values) {
	if before != nil {
		return
	}
	if !after.has(Name) {
		const longest = 80
		line, _, _ := strings.Cut(after.Text("body"), "\n")
		line, _ = fit.Text(line, longest)
		after.setText(Name, strings.Join(strings.Fields(line), " "))
	}
	if !patch.has("kind") {
		after["kind"] = Note
		if after.has("due_at") || after.has("done") {
			after["kind"] = Task
		}
	}
	if after["kind"] == Task && !patch.has("done") {
		after["done"] = false
	}
}

// Absorb returns a record's values once another is merged into it. It keeps its own, takes those
// that it lacks, and is also found by the other's domains or email addresses.
func (o *Object) Absorb(own, other Values) Values {
	if o.Elsewhere(own, other) {
		other = o.WithoutPlace(other)
	}
	merged := other.With(own)
	if own.has(SourceID) { // an id and its system belong together
		merged.setText(SourceSystem, own.Text(SourceSystem))
	}
	if own[Name] == own[o.Identity] { // it only stood in for a name
		merged[Name] = other[Name]
	}
	var aliases []string
	for _, alias := range Split(own.Text(o.Aliases) + " " + other.Text(o.Identity) + " " + other.Text(o.Aliases)) {
		if alias != merged[o.Identity] && !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	}
	merged.setText(o.Aliases, strings.Join(aliases, ", "))
	return merged
}

// The statuses of an opportunity.
const (
	Open = "open"
	Won  = "won"
	Lost = "lost"
)

func deriveOpportunity(before, patch, after Values) {
	if !patch.has("status") && (before == nil || before["stage"] != after["stage"]) {
		after.setText("status", StatusOf(after.Text("stage")))
	}
}

// StatusOf reads won or lost from the name of a stage, and takes any other for
// open. It is "" for a stage that is a bare id, or closed without saying how:
// a closed deal must not pass for an open one.
func StatusOf(stage string) string {
	if stage != "" && strings.Trim(stage, "0123456789") == "" && len(stage) > 2 {
		return ""
	}
	status, words := Open, Words(stage)
	for i, word := range words {
		outcome := outcomeOf(word)
		if outcome == "" {
			if slices.Contains(closings, word) {
				status = ""
			}
			continue
		}
		var before, after string
		if i > 0 {
			before = words[i-1]
		}
		if i+1 < len(words) {
			after = words[i+1]
		}
		negated := slices.Contains(negations, before) || after == "t"
		switch {
		case differ(outcome, outcomeOf(after)): // "Won/Lost"
			return ""
		case slices.Contains(hedges, before), negated && (outcome == Lost || after == "yet"):
			return Open
		case negated:
			return Lost
		}
		return outcome
	}
	return status
}

// outcomeOf is Won or Lost for a word that says so, and otherwise "".
func outcomeOf(word string) string {
	switch word {
	case "won", "closedwon", "gewonnen", "ganado", "ganada", "ganho", "gagne", "gagnee", "vinto", "vinta":
		return Won
	case "lost", "closedlost", "verloren", "perdido", "perdida", "perdu", "perdue", "perso", "persa",
		"disqualified", "cancelled", "canceled", "abandoned", "dead":
		return Lost
	}
	return ""
}

// Words that close a stage, that reverse the outcome after them, and that leave it open.
var (
	closings  = strings.Fields("closed deleted geschlossen cerrado fechado")
	negations = strings.Fields("not no non nicht nao pas")
	hedges    = strings.Fields("almost nearly likely probably be yet fast casi quase quasi presque")
)
