package desk

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"errand/internal/base/fit"
	"errand/internal/core/model"
)

const (
	maxAnswer    = 16_000
	maxCitations = 50
)

// Citation is a record or a research row that a tool returned and the answer rests on.
type Citation struct {
	Object string          `json:"object" enum:"company,contact,opportunity,segment,approval,row"`
	ID     json.RawMessage `json:"id" jsonschema:"As the object's own tool takes it."`
	Name   string          `json:"name,omitempty"`
	URL    string          `json:"url,omitempty" jsonschema:"A row's page, or an approval's card."`

	// proposed is set for a card that this answer made.
	proposed bool
}

// PlainID is the id as text, whether it is a number or a string.
func (c Citation) PlainID() string { return strings.Trim(string(c.ID), `"`) }

// Marker is how an answer's text cites it.
func (c Citation) Marker() string { return "[" + c.Object + ":" + c.PlainID() + "]" }

// listed gives the kind of object in a result's list of that name.
var listed = map[string]string{
	"companies": "company", "contacts": "contact", "opportunities": "opportunity", "segments": "segment", "rows": "row",
}

// sources returns everything that the answer could cite: what its tools returned, and what the thread has cited before.
func (r *run) sources() []Citation {
	var sources []Citation
	add := func(object string, id, v gjson.Result) {
		if id.Exists() {
			name, _ := fit.Text(cmp.Or(v.Get("name").Str, v.Get("title").Str, v.Get("email").Str), 100)
			link := cmp.Or(v.Get("approval_url").Str, v.Get("url").Str, v.Get("source.url").Str)
			sources = append(sources, Citation{object, json.RawMessage(id.Raw), name, link, v.Get("approval_url").Exists()})
		}
	}
	for call, text := range r.results() {
		result := gjson.Parse(text)
		add("approval", result.Get("approval_id"), result)
		for list, object := range listed {
			if call.Name == "get_"+object {
				add(object, result.Get("id"), result)
			}
			for _, item := range result.Get(list).Array() {
				add(object, item.Get("id"), item)
				add("company", item.Get("company_id"), gjson.Result{})
			}
		}
	}
	for _, earlier := range r.earlier {
		sources = append(sources, earlier.Citations...)
	}
	// Of two mentions of a record, the one with its name is found first.
	slices.SortStableFunc(sources, func(a, b Citation) int {
		return cmp.Or(cmp.Compare(len(b.Name), len(a.Name)), cmp.Compare(a.Object, b.Object))
	})
	return sources
}

const objects = `(?:company|contact|opportunity|segment|approval|row)`

// markers also match a group, as models often write one: [company:6, company:8] or [company:6, 8].
var markers = regexp.MustCompile(` ?\[` + objects + `: ?[\w-]+(?:[,;] ?(?:` + objects + `: ?)?[\w-]+)*\]`)

// check cites what a group of markers names, and returns the markers that stand, each in its own brackets.
func (r *run) check(written string, sources []Citation) string {
	lead, group, _ := strings.Cut(strings.TrimSuffix(written, "]"), "[")
	var object, standing string
	for id := range strings.FieldsFuncSeq(strings.ReplaceAll(group, " ", ""), func(r rune) bool { return r == ',' || r == ';' }) {
		if named, rest, ok := strings.Cut(id, ":"); ok {
			object, id = named, rest
		}
		marker := "[" + object + ":" + id + "]"
		if i := slices.IndexFunc(sources, func(c Citation) bool { return c.Marker() == marker }); i >= 0 {
			r.cite(sources[i])
			standing += marker
		} else {
			r.note("A citation of something that no tool returned was removed. Check the answer.")
		}
	}
	if standing == "" {
		return ""
	}
	return lead + standing
}

// conclude makes the model's text the answer. A citation stands only if a tool returned what it names.
func (r *run) conclude(reply model.Reply, limit string) {
	text, cut := fit.Bytes(strings.TrimSpace(reply.Message.Content), maxAnswer)
	if text == "" {
		r.end(Failed, cmp.Or(limit, "The model stopped")+" before there was an answer")
		return
	}
	if limit != "" {
		r.note(limit + ", so the answer rests on what had been found by then.")
	}
	if cut || reply.Cut {
		r.note("The answer was cut at its longest length. Ask in the same thread for the rest.")
	}
	sources := r.sources()
	r.answer.Text = markers.ReplaceAllStringFunc(text, func(written string) string { return r.check(written, sources) })
	if len(r.answer.Citations) == 0 { // Small models forget the markers.
		for _, source := range sources {
			if mentions(text, source.Name) {
				r.cite(source)
			}
		}
	}
	for _, source := range sources {
		if source.proposed { // someone has to find it, to approve it
			r.cite(source)
		}
	}
	r.end(Answered, "")
}

func (r *run) cite(source Citation) {
	switch cited := r.answer.Citations; {
	case slices.ContainsFunc(cited, func(c Citation) bool { return c.Marker() == source.Marker() }):
	case len(cited) == maxCitations:
		r.note("Only the first 50 citations are listed.")
	default:
		r.answer.Citations = append(cited, source)
	}
}

// mentions tells whether text holds a name, and not just inside a longer word.
func mentions(text, name string) bool {
	before, after, found := strings.Cut(text, name)
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return found && len(name) > 2 && !unicode.In(previous, unicode.Latin, unicode.Digit) && !unicode.In(next, unicode.Latin, unicode.Digit)
}
