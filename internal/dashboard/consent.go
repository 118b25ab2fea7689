package dashboard

import (
	"errors"
	"html/template"

	"errand/internal/agent"
	"errand/internal/oauth"
	"errand/internal/op"
)

type consentPage struct {
	oauth.Review
	Query  string
	Agents map[string][]agent.Summary // by mode
	// Mode is fixed if the client asks for one agent, since an agent is in one mode.
	Mode string
	// Back has been matched to the client's registration, and may have an app's own scheme.
	Back template.URL
}

func reviewConsent(v *visit) error {
	page := consentPage{Query: v.r.URL.RawQuery, Agents: map[string][]agent.Summary{}}
	page.Review = load[oauth.Review](v, "review_consent", oauth.Authorization{Query: page.Query})
	page.Back = template.URL(page.RedirectURL)
	person := v.Caller
	for _, mode := range []string{"live", "test"} {
		v.Caller = person.InMode(mode == "test")
		page.Agents[mode] = agents(v)
		for _, a := range page.Agents[mode] {
			if a.ID == page.Agent {
				page.Mode = mode
			}
		}
	}
	v.Caller = person
	return v.page("consent", "Connect "+page.ClientName, page)
}

// decideConsent answers the script, which navigates to the client. A redirect
// of the form itself would be stopped by the policy's form-action.
func decideConsent(v *visit) error {
	scopes, badScopes := v.chosenScopes()
	caps, badCaps := v.chosenCaps()
	allow := v.Value("decision") == "allow"
	if err := errors.Join(badScopes, badCaps); err != nil && allow {
		return err
	}
	redirect, err := call[oauth.Redirect](v, "decide_consent", oauth.Decision{
		Authorization: oauth.Authorization{Query: v.Value("query")},
		Allow:         allow, Scopes: &scopes, Caps: caps, Mode: v.Value("mode"), Agent: v.Value("agent_" + v.Value("mode")),
	})
	if err != nil {
		return err
	}
	return v.goTo(redirect.URL)
}

// Optional leaves out the scope that every connection has.
func (p consentPage) Optional() op.Scopes { return p.Grantable &^ op.AgentUse }
