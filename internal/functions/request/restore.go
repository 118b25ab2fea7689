package request

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"errand/internal/core/secret"
	"errand/internal/functions/credential"
)

// Restore returns the set with each masked credential replaced by the stored one, so that what was read can be
// changed and written back. A function whose origin has changed loses its credentials, and a warning says so.
// A mask for which nothing is stored is an error.
func (s Set) Restore(stored Set) (restored Set, warnings []string, err error) {
	v := newVault(stored)
	restored = make(Set, len(s))
	for i, f := range s {
		var dropped []string
		if restored[i], dropped, err = v.restore(f); err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, dropped...)
	}
	return restored, warnings, nil
}

func (v vault) restore(f Function) (_ Function, warnings []string, err error) {
	for _, c := range f.Value.Credentials() {
		if isEditedStandIn(c.Value) {
			return f, nil, fmt.Errorf("%s of %s mixes a mask with other text: leave the mask as it is to keep the stored value, or replace all of it", c.Place, f.Name)
		}
	}
	origin := f.Value.Origin()
	before, existed := v.origins[f.Name]
	var filled []Credential
	f.Value = f.Value.MapCredentials(func(c Credential) Credential {
		if !isStandIn(c.Value) {
			return c
		}
		if existed && before != origin {
			warnings = append(warnings, fmt.Sprintf("%s: %s was dropped, because the function now calls another origin; enter it again", f.Name, c.Place))
			return Credential{}
		}
		kept := v.find(f.Name, origin, c.Place)
		kept.Place = c.Place
		filled = append(filled, kept)
		return kept
	})
	// Each must be found as a credential where it now stands, or the next read would show it.
	hidden := f.Value.Credentials()
	for _, c := range filled {
		i := slices.Index(hidden, c)
		if i < 0 {
			return f, nil, fmt.Errorf("%s of %s is masked, and no credential is stored for it: send its real value", c.Place, f.Name)
		}
		hidden = slices.Delete(hidden, i, i+1)
	}
	return f, warnings, nil
}

// isEditedStandIn tells a mask or a reference that someone has typed or pasted into.
func isEditedStandIn(value string) bool {
	const partOfMask = "****"
	if strings.Contains(value, "${"+VariablePrefix) {
		return !isStandIn(value) || strings.IndexByte(value, '}') != len(value)-1
	}
	return value != Mask && strings.Contains(value, partOfMask)
}

// RefusePlaceholders is for functions about to be saved. Text such as YOUR_API_KEY would be masked like a real
// credential from then on, and nobody could see why the API refuses it.
func (s Set) RefusePlaceholders() error {
	for _, f := range s {
		for _, c := range f.Value.Credentials() {
			if found := secret.Placeholder.FindString(c.Value); found != "" && !isStandIn(c.Value) {
				return fmt.Errorf("%s of %s holds the placeholder %.60s: put the real value there, or remove it and name a stored credential", c.Place, f.Name, found)
			}
		}
	}
	return nil
}

// SignedAs gives r the way of signing in that its masked predecessor had, in place of the stored credential that r
// names, whose settings say where a token travels. If the predecessor had none, or another origin, r stays as it is.
func (r Request) SignedAs(before Request, s credential.Settings) Request {
	holds := func(place string) bool {
		return slices.ContainsFunc(before.Credentials(), func(c Credential) bool { return strings.EqualFold(c.Place, place) })
	}
	masked := func(fields json.RawMessage, name string) json.RawMessage {
		return append(Members(fields), Member{Escape(name), String(Mask)}).JSON()
	}
	switch {
	case before.Origin() != r.Origin():
	case before.Credential != "" || before.APIToken != "":
		r.Credential, r.APIToken = before.Credential, before.APIToken
	case holds("headers." + s.Header):
		r.Credential, r.Headers = "", masked(r.Headers, s.Header)
	case holds("query." + s.Query):
		r.Credential, r.Query = "", masked(r.Query, s.Query)
	case holds("param." + s.Query):
		r.Credential, r.Param = "", masked(r.Param, s.Query)
		if slices.Contains(before.InQuery, s.Query) {
			r.InQuery = append(r.InQuery, s.Query)
		}
	}
	return r
}

// vault indexes stored credentials.
type vault struct {
	origins    map[string]string
	byFunction map[[2]string]Credential
	// byOrigin serves a function that was renamed or copied. An entry is empty where the origin's functions disagree.
	byOrigin map[[2]string]Credential
}

func newVault(stored Set) vault {
	v := vault{map[string]string{}, map[[2]string]Credential{}, map[[2]string]Credential{}}
	for _, f := range stored {
		origin := f.Value.Origin()
		v.origins[f.Name] = origin
		for _, c := range f.Value.Credentials() {
			v.byFunction[placeKey(f.Name, c.Place)] = c
			key := placeKey(origin, c.Place)
			if other, seen := v.byOrigin[key]; seen && other.Value != c.Value {
				c = Credential{}
			}
			v.byOrigin[key] = c
		}
	}
	return v
}

func (v vault) find(name, origin, place string) Credential {
	if c, found := v.byFunction[placeKey(name, place)]; found {
		return c
	}
	return v.byOrigin[placeKey(origin, place)]
}

func placeKey(owner, place string) [2]string {
	if strings.HasPrefix(place, "headers.") {
		place = strings.ToLower(place)
	}
	return [2]string{owner, place}
}
