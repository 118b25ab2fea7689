package record

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"errand/internal/base/value"
)

// A locator is the way in which a field tells namesakes apart.
type locator int

const (
	// street fields all change when a company moves across town.
	street locator = iota + 1
	town
	region
	phone
	// exact fields are compared as they are.
	exact
)

func (l locator) isPartOfAddress() bool { return l == street || l == town || l == region }

// Elsewhere tells whether two records have different addresses, so that one's parts must not fill the gaps in the other.
func (o *Object) Elsewhere(a, b Values) bool {
	return slices.ContainsFunc(o.Fields, func(f Field) bool {
		return f.locates.isPartOfAddress() && f.locates.clue(a[f.Key]).against(f.locates.clue(b[f.Key]))
	})
}

// WithoutPlace returns values without the parts of their address.
func (o *Object) WithoutPlace(v Values) Values {
	cleared := Values{}
	for _, f := range o.Fields {
		if f.locates.isPartOfAddress() {
			cleared[f.Key] = nil
		}
	}
	return v.With(cleared)
}

// A clue is a field's value, without what is only its spelling.
type clue struct {
	locator
	text string
}

func (l locator) clue(v any) clue {
	text, _ := scalar(v)
	text = value.Fold(text)
	switch l {
	case phone:
		if phones := Phones(text); len(phones) > 0 {
			text = digitList(phones)
		} else {
			text = only(unicode.IsDigit, text)
		}
	case street, town, region:
		text = only(wordRune, text)
	default:
	}
	return clue{l, text}
}

func only(wanted func(rune) bool, text string) string {
	return strings.Map(func(r rune) rune {
		if wanted(r) {
			return r
		}
		return -1
	}, text)
}

// unpunctuated is the same for "ACME, Inc." and "Acme Inc". Other signs may mean something, as in "A+".
func unpunctuated(name string) string {
	return only(func(r rune) bool { return r != '.' && r != ',' && r != ' ' }, value.Fold(name))
}

// agrees tells whether two values of a field are known, and the same.
func (a clue) agrees(b clue) bool {
	if a.text == "" || b.text == "" || a.locator != b.locator {
		return false
	}
	return a.text == b.text || a.locator == phone && sharePhone(a.text, b.text)
}

// against tells whether two values of a field differ. A region's code says nothing against a name: DE may be Germany.
func (a clue) against(b clue) bool {
	const longestCode = 3
	return differ(a.text, b.text) && !a.agrees(b) && (a.locator != region || len(a.text) == len(b.text) || min(len(a.text), len(b.text)) > longestCode)
}

// compare counts the values that both lists have, by whether they agree.
func compare(a, b []clue) (agreeing, differing int) {
	for i := range a {
		if a[i].against(b[i]) {
			differing++
		} else if a[i].agrees(b[i]) {
			agreeing++
		}
	}
	return agreeing, differing
}

var frontPage = regexp.MustCompile(`^((\w\w([-_]\w\w)?|home|index|default|about(-us)?|contact(-us)?)(\.\w+)?(/|$))*([?#].*)?$`)

// innerPage returns a website that is one page among others' on its host, and "" for a front page in any language.
func innerPage(website string) string {
	host, page := Host(website)
	if page == "" || !sharedSite(host) && frontPage.MatchString(page) {
		return ""
	}
	return host + "/" + page
}
