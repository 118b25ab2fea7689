// Package credential keeps the credentials that functions and MCP servers sign in with, and signs their requests.
//
// A credential is stored once, under a name, with the origins that it may be sent to. A caller never handles its
// secrets: it sends through a [Transport], which signs each request on its way out. Start reading there. sign.go has
// the ways to sign, token.go shares OAuth tokens between calls and servers, connect.go is the sign-in of a person in
// a browser, and ops.go the operations that manage it all.
package credential

import (
	"cmp"
	"maps"
	"slices"

	"errand/internal/core/store"
)

// Type is the way in which a credential signs a request.
type Type string

// The types of credential.
const (
	Token        Type = "token"
	Basic        Type = "basic"
	OAuth2Client Type = "oauth2_client"
	OAuth2User   Type = "oauth2_user"
	JWTBearer    Type = "jwt_bearer"
	AWSSigV4     Type = "aws_sigv4"
	HMAC         Type = "hmac"
)

// fetchesTokens tells whether requests carry a short-lived token from a token endpoint.
func (t Type) fetchesTokens() bool { return t == OAuth2Client || t == OAuth2User || t == JWTBearer }

// Settings are the parts of a credential that may be shown. Each type uses a few of them.
type Settings struct {
	Origins []string `json:"origins,omitempty" max:"50" jsonschema:"The only servers that it is sent to, such as https://api.example.com."`

	Header string `json:"header,omitempty" max:"100" jsonschema:"The header that carries the token or signature. Default: Authorization, or X-Signature for hmac."`
	Query  string `json:"query,omitempty" max:"100" jsonschema:"The query field that carries it, in place of a header."`
	Prefix string `json:"prefix,omitempty" max:"200" jsonschema:"Text before it. Default: \"Bearer \" if no header or query is named, otherwise none."`

	TokenURL         string            `json:"token_url,omitempty" max:"2000"`
	AuthorizationURL string            `json:"authorization_url,omitempty" max:"2000" jsonschema:"oauth2_user: where a person gives consent."`
	Resource         string            `json:"resource,omitempty" max:"2000" jsonschema:"oauth2_user: an MCP server's URL. What else is needed is discovered from it."`
	ClientID         string            `json:"client_id,omitempty" max:"2000"`
	ClientAuth       string            `json:"client_auth,omitempty" enum:"header,body" jsonschema:"How the client's secret reaches token_url. Default: whichever it accepts."`
	Scopes           []string          `json:"scopes,omitempty" max:"200"`
	Params           map[string]string `json:"params,omitempty" jsonschema:"Further fields of the token request (oauth2_client), the consent URL (oauth2_user) or the claims (jwt_bearer)."`

	Issuer   string `json:"issuer,omitempty" max:"2000" jsonschema:"jwt_bearer: the iss claim, such as a service account's address."`
	Subject  string `json:"subject,omitempty" max:"2000" jsonschema:"jwt_bearer: the user to act as."`
	Audience string `json:"audience,omitempty" max:"2000" jsonschema:"jwt_bearer. Default: token_url."`
	KeyID    string `json:"key_id,omitempty" max:"200" jsonschema:"jwt_bearer: the kid of the key."`

	Region  string `json:"region,omitempty" max:"100" jsonschema:"aws_sigv4, such as eu-west-1."`
	Service string `json:"service,omitempty" max:"100" jsonschema:"aws_sigv4, such as execute-api."`

	Message         string `json:"message,omitempty" max:"1000" jsonschema:"hmac: what is signed, with {method} {url} {host} {target} {path} {query} {body} {body_sha256} {timestamp} {timestamp_ms}. Default: {body}."`
	Algorithm       string `json:"algorithm,omitempty" enum:"sha256,sha512,sha1" jsonschema:"hmac. Default: sha256."`
	Encoding        string `json:"encoding,omitempty" enum:"hex,base64" jsonschema:"hmac: how the signature is written. Default: hex."`
	SecretEncoding  string `json:"secret_encoding,omitempty" enum:"text,hex,base64" jsonschema:"hmac: how secret spells the key. Default: text."`
	TimestampHeader string `json:"timestamp_header,omitempty" max:"100" jsonschema:"hmac: a header that carries the signed time."`
}

// Secrets are the parts of a credential that are stored encrypted and never read back.
type Secrets struct {
	Token string `json:"token,omitempty" max:"16000"`
	// Username is secret because many APIs take their key there.
	Username        string `json:"username,omitempty" max:"2000"`
	Password        string `json:"password,omitempty" max:"2000"`
	ClientSecret    string `json:"client_secret,omitempty" max:"2000"`
	RefreshToken    string `json:"refresh_token,omitempty" max:"16000" jsonschema:"oauth2_user: one that you already have, in place of connecting."`
	PrivateKey      string `json:"private_key,omitempty" max:"16000" jsonschema:"jwt_bearer: an RSA key in PEM."`
	AccessKeyID     string `json:"access_key_id,omitempty" max:"200"`
	SecretAccessKey string `json:"secret_access_key,omitempty" max:"2000"`
	SessionToken    string `json:"session_token,omitempty" max:"16000"`
	Secret          string `json:"secret,omitempty" max:"2000" jsonschema:"hmac: the key."`
}

// Definition is all that makes a credential.
type Definition struct {
	Name string `json:"name" jsonschema:"What functions and MCP servers call it."`
	Type Type   `json:"type" enum:"token,basic,oauth2_client,oauth2_user,jwt_bearer,aws_sigv4,hmac"`
	Settings
	Secrets
}

// Status says whether a credential can be used.
type Status string

// The statuses.
const (
	Ready Status = "ready"
	// NeedsPerson is that of an oauth2_user credential until someone connects it, and again once its grant has ended.
	NeedsPerson Status = "needs_person"
	// NeedsSecret follows the loss of the server's secret key.
	NeedsSecret Status = "needs_secret"
)

// Credential is a credential as it is shown.
type Credential struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type Type   `json:"type"`
	Settings
	Status      Status     `json:"status" enum:"ready,needs_person,needs_secret"`
	Problem     string     `json:"problem,omitempty" jsonschema:"Why it is not ready."`
	RedirectURL string     `json:"redirect_url,omitempty" jsonschema:"oauth2_user: the address to register with the provider."`
	ConnectURL  string     `json:"connect_url,omitempty" jsonschema:"After creating or connecting: for a person to open in a browser. It works once, for 30 minutes."`
	ConnectedAt store.Time `json:"connected_at,omitzero"`
	CreatedAt   store.Time `json:"created_at"`
	UpdatedAt   store.Time `json:"updated_at"`
}

// AuditSubject names the credential in the audit log.
func (c Credential) AuditSubject() string { return c.ID }

// fields names what each type must have and may have, besides its origins.
var fields = map[Type]struct{ required, optional []string }{
	Token: {[]string{"token"}, []string{"header", "query", "prefix"}},
	Basic: {nil, []string{"username", "password"}},
	OAuth2Client: {
		[]string{"token_url", "client_id", "client_secret"},
		[]string{"client_auth", "scopes", "params", "header", "query", "prefix"},
	},
	OAuth2User: {
		[]string{"authorization_url", "token_url", "client_id"},
		[]string{"client_secret", "refresh_token", "resource", "client_auth", "scopes", "params", "header", "query", "prefix"},
	},
	JWTBearer: {
		[]string{"token_url", "issuer", "private_key"},
		[]string{"subject", "audience", "key_id", "scopes", "params", "header", "query", "prefix"},
	},
	AWSSigV4: {[]string{"region", "service", "access_key_id", "secret_access_key"}, []string{"session_token"}},
	HMAC: {
		[]string{"secret"},
		[]string{"message", "algorithm", "encoding", "secret_encoding", "timestamp_header", "header", "query", "prefix"},
	},
}

// Fields names what a credential of this type must have and may have, besides its origins.
func (t Type) Fields() (required, optional []string) { return fields[t].required, fields[t].optional }

// Missing names the fields that a definition still lacks.
func (d Definition) Missing() (missing []string) {
	given := membersOf(d)
	for _, name := range append([]string{"origins"}, fields[d.Type].required...) {
		if given[name] == nil {
			missing = append(missing, name)
		}
	}
	if d.Type == Basic && cmp.Or(d.Username, d.Password) == "" {
		missing = append(missing, fields[Basic].optional...)
	}
	return missing
}

// Fields gives each secret by its name in JSON.
func (s *Secrets) Fields() map[string]*string {
	return map[string]*string{
		"token": &s.Token, "username": &s.Username, "password": &s.Password, "client_secret": &s.ClientSecret,
		"refresh_token": &s.RefreshToken, "private_key": &s.PrivateKey, "access_key_id": &s.AccessKeyID,
		"secret_access_key": &s.SecretAccessKey, "session_token": &s.SessionToken, "secret": &s.Secret,
	}
}

// names lists the secrets that are set.
func (s Secrets) names() []string { return slices.Sorted(maps.Keys(membersOf(s))) }
