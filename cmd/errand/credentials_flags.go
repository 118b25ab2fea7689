package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"errand/internal/functions/credential"
)

// credentialFlags take nothing from ERRAND_ variables: one left over in a shell would end up in every credential.
type credentialFlags struct {
	Settings settingFlags `embed:""`
	Secrets  secretFlags  `embed:"" group:"Secrets, each as VALUE, env:VARIABLE or file:PATH"`
}

// settingFlags converts to credential.Settings.
type settingFlags struct {
	Origins []string `env:"-" name:"origin" placeholder:"URL" help:"A server that it may be sent to. Repeatable."`

	Header string `env:"-" help:"The header that carries the token or signature. Default: Authorization with Bearer, or X-Signature."`
	Query  string `env:"-" help:"The query field that carries it, in place of a header."`
	Prefix string `env:"-" help:"Text before it."`

	TokenURL         string            `env:"-" group:"OAuth" placeholder:"URL" help:"Where tokens come from."`
	AuthorizationURL string            `env:"-" group:"OAuth" placeholder:"URL" help:"Where a person gives consent."`
	Resource         string            `env:"-" group:"OAuth" placeholder:"URL" help:"An MCP server, from which the rest is discovered."`
	ClientID         string            `env:"-" group:"OAuth" help:"The id of your app at the provider."`
	ClientAuth       string            `env:"-" group:"OAuth" placeholder:"header|body" help:"Where the client's secret goes. Default: whichever works."`
	Scopes           []string          `env:"-" group:"OAuth" name:"scope" sep:"none" help:"A scope to ask for. Repeatable."`
	Params           map[string]string `env:"-" group:"OAuth" name:"param" mapsep:"none" placeholder:"NAME=VALUE" help:"A further field, such as audience. Repeatable."`

	Issuer   string `env:"-" group:"jwt_bearer" help:"The iss claim."`
	Subject  string `env:"-" group:"jwt_bearer" help:"The user to act as."`
	Audience string `env:"-" group:"jwt_bearer" help:"The aud claim. Default: the token URL."`
	KeyID    string `env:"-" group:"jwt_bearer" help:"The kid of the key."`

	Region  string `env:"-" group:"aws_sigv4" help:"Such as eu-west-1."`
	Service string `env:"-" group:"aws_sigv4" help:"Such as execute-api."`

	Message         string `env:"-" group:"hmac" help:"What is signed, such as {timestamp}.{body}. Default: {body}."`
	Algorithm       string `env:"-" group:"hmac" help:"sha256 (the default), sha512 or sha1."`
	Encoding        string `env:"-" group:"hmac" help:"How the signature is written: hex (the default) or base64."`
	SecretEncoding  string `env:"-" group:"hmac" help:"How the secret spells the key: text (the default), hex or base64."`
	TimestampHeader string `env:"-" group:"hmac" help:"A header that carries the signed time."`
}

// secretFlags converts to credential.Secrets.
type secretFlags struct {
	Token           string `env:"-" help:"For token."`
	Username        string `env:"-" help:"For basic."`
	Password        string `env:"-" help:"For basic."`
	ClientSecret    string `env:"-" help:"For oauth2_client and oauth2_user."`
	RefreshToken    string `env:"-" help:"For oauth2_user, in place of connecting."`
	PrivateKey      string `env:"-" help:"For jwt_bearer: an RSA key in PEM."`
	AccessKeyID     string `env:"-" help:"For aws_sigv4."`
	SecretAccessKey string `env:"-" help:"For aws_sigv4."`
	SessionToken    string `env:"-" help:"For aws_sigv4, with temporary keys."`
	Secret          string `env:"-" help:"For hmac."`
}

func (f credentialFlags) secrets(ctx context.Context) (_ credential.Secrets, err error) {
	secrets := credential.Secrets(f.Secrets)
	for name, value := range secrets.Fields() {
		if *value, err = readSecret(ctx, *value); err != nil {
			return secrets, fmt.Errorf("%s: %w", flagFor(name), err)
		}
	}
	return secrets, nil
}

// readSecret keeps a secret out of the shell's history and the list of processes.
func readSecret(ctx context.Context, written string) (string, error) {
	switch source, name, _ := strings.Cut(written, ":"); {
	case source == "env" && name != "" && os.Getenv(name) == "":
		return "", fmt.Errorf("the variable %s is not set", name)
	case source == "env" && name != "":
		return os.Getenv(name), nil
	case source == "file" && name != "":
		content, err := readInput(ctx, name)
		return strings.TrimRight(string(content), "\r\n"), err
	}
	return written, nil
}

// askForSecrets prompts for the missing ones, if there is a person to ask.
func askForSecrets(ctx context.Context, d *credential.Definition) error {
	terminal := int(os.Stdin.Fd())
	state, err := term.GetState(terminal)
	if err != nil {
		return nil // no terminal, so the operation will name what is missing
	}
	missing := slices.DeleteFunc(d.Missing(), func(name string) bool { return d.Fields()[name] == nil || name == "private_key" })
	for _, name := range missing {
		fmt.Fprintf(os.Stderr, "%s (not shown): ", name)
		typed := make(chan []byte, 1)
		go func() {
			line, _ := term.ReadPassword(terminal) // nothing typed is refused as missing
			typed <- line
		}()
		select {
		case <-ctx.Done():
			_ = term.Restore(terminal, state) // or the shell would go on without echo
			return ctx.Err()
		case line := <-typed:
			*d.Fields()[name] = string(line)
			fmt.Fprintln(os.Stderr)
		}
	}
	return nil
}

// flagFor names the flag of a credential's field.
func flagFor(field string) string {
	if field == "origins" || field == "scopes" {
		field = strings.TrimSuffix(field, "s")
	}
	return "--" + strings.ReplaceAll(field, "_", "-")
}
