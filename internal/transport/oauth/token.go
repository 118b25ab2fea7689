package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

const (
	accessLife  = time.Hour
	refreshLife = 90 * 24 * time.Hour
	// reuseGrace lets a client's parallel processes, which share one refresh token, each use it.
	reuseGrace = 10 * time.Minute
	// challengeLength is that of a SHA-256 sum in base64url.
	challengeLength = 43
)

// binding is what a code or a token was issued for.
type binding struct {
	Client string `json:"client"`
	// Agent is the resource: that agent's endpoint, or the main one.
	Agent       string `json:"agent,omitempty"`
	RedirectURI string `json:"redirect_uri,omitempty"`
	Challenge   string `json:"challenge,omitempty"`
}

func (b binding) issue(ctx context.Context, tx *store.Tx, t access.Token, life time.Duration) (string, error) {
	data, _ := json.Marshal(b) // strings
	t.Data, t.ExpiresAt = string(data), store.In(life)
	return access.IssueToken(ctx, tx, t)
}

// grant is a code or a refresh token that a client has presented.
type grant struct {
	access.Token
	binding
	text string
}

var errDeadGrant = refuse("invalid_grant", "The code or refresh token is unknown, expired, revoked or another client's")

func (s *Server) findGrant(ctx context.Context, purpose access.Purpose, text string) (g grant, err error) {
	g.text = text
	if g.Token, err = access.FindToken(ctx, s.DB, purpose, text); errors.Is(err, store.ErrNoRows) {
		return g, errDeadGrant
	}
	if err != nil {
		return g, err
	}
	return g, json.Unmarshal([]byte(g.Data), &g.binding)
}

func readForm(r *http.Request) (url.Values, error) {
	if err := r.ParseForm(); err != nil {
		return nil, refuse("invalid_request", "The body must be a form of at most %d bytes", maxRequest)
	}
	if user, _, ok := r.BasicAuth(); ok && !r.PostForm.Has("client_id") {
		id, _ := url.QueryUnescape(user) // a damaged id matches no grant
		r.PostForm.Set("client_id", id)
	}
	return r.PostForm, nil
}

type tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

// token checks everything before it uses a grant up, so a failed request costs the client nothing.
func (s *Server) token(r *http.Request) (any, error) {
	ctx := r.Context()
	form, err := readForm(r)
	if err != nil {
		return nil, err
	}
	g, err := s.presented(ctx, form)
	if err != nil {
		return nil, err
	}
	if g.Client != form.Get("client_id") {
		return nil, errDeadGrant
	}
	if agent, err := s.agentOf(form.Get("resource")); err != nil || form.Get("resource") != "" && agent != g.Agent {
		return nil, cmp.Or[error](err, refuse("invalid_target", "resource is not the one that was consented to"))
	}
	caller, err := s.connection(ctx, g)
	if err != nil {
		return nil, err
	}
	out := tokens{Type: "Bearer", ExpiresIn: int(accessLife.Seconds()), Scope: caller.Scopes.String()}
	err = s.DB.Tx(ctx, func(tx *store.Tx) error { return g.redeem(ctx, tx, &out) })
	if errors.Is(err, errReplayed) { // someone else has a copy, so nothing that came from it can be trusted
		s.audit(ctx, "oauth_token_replayed", caller, op.CodeUnauthorized)
		err = cmp.Or[error](s.Access.Revoke(ctx, g.Key), errDeadGrant)
	} else if err == nil {
		s.audit(ctx, "oauth_token", caller, "")
	}
	return out, err
}

func (s *Server) audit(ctx context.Context, what string, connection *op.Caller, code op.Code) {
	s.Gate.Note(ctx, what, &op.Request{Caller: connection, Via: op.ViaREST}, code)
}

// connection fails as errDeadGrant once the connection has ended.
func (s *Server) connection(ctx context.Context, g grant) (*op.Caller, error) {
	caller, err := s.Access.Resolve(ctx, op.Identity{Member: g.Member, Key: g.Key})
	if op.CodeOf(err) == op.CodeUnauthorized {
		err = errDeadGrant
	}
	return caller, err
}

func (s *Server) presented(ctx context.Context, form url.Values) (grant, error) {
	switch form.Get("grant_type") {
	case "refresh_token":
		return s.findGrant(ctx, access.OAuthRefresh, form.Get("refresh_token"))
	case "authorization_code":
		g, err := s.findGrant(ctx, access.OAuthCode, form.Get("code"))
		sum := sha256.Sum256([]byte(form.Get("code_verifier")))
		switch {
		case err != nil:
		case base64.RawURLEncoding.EncodeToString(sum[:]) != g.Challenge:
			err = refuse("invalid_grant", "code_verifier does not match the code_challenge")
		case form.Has("redirect_uri") && g.RedirectURI != "" && form.Get("redirect_uri") != g.RedirectURI:
			err = refuse("invalid_grant", "redirect_uri is not the one that the code was sent to")
		}
		return g, err
	}
	return grant{}, refuse("unsupported_grant_type", "grant_type must be authorization_code or refresh_token, sent as a form")
}

var errReplayed = errors.New("a grant was used again")

func (g grant) redeem(ctx context.Context, tx *store.Tx, out *tokens) error {
	first, err := access.UseToken(ctx, tx, g.text)
	if err != nil {
		return err
	}
	inGrace := g.Purpose == access.OAuthRefresh && (g.UsedAt.IsZero() || time.Since(g.UsedAt.Time) < reuseGrace)
	if !first && !inGrace {
		return errReplayed
	}
	bound := binding{Client: g.Client, Agent: g.Agent}
	if out.Access, err = bound.issue(ctx, tx, access.Token{Purpose: access.OAuthAccess, Member: g.Member, Key: g.Key}, accessLife); err != nil {
		return err
	}
	out.Refresh, err = bound.issue(ctx, tx, access.Token{Purpose: access.OAuthRefresh, Member: g.Member, Key: g.Key}, refreshLife)
	return err
}

// revoke is RFC 7009. Either kind of token ends its whole connection, and an unknown one is no error.
func (s *Server) revoke(r *http.Request) (any, error) {
	form, err := readForm(r)
	if err != nil {
		return nil, err
	}
	for _, purpose := range []access.Purpose{access.OAuthRefresh, access.OAuthAccess} {
		if err := s.revokeBy(r.Context(), purpose, form.Get("token")); !errors.Is(err, errDeadGrant) {
			return op.None{}, err
		}
	}
	return op.None{}, nil
}

func (s *Server) revokeBy(ctx context.Context, purpose access.Purpose, text string) error {
	g, err := s.findGrant(ctx, purpose, text)
	if err != nil {
		return err
	}
	caller, err := s.connection(ctx, g)
	if err != nil {
		return err
	}
	s.audit(ctx, "oauth_revoke", caller, "")
	return s.Access.Revoke(ctx, g.Key)
}
