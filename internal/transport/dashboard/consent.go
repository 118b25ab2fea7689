package dashboard

import (
	"errors"
	"html/template"
	"net/url"

	"errand/internal/core/op"
	"errand/internal/functions/agent"
	"errand/internal/transport/oauth"
)

type consentPage struct {
	oauth.Review
	Query  string
	Agents map[string][]agent.Summary // by mode
	// These are set if the client asks for one agent, which is in one mode.
	AgentName, Mode string
	// Unused are the scopes that none of that agent's tools needs.
	Unused op.Scopes
	// Back has been matched to the client's registration, and may have an app's own scheme.
	Back template.URL
}

func reviewConsent(v *visit) error {
	page := consentPage{Query: v.r.URL.RawQuery, Agents: map[string][]agent.Summary{}}
	page.Review = load(v, oauth.ReviewConsentOp, oauth.Authorization{Query: page.Query})
	page.Back = template.URL(page.RedirectURL)
	person := v.Caller
	for _, mode := range []string{"live", "test"} {
		v.Caller = person.InMode(mode == "test")
		if page.Agent == "" {
			page.Agents[mode] = agents(v)
		} else if err := page.findAgent(v, mode); err != nil {
			return err
		}
	}
	v.Caller = person
	if v.failed == nil && page.Problem == "" && page.Agent != "" && page.Mode == "" {
		return op.NotFound("The client asks for an agent that this workspace does not have. Copy the agent's address from Functions, and add the connection again.")
	}
	return v.page("consent", "Connect "+page.ClientName, page)
}

// findAgent fills in the agent that the client asks for, if it is in this mode.
func (p *consentPage) findAgent(v *visit, mode string) error {
	a, err := call(v, agent.GetAgentOp, url.Values{"agent_id": {p.Agent}})
	if op.CodeOf(err) == op.CodeNotFound {
		return nil
	}
	p.AgentName, p.Mode, p.Unused = a.Name, mode, p.Grantable&^op.AgentUse
	if len(a.ToolsConfig.APITools) > 0 {
		p.Unused &^= op.FunctionsRun
	}
	if len(a.ToolsConfig.BuiltinTools) > 0 {
		p.Unused = 0 // what these need can depend on their arguments
	}
	return err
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
	redirect, err := call(v, oauth.DecideConsentOp, oauth.Decision{
		Authorization: oauth.Authorization{Query: v.Value("query")},
		Allow:         allow, Scopes: &scopes, Caps: caps, Mode: v.Value("mode"), Agent: v.Value("agent_" + v.Value("mode")),
	})
	if err != nil {
		return err
	}
	return v.goTo(redirect.URL)
}

// InUse are the scopes that matter now, but for the one that every connection has.
func (p consentPage) InUse() op.Scopes { return p.Grantable &^ op.AgentUse &^ p.Unused }
