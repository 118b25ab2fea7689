package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

const codeLife = 5 * time.Minute

// Ops declares what the consent page does. Both are for signed-in people only.
func (s *Server) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(ReviewConsentOp, op.Spec{
			Route: "POST /oauth/consent/review", ReadOnly: true, OpenWorld: true,
			Description: "Check an OAuth authorization request, and tell a signed-in person what it asks for.",
		}, s.review),
		op.Declare(DecideConsentOp, op.Spec{
			Route: "POST /oauth/consent", OpenWorld: true,
			Description: "Allow or deny an OAuth authorization request, as a signed-in person.",
		}, s.decide),
	}
}

// Authorization is a client's request.
type Authorization struct {
	Query string `json:"query" max:"16000" jsonschema:"The query string that the client sent to /oauth/authorize."`
}

// Review is what a person needs to know to decide.
type Review struct {
	ClientName string    `json:"client_name" jsonschema:"The client's own claim."`
	ClientHost string    `json:"client_host,omitempty" jsonschema:"The host that serves its metadata document, if it has one."`
	ReturnsTo  string    `json:"returns_to" jsonschema:"The scheme and host that will receive the access."`
	Requested  op.Scopes `json:"requested_scopes"`
	Grantable  op.Scopes `json:"grantable_scopes"`
	Agent      string    `json:"agent_id,omitempty" jsonschema:"Set if the client asks for one agent's endpoint."`
	// Problem and RedirectURL are set if the request is faulty. The redirect tells the client so.
	Problem     string `json:"problem,omitempty"`
	RedirectURL string `json:"redirect_url,omitempty"`
}

// Decision is the person's answer.
type Decision struct {
	Authorization
	Allow  bool       `json:"allow"`
	Scopes *op.Scopes `json:"scopes,omitempty" jsonschema:"Default: those requested. agent.use is always added."`
	Mode   string     `json:"mode,omitempty" enum:"live,test"`
	Caps   *op.Caps   `json:"caps,omitempty" jsonschema:"Default: $20 a day."`
	Agent  string     `json:"agent_id,omitempty" jsonschema:"Serve this agent's tools in place of the built-in ones."`
}

// Redirect is where the person's browser goes next.
type Redirect struct {
	URL string `json:"redirect_url"`

	client string
}

func (r Redirect) AuditSubject() string { return r.client }

// request is an authorization request whose client and redirect address are good.
type request struct {
	url.Values
	client   client
	redirect *url.URL
	agent    string
	// fault is what else is wrong, which the client may be told.
	fault *problem
}

func (s *Server) read(ctx context.Context, person *op.Caller, in Authorization) (r request, err error) {
	if person.Kind != op.Person {
		return r, op.Errorf(op.CodeInsufficientScope, "Only a signed-in person can consent")
	}
	if r.Values, err = url.ParseQuery(in.Query); err != nil {
		return r, op.Invalid("The authorization request cannot be read")
	}
	if r.client, err = s.findClient(ctx, r.Get("client_id")); err != nil {
		return r, err
	}
	uri := r.Get("redirect_uri")
	if uri == "" && len(r.client.RedirectURIs) == 1 {
		uri = r.client.RedirectURIs[0]
	}
	if r.redirect, err = url.Parse(uri); err != nil || !r.client.allows(uri) {
		return r, op.Invalid("redirect_uri is not one that the client registered")
	}
	switch r.agent, err = s.agentOf(r.Get("resource")); {
	case r.Get("response_type") != "code":
		r.fault = refuse("unsupported_response_type", "response_type must be code")
	case r.Get("code_challenge_method") != "S256" || len(r.Get("code_challenge")) != challengeLength:
		r.fault = refuse("invalid_request", "PKCE is required: send a code_challenge with code_challenge_method S256")
	default:
		r.fault, _ = errors.AsType[*problem](err)
	}
	return r, nil
}

// requested skips names that are not ours, such as offline_access.
func (r request) requested(grantable op.Scopes) op.Scopes {
	var scopes op.Scopes
	for name := range strings.FieldsSeq(r.Get("scope")) {
		scope, _ := op.ParseScopes(name)
		scopes |= scope
	}
	return cmp.Or(scopes, op.ForAgents)&grantable | op.AgentUse
}

func (s *Server) answer(r request, params url.Values) Redirect {
	params.Set("iss", s.Issuer.String())
	if r.Has("state") {
		params.Set("state", r.Get("state"))
	}
	to := *r.redirect
	to.RawQuery = strings.TrimPrefix(to.RawQuery+"&"+params.Encode(), "&")
	return Redirect{to.String(), r.client.ID}
}

func (s *Server) refusal(r request, p *problem) Redirect {
	return s.answer(r, url.Values{"error": {p.Code}, "error_description": {p.Description}})
}

func grantable(person *op.Caller) op.Scopes { return person.Scopes & op.ForAgents }

func (s *Server) review(ctx context.Context, person *op.Caller, in Authorization) (Review, error) {
	r, err := s.read(ctx, person, in)
	if err != nil {
		return Review{}, err
	}
	out := Review{
		ClientName: r.client.Name, ClientHost: documentHost(r.client.ID), ReturnsTo: r.redirect.Scheme + "://" + r.redirect.Host,
		Requested: r.requested(grantable(person)), Grantable: grantable(person), Agent: r.agent,
	}
	if r.fault != nil {
		out.Problem, out.RedirectURL = r.fault.Description, s.refusal(r, r.fault).URL
	}
	return out, nil
}

func (s *Server) decide(ctx context.Context, person *op.Caller, in Decision) (Redirect, error) {
	r, err := s.read(ctx, person, in.Authorization)
	switch {
	case err != nil:
		return Redirect{}, err
	case r.fault != nil || !in.Allow:
		return s.refusal(r, cmp.Or(r.fault, refuse("access_denied", "The person did not allow access"))), nil
	}
	scopes := *cmp.Or(in.Scopes, new(r.requested(grantable(person)))) | op.AgentUse
	if beyond := scopes &^ grantable(person); beyond != 0 {
		return Redirect{}, op.Invalid("You cannot give a client %s", beyond)
	}
	var code string
	connection := access.NewKey{Name: r.client.Name, Mode: in.Mode, Scopes: &scopes, Caps: in.Caps, Agent: cmp.Or(r.agent, in.Agent)}
	err = s.Access.Connect(ctx, person, connection, func(tx *store.Tx, k access.Key) error {
		if _, err := tx.Exec(ctx, `UPDATE oauth_clients SET expires_at = NULL WHERE id = $1`, r.client.ID); err != nil {
			return err
		}
		bound := binding{Client: r.client.ID, Agent: r.agent, RedirectURI: r.Get("redirect_uri"), Challenge: r.Get("code_challenge")}
		code, err = bound.issue(ctx, tx, access.Token{Purpose: access.OAuthCode, Member: k.Member, Key: k.ID}, codeLife)
		return err
	})
	return s.answer(r, url.Values{"code": {code}}), err
}
