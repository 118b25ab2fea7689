package credential

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"errand/internal/core/egress"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/core/webhook"
)

// MaxCredentials is how many a workspace may have in each mode.
const MaxCredentials = 1000

// Service keeps credentials and signs with them. Set its fields before the first call.
type Service struct {
	DB        *store.DB
	Box       *secret.Box
	Gate      *op.Gate
	Egress    *egress.Egress
	Announce  func(context.Context, *store.Tx, op.Space, webhook.Event) error
	PublicURL string

	cache    cache
	renewing sync.RWMutex // held for reading by each renewal, so that Close can wait for all
}

// Ops declares the operations on credentials.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{
		op.Declare(CreateCredentialOp, op.Spec{
			Route: "POST /credentials", Status: 201, Scopes: op.AgentsManage, OpenWorld: true,
			Description: "Store a credential that functions and MCP servers name. Its secrets are never read back.",
		}, s.create),
		op.Declare(ListCredentialsOp, op.Spec{
			Route: "GET /credentials", Scopes: op.AgentsView, ReadOnly: true,
			Description: "List credentials by name, without their secrets.",
		}, s.list),
		op.Declare(GetCredentialOp, op.Spec{
			Route: "GET /credentials/{credential_id}", Scopes: op.AgentsView, ReadOnly: true,
			Description: "Read a credential, without its secrets.",
		}, s.get),
		op.Declare(UpdateCredentialOp, op.Spec{
			Route: "PATCH /credentials/{credential_id}", Scopes: op.AgentsManage, Idempotent: true,
			Description: "Change the fields that are given, for all that use the credential. Changing where it is sent needs its secrets again.",
		}, s.update),
		op.Declare(DeleteCredentialOp, op.Spec{
			Route: "DELETE /credentials/{credential_id}", Status: 204, Scopes: op.AgentsManage, Destructive: true,
			Description: "Delete a credential. Calls that name it fail, and send nothing.",
		}, s.remove),
		op.Declare(ConnectCredentialOp, op.Spec{
			Route: "POST /credentials/{credential_id}/connect", Scopes: op.AgentsManage,
			Description: "Get a connect_url, at which a person signs in to the provider of an oauth2_user credential.",
		}, s.connect),
	}
}

// Ref names a credential.
type Ref struct {
	ID string `json:"credential_id" jsonschema:"Its id or its name."`
}

// List is all of a workspace's credentials.
type List struct {
	Credentials []Credential `json:"credentials"`
}

func (s *Service) show(c *stored) Credential {
	shown := c.Credential
	if c.Type == OAuth2User {
		shown.RedirectURL = s.redirectURL(c.Name)
	}
	return shown
}

func (s *Service) create(ctx context.Context, caller *op.Caller, in Definition) (shown Credential, err error) {
	if in.Type == OAuth2User && in.Resource != "" && UsableName(in.Name) {
		if err := s.discover(ctx, caller.Space, &in); err != nil {
			return shown, err
		}
	}
	if err := in.settle(); err != nil {
		return shown, err
	}
	c := &stored{space: caller.Space, Credential: Credential{ID: op.NewID(idPrefix), Name: in.Name, Type: in.Type, CreatedAt: store.Now()}}
	c.define(in)
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		count, err := store.Value[int](ctx, tx, `SELECT COUNT(*) FROM credentials WHERE space = $1`, c.space)
		if err != nil {
			return err
		}
		if count >= MaxCredentials {
			return op.Conflict("A workspace may have %d credentials; delete one first", MaxCredentials)
		}
		if err := s.write(ctx, tx, c); err != nil {
			return err
		}
		shown = s.show(c)
		if c.Status == NeedsPerson && !c.space.Test() {
			shown.ConnectURL, err = s.startConsent(ctx, tx, caller, c)
		}
		return err
	})
	return shown, err
}

// define gives the credential new settings and secrets. A person's grant outlasts them, unless it would reach someone
// that the person did not agree to. Other tokens are simply fetched again.
func (c *stored) define(d Definition) {
	keepsGrant := c.Type == OAuth2User && c.sameRecipients(d.Settings) && c.ClientID == d.ClientID && d.RefreshToken == ""
	if !keepsGrant {
		c.token, c.lease, c.ConnectedAt = token{Refresh: d.RefreshToken}, store.Time{}, store.Time{}
	}
	d.RefreshToken = "" // from here on it is rotated with the token
	c.Settings, c.secrets, c.UpdatedAt = d.Settings, d.Secrets, store.Now()
	c.Status, c.Problem = Ready, ""
	if c.Type == OAuth2User && c.token.Refresh == "" && !c.token.usable() {
		c.Status, c.Problem = NeedsPerson, "it is not connected"
	}
}

// sameRecipients tells whether other settings send the secrets to the same servers, on behalf of the same user.
func (s Settings) sameRecipients(other Settings) bool {
	sameClaims := s.Subject == other.Subject && s.Audience == other.Audience && (s.Issuer == "" || maps.Equal(s.Params, other.Params))
	return slices.Equal(s.Origins, other.Origins) && s.TokenURL == other.TokenURL && s.AuthorizationURL == other.AuthorizationURL && sameClaims
}

func (s *Service) list(ctx context.Context, caller *op.Caller, _ op.None) (List, error) {
	all, err := store.All(ctx, s.DB, (*stored).columns, `SELECT `+columns+` FROM credentials WHERE space = $1 ORDER BY name`, caller.Space)
	list := List{make([]Credential, len(all))}
	for i := range all {
		list.Credentials[i] = s.show(&all[i])
	}
	return list, err
}

func (s *Service) get(ctx context.Context, caller *op.Caller, in Ref) (Credential, error) {
	c, err := find(ctx, s.DB, caller.Space, in.ID, "")
	return s.show(c), err
}

// Update is the fields of a credential to change.
type Update struct {
	Ref
	Settings
	Secrets
	Clear []string `json:"clear,omitempty" max:"50" jsonschema:"Names of optional fields to remove."`
}

func (s *Service) update(ctx context.Context, caller *op.Caller, in Update) (Credential, error) {
	c, err := s.change(ctx, caller.Space, in.ID, func(tx *store.Tx, c *stored) error {
		d, err := in.applyTo(c.definition())
		if err != nil {
			return err
		}
		if !c.sameRecipients(d.Settings) {
			// Otherwise whoever may edit a credential could send it to a server of their own, and read it there.
			kept := slices.DeleteFunc(d.names(), func(name string) bool { return slices.Contains(in.names(), name) })
			if len(kept) > 0 {
				return op.Invalid("Changing where a credential is sent, or whom it acts as, needs its secret: send %s again", strings.Join(kept, " and ")).With("field", kept[0])
			}
		}
		c.define(d)
		return cancelConsent(ctx, tx, c)
	})
	if err != nil {
		return Credential{}, err
	}
	return s.show(c), nil
}

func (in *Update) applyTo(before Definition) (d Definition, err error) {
	for _, value := range in.Fields() {
		if *value == secret.Mask { // what a form shows for a secret that stays
			*value = ""
		}
	}
	members := membersOf(before)
	for _, name := range in.Clear {
		if !slices.Contains(fields[before.Type].optional, name) {
			return d, op.Invalid("clear names %.60q; the optional fields are %s", name, strings.Join(fields[before.Type].optional, ", ")).With("field", "clear")
		}
		delete(members, name)
	}
	maps.Copy(members, membersOf(in.Settings))
	maps.Copy(members, membersOf(in.Secrets))
	merged, err := json.Marshal(members)
	if err == nil {
		err = json.Unmarshal(merged, &d)
	}
	if err == nil {
		err = d.settle()
	}
	return d, err
}

func (s *Service) remove(ctx context.Context, caller *op.Caller, in Ref) (op.None, error) {
	c, err := find(ctx, s.DB, caller.Space, in.ID, "")
	if err != nil {
		return op.None{}, err
	}
	_, err = s.DB.Exec(ctx, `DELETE FROM credentials WHERE id = $1`, c.ID)
	s.cache.expire(c.space, c.Name)
	return op.None{}, err
}
