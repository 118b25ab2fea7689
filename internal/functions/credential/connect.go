package credential

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"

	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
)

// ConnectFor is how long a person has to give consent.
const ConnectFor = 30 * time.Minute

// consent is a sign-in that a person has been sent to. A credential has one at a time.
type consent struct {
	Verifier  string      `json:"verifier"`
	Redirect  string      `json:"redirect"`
	ExpiresAt store.Time  `json:"expires_at"`
	StartedBy op.Identity `json:"started_by"`
	Actor     string      `json:"actor"`
	// Page is where the person came from, if that was the dashboard. They are led back there.
	Page string `json:"page,omitempty"`
}

// redirectURL differs by credential, so that one provider cannot pass a person on to another and collect its code.
func (s *Service) redirectURL(name string) string {
	return s.PublicURL + "/credentials/" + name + "/callback"
}

// page is the credential's in the dashboard.
func (c *stored) page() string { return "/app/functions/credentials/" + c.ID }

func (c *stored) userConfig(redirect string, style oauth2.AuthStyle) *oauth2.Config {
	return &oauth2.Config{
		ClientID: c.ClientID, ClientSecret: c.secrets.ClientSecret, Scopes: c.Scopes, RedirectURL: redirect,
		Endpoint: oauth2.Endpoint{AuthURL: c.AuthorizationURL, TokenURL: c.TokenURL, AuthStyle: style},
	}
}

func (c *stored) resourceOption() []oauth2.AuthCodeOption {
	if c.Resource == "" {
		return nil
	}
	return []oauth2.AuthCodeOption{oauth2.SetAuthURLParam("resource", c.Resource)}
}

// startConsent returns the provider's page for a person to open.
func (s *Service) startConsent(ctx context.Context, tx *store.Tx, by *op.Caller, c *stored) (string, error) {
	state := secret.Token("")
	pending := consent{oauth2.GenerateVerifier(), s.redirectURL(c.Name), store.In(ConnectFor), by.Identity, by.Name, ""}
	if op.RequestFrom(ctx).Via == op.ViaDashboard {
		pending.Page = c.page()
	}
	var options []oauth2.AuthCodeOption
	for name, value := range c.Params {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	options = append(append(options, c.resourceOption()...), oauth2.S256ChallengeOption(pending.Verifier))
	_, err := tx.Exec(ctx, `UPDATE credentials SET consent_state = $1, consent = $2 WHERE id = $3`,
		secret.Hash(state), seal(s.Box, pending, c.label("consent")), c.ID)
	return c.userConfig(pending.Redirect, 0).AuthCodeURL(state, options...), err
}

func cancelConsent(ctx context.Context, tx *store.Tx, c *stored) error {
	_, err := tx.Exec(ctx, `UPDATE credentials SET consent_state = NULL, consent = '' WHERE id = $1`, c.ID)
	return err
}

func (s *Service) connect(ctx context.Context, caller *op.Caller, in Ref) (shown Credential, err error) {
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		c, err := s.read(ctx, tx, caller.Space, in.ID, tx.ForUpdate())
		switch {
		case err != nil:
			return err
		case c.Type != OAuth2User:
			return op.Invalid("Only a credential of type oauth2_user is connected by a person; %s is of type %s", c.Name, c.Type)
		case c.space.Test():
			return op.Invalid("Test mode answers from recordings, so its credentials need no connecting")
		}
		shown = s.show(c)
		shown.ConnectURL, err = s.startConsent(ctx, tx, caller, c)
		return err
	})
	return shown, err
}

// Mount adds the page that a provider sends a person back to. The state in its URL stands in for a key.
func (s *Service) Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET /credentials/{name}/callback", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		// The code works once, so closing the browser must not lose its token.
		name := r.PathValue("name")
		switch pending, failure := s.callback(context.WithoutCancel(r.Context()), name, r.URL.Query()); {
		case failure != nil:
			w.WriteHeader(failure.Code.Status())
			fmt.Fprintf(w, "Nothing was connected. %s.\n", failure.Message)
			if pending.Page != "" {
				fmt.Fprintf(w, "To try again, go back to %s%s\n", s.PublicURL, pending.Page)
			}
		case pending.Page != "":
			http.Redirect(w, r, pending.Page, http.StatusSeeOther)
		default:
			fmt.Fprintf(w, "The credential %s is connected. You can close this page.\n", name)
		}
	})
}

func (s *Service) callback(ctx context.Context, name string, answer url.Values) (consent, *op.Error) {
	c, pending, err := s.takeConsent(ctx, name, answer.Get("state"))
	request := &op.Request{Caller: &op.Caller{Identity: pending.StartedBy, Name: pending.Actor}, Via: op.ViaREST}
	if err != nil {
		return pending, s.Gate.Public(ctx, request, err)
	}
	if err := s.redeem(ctx, c, pending, answer); err != nil {
		return pending, s.Gate.Refuse(ctx, "credential_callback", request, err)
	}
	s.Gate.Note(ctx, "credential_callback", request, "")
	return pending, nil
}

// takeConsent uses up the sign-in that a state belongs to.
func (s *Service) takeConsent(ctx context.Context, name, state string) (c *stored, pending consent, err error) {
	const unknown = "This link has expired or has been used: start connecting the credential again"
	if !UsableName(name) {
		return nil, pending, op.NotFound(unknown)
	}
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		var sealed string
		space, err := store.One(ctx, tx, func(space *op.Space) []any { return []any{space, &sealed} },
			`SELECT space, consent FROM credentials WHERE consent_state = $1 AND name = $2 `+tx.ForUpdate(), secret.Hash(state), name)
		if err != nil {
			return store.OrNotFound(err, unknown)
		}
		if c, err = s.read(ctx, tx, space, name, ""); err != nil {
			return err
		}
		if err := unseal(s.Box, sealed, c.label("consent"), &pending); err != nil {
			return err
		}
		if pending.ExpiresAt.Passed() {
			return op.NotFound(unknown)
		}
		return cancelConsent(ctx, tx, c)
	})
	return c, pending, err
}

// redeem trades the provider's code for tokens, and stores them.
func (s *Service) redeem(ctx context.Context, c *stored, pending consent, answer url.Values) error {
	code := answer.Get("code")
	if code == "" {
		return op.Invalid("The provider gave no consent: %.300q", cmp.Or(answer.Get("error_description"), answer.Get("error"), "its answer has no code"))
	}
	fresh, err := s.exchange(ctx, c, func(ctx context.Context, style oauth2.AuthStyle) (*oauth2.Token, error) {
		return c.userConfig(pending.Redirect, style).Exchange(ctx, code, append(c.resourceOption(), oauth2.VerifierOption(pending.Verifier))...)
	})
	if err != nil {
		return c.errNoToken(err)
	}
	_, err = s.change(ctx, c.space, c.ID, func(_ *store.Tx, now *stored) error {
		if !now.sameRecipients(c.Settings) {
			return op.Conflict("The credential was changed meanwhile: start connecting it again")
		}
		now.token, now.lease, now.ConnectedAt = fresh, store.Time{}, store.Now()
		now.Status, now.Problem = Ready, ""
		return nil
	})
	return err
}
