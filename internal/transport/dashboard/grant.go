package dashboard

import (
	"strings"

	"errand/internal/base/money"
	"errand/internal/core/op"
)

// The fields that a key's form and the consent page share.

var scopeMeanings = map[string]string{
	"agent.use":          "Call tools over MCP",
	"companies.view":     "Read companies",
	"contacts.view":      "Read contacts",
	"opportunities.view": "Read opportunities",
	"segments.view":      "Read segments",
	"research.view":      "Read research",
	"agents.view":        "See agents' functions",
	"research.run":       "Spend on research",
	"functions.run":      "Run functions",
	"agents.manage":      "Change agents",
	"changes.propose":    "Propose changes",
	"desk.chat":          "Ask the Desk",
	"records.write":      "Write records unapproved",
	"monitors.manage":    "Manage monitors",
	"credits.manage":     "Add credit",
	"keys.manage":        "Manage keys",
	"audit.view":         "Read the activity log",
}

type scopeChoice struct {
	Name, Meaning string
	Checked       bool
}

func scopeChoices(offered, checked op.Scopes) (choices []scopeChoice) {
	for _, name := range offered.Names() {
		scope, _ := op.ParseScopes(name) // a name that Names gave
		choices = append(choices, scopeChoice{name, scopeMeanings[name], checked.Has(scope)})
	}
	return choices
}

// roleWith is the lowest role that has the scopes.
func roleWith(scopes op.Scopes) op.Role {
	for _, role := range []op.Role{op.Viewer, op.Member, op.Admin} {
		if role.Scopes().Has(scopes) {
			return role
		}
	}
	return op.Owner
}

func (v *visit) chosenScopes() (op.Scopes, error) {
	scopes, err := op.ParseScopes(strings.Join(v.r.PostForm["scopes"], " "))
	if err != nil {
		return 0, op.Invalid("%v", err)
	}
	return scopes, nil
}

// chosenCaps takes an empty field for no cap.
func (v *visit) chosenCaps() (*op.Caps, error) {
	caps := new(op.Caps)
	for field, limit := range map[string]**money.USD{"cap_run": &caps.Run, "cap_day": &caps.Day, "cap_month": &caps.Month} {
		if v.Value(field) == "" {
			continue
		}
		amount, err := money.Parse(v.Value(field))
		if err != nil {
			return nil, op.Invalid("A cap %v", err).With("field", field)
		}
		*limit = &amount
	}
	return caps, nil
}
