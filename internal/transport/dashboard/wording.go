package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"errand/internal/core/op"
	"errand/internal/records/record"
)

// The operations write their messages for programs. Each one that reaches the screen passes through here, which
// knows no message: only the API's own names, the labels of the form that was sent, and the shapes of ids.

// A term is a name in the API.
type term int

const (
	noTerm term = iota
	// A valueTerm is an argument, a member of a result or a field of a record.
	valueTerm
	// A stepTerm is an operation or a switch. Advice to use one is of no use on a page that does not offer it.
	stepTerm
)

func termsOf(gate *op.Gate) map[string]term {
	terms := map[string]term{}
	var collect func(schema gjson.Result)
	collect = func(schema gjson.Result) {
		for name, property := range schema.Get("properties").ForEach {
			terms[name.Str] = max(terms[name.Str], valueTerm)
			if property.Get("type").Str == "boolean" {
				terms[name.Str] = stepTerm
			}
			collect(property)
		}
		if items := schema.Get("items"); items.Exists() {
			collect(items)
		}
	}
	for _, o := range gate.Ops() {
		collect(gjson.ParseBytes(o.InputSchema()))
		collect(gjson.ParseBytes(o.OutputSchema()))
		terms[o.Name] = stepTerm
	}
	for _, o := range record.Objects {
		for _, f := range o.Schema().Fields {
			terms[f.Name] = valueTerm
		}
	}
	return terms
}

// labels are the words beside each control of the form, which the script sends along. A group of controls has none.
func (v *visit) labels() url.Values {
	labels, _ := url.ParseQuery(v.Posted("errand-labels")) // damaged ones are none
	return labels
}

var (
	// mention finds, in this order: a quotation, a record with its name, a record by its id, and any other word.
	mention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|“[^”]*”|` + "`[^`]*`" +
		`|\b(?:` + strings.Join(record.Names(), "|") + `|segment) \d+\b(?: \((?:[^()]|\([^()]*\))*\))?` +
		`|[^\s"“(,;]*[^\s"“(,;.:)]`)
	argumentPath = regexp.MustCompile(`^([a-z][a-z0-9_]*)(?:\[(\d+)\](?:\.(\S+))?)?$`)
	leadingPath  = regexp.MustCompile(`^(?:[a-z_]+(?:\[\d+\])?(?:\.|: ))*[a-z_]+`)
	pathStep     = regexp.MustCompile(`[a-z_]+`)
	opaqueID     = regexp.MustCompile(`^[a-z]+_[a-z2-7]{20}$`)
	clauseStart  = regexp.MustCompile(`; |\. |, or `)
	socketCall   = regexp.MustCompile(`\b(?:dial|read|write) (?:tcp|udp)[46]?(?: \S+)?: (?:(?:connect|read|write): )?`)
	errorCodes   = strings.NewReplacer("no_recording: ", "", "no_recording of", "no recording of", "no_recording", "test mode has no recording of this")
)

// Worded is a message as a person reads it.
func (v *visit) Worded(message string) string {
	return v.WordedWhole(wording{v, v.labels()}.withoutAdviceToPrograms(message))
}

// WordedWhole cuts nothing, as a card needs: an agent chose the names in its warnings, and could make one read as advice.
// It starts with a capital, unless it starts with an address or a name.
func (v *visit) WordedWhole(message string) string {
	message = v.plain(message)
	first, _, _ := strings.Cut(message, " ")
	first = strings.TrimRight(first, ":,")
	isName := strings.ContainsFunc(first, func(r rune) bool { return !unicode.IsLetter(r) })
	if isName || v.hasTyped(v.labels(), func(typed string) bool { return typed == first }) {
		return message
	}
	return capital(message)
}

func (v *visit) hasTyped(labels url.Values, matches func(typed string) bool) bool {
	for field := range labels {
		if slices.ContainsFunc(v.r.Form[field], matches) {
			return true
		}
	}
	return false
}

// AllWorded is Worded for a list.
func (v *visit) AllWorded(messages []string) (worded []string) {
	for _, message := range messages {
		worded = append(worded, v.Worded(message))
	}
	return worded
}

func (v *visit) plain(message string) string {
	message = socketCall.ReplaceAllString(errorCodes.Replace(message), "")
	w := wording{v, v.labels()}
	isSubject := true
	return mention.ReplaceAllStringFunc(message, func(found string) string {
		worded := w.word(found, isSubject)
		isSubject = false
		return worded
	})
}

type wording struct {
	*visit
	labels url.Values
}

// term tells what a word is in the API. One without an underscore may be plain English, and one that the person typed is theirs.
func (w wording) term(word string) term {
	if !strings.Contains(word, "_") || w.hasTyped(w.labels, func(typed string) bool { return strings.Contains(typed, word) }) {
		return noTerm
	}
	return w.terms()[word]
}

// withoutAdviceToPrograms cuts each later clause that names a step which this page does not offer.
func (w wording) withoutAdviceToPrograms(message string) string {
	isOutOfReach := func(word string) bool { return w.term(word) == stepTerm && !w.labels.Has(word) }
	end := len(message)
	for _, at := range slices.Backward(clauseStart.FindAllStringIndex(message, -1)) {
		isQuoted := strings.Count(message[:at[0]], `"`)%2 == 1
		if isQuoted {
			continue
		}
		if slices.ContainsFunc(mention.FindAllString(message[at[1]:end], -1), isOutOfReach) {
			message = message[:at[0]] + message[end:]
		}
		end = at[0]
	}
	return message
}

func (w wording) word(found string, isSubject bool) string {
	if strings.ContainsAny(found, "\"“`") && !strings.HasSuffix(found, ")") {
		return found
	}
	if kind, rest, isRecord := strings.Cut(found, " "); isRecord {
		id, name, _ := strings.Cut(rest, " (")
		if name != "" {
			return kind + " “" + strings.TrimSuffix(name, ")") + "”"
		}
		return cmp.Or(w.named(thing{kind, id}), found)
	}
	if kind := w.Names().kindOf("", found); kind != "" && opaqueID.MatchString(found) {
		return "the " + cmp.Or(w.named(thing{kind, found}), kind)
	}
	if meaning := scopeMeanings[found]; meaning != "" {
		return "“" + meaning + "”"
	}
	if path := argumentPath.FindStringSubmatch(found); path != nil {
		return cmp.Or(w.argument(path[1], path[2], path[3], isSubject), found)
	}
	return found
}

// named is empty for a thing that the person cannot see.
func (w wording) named(t thing) string {
	if found := w.Names().lookUp(t); found.Path != "" {
		return t.kind + " “" + clip(60, found.Name) + "”"
	}
	return ""
}

// argument words a path such as max_spend_usd or filter[1].value. It is empty for a word that is no such path.
func (w wording) argument(name, index, rest string, isSubject bool) string {
	shown := w.labels.Get(name)
	switch {
	case shown != "" && isSubject && !strings.Contains(shown, " "):
		return shown
	case shown != "" && (isSubject || strings.Contains(name, "_")):
		return "“" + shown + "”"
	case index != "":
		item, _ := strconv.Atoi(index) // it is digits
		counted := fmt.Sprint(termWords(name), " ", item+1)
		if rest == "" {
			return counted
		}
		return counted + ": " + termWords(rest)
	case w.term(name) != noTerm:
		return termWords(name)
	}
	return ""
}

// termWords spells a name as words in the middle of a sentence, without the unit that ends it.
func termWords(name string) string {
	return spaced(fieldName(strings.TrimSuffix(strings.TrimSuffix(name, "_usd"), "_s")))
}

// wordRefusal also points a refusal at the control that it is about.
func (v *visit) wordRefusal(e *op.Error) *op.Error {
	worded, labels := new(*e), v.labels()
	worded.Details = maps.Clone(e.Details)
	// Of a path such as servers[0].name, the form shows only the last step that it has a control for.
	for _, step := range slices.Backward(pathStep.FindAllStringIndex(leadingPath.FindString(e.Message), -1)) {
		if name := e.Message[step[0]:step[1]]; labels.Has(name) {
			worded.Message = e.Message[step[0]:]
			if !labels.Has(fieldOf(e)) {
				worded = worded.With("field", name)
			}
			break
		}
	}
	// One that names no argument is about the control whose value it quotes.
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if typed := v.Value(name); typed != "" && fieldOf(worded) == "" && strings.Contains(e.Message, strconv.Quote(typed)) {
			worded = worded.With("field", name)
		}
	}
	worded.Message = v.Worded(worded.Message)
	if e.Missing != 0 {
		worded.Message = fmt.Sprintf("This needs the role %s, and yours is %s. An owner can change that under Settings.", roleWith(e.Missing), v.Caller.Role)
	}
	return worded
}
