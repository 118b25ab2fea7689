package main

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"time"

	"errand/internal/app"
	"errand/internal/core/op"
	"errand/internal/functions/credential"
)

type credentialsCmd struct {
	Add     credentialsAddCmd     `cmd:"" help:"Store a credential. At a terminal, it asks for the secrets that no flag gives."`
	List    credentialsListCmd    `cmd:"" help:"List credentials, without their secrets."`
	Update  credentialsUpdateCmd  `cmd:"" help:"Change a credential, for all that use it."`
	Connect credentialsConnectCmd `cmd:"" help:"Print the link at which a person signs in, for a credential of type oauth2_user."`
	Remove  credentialsRemoveCmd  `cmd:"" help:"Delete a credential."`
}

type oneCredential struct {
	stored
	Name string `arg:"" help:"The credential's name."`
}

type credentialsAddCmd struct {
	oneCredential
	Type credential.Type `env:"-" placeholder:"TYPE" help:"token, basic, oauth2_client, oauth2_user, jwt_bearer, aws_sigv4 or hmac. Default: token, or oauth2_user with --resource."`
	credentialFlags
	AllowNet []netip.Prefix `placeholder:"CIDR" help:"Private range that --resource may be in. Repeatable."`
}

func (c *credentialsAddCmd) Run(ctx context.Context) error {
	d := credential.Definition{Name: c.Name, Type: c.Type, Settings: credential.Settings(c.Settings)}
	switch {
	case d.Type != "":
	case d.Resource != "":
		d.Type = credential.OAuth2User
	default:
		d.Type = credential.Token
	}
	var err error
	if d.Secrets, err = c.secrets(ctx); err != nil {
		return err
	}
	if err := askForSecrets(ctx, &d); err != nil {
		return err
	}
	console, err := c.open(ctx, func(config *app.Config) { config.Egress.AllowNet = c.AllowNet })
	if err != nil {
		return err
	}
	defer console.Close()
	return createCredential(ctx, console, d)
}

func createCredential(ctx context.Context, console console, d credential.Definition) error {
	made, err := do(ctx, console, credential.CreateCredentialOp, d)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "The credential %s is stored. It is sent to %s.\n", made.Name, printable(strings.Join(made.Origins, ", ")))
	if made.TokenURL != "" {
		fmt.Fprintf(os.Stderr, "Its tokens come from %s.\n", printable(made.TokenURL))
	}
	if made.ConnectURL != "" {
		printConnectURL(made)
	}
	return nil
}

func printConnectURL(c credential.Credential) {
	fmt.Fprintf(os.Stderr, "Open this link in a browser within %g minutes. The provider must allow the redirect URL %s, and errand must be serving there.\n",
		credential.ConnectFor.Minutes(), c.RedirectURL)
	fmt.Println(printable(c.ConnectURL))
}

type credentialsListCmd struct {
	stored
	JSON bool `env:"-" help:"Print every setting, as JSON."`
}

func (c *credentialsListCmd) Run(ctx context.Context) error {
	list, err := doOnce(ctx, c.stored, credential.ListCredentialsOp, op.None{})
	if err != nil {
		return err
	}
	if c.JSON {
		return printIndented(list)
	}
	return printTable("NAME TYPE STATUS ORIGINS PROBLEM", list.Credentials, func(c credential.Credential) []string {
		return []string{c.Name, string(c.Type), string(c.Status), strings.Join(c.Origins, ","), c.Problem}
	})
}

type credentialsUpdateCmd struct {
	oneCredential
	credentialFlags
	Clear []string `env:"-" placeholder:"FIELD" help:"Remove an optional field, such as session_token. Repeatable."`
}

func (c *credentialsUpdateCmd) Run(ctx context.Context) error {
	secrets, err := c.secrets(ctx)
	if err != nil {
		return err
	}
	console, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer console.Close()
	updated, err := do(ctx, console, credential.UpdateCredentialOp,
		credential.Update{Ref: credential.Ref{ID: c.Name}, Settings: credential.Settings(c.Settings), Secrets: secrets, Clear: c.Clear})
	if updated.Status == credential.NeedsPerson {
		fmt.Fprintf(os.Stderr, "It needs a person: run `errand credentials connect %s`.\n", updated.Name)
	}
	return err
}

type credentialsConnectCmd struct {
	oneCredential
	Wait bool `env:"-" help:"Wait until the person has signed in."`
}

func (c *credentialsConnectCmd) Run(ctx context.Context) error {
	console, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer console.Close()
	ref := credential.Ref{ID: c.Name}
	before, err := do(ctx, console, credential.ConnectCredentialOp, ref)
	if err != nil {
		return err
	}
	printConnectURL(before)
	if !c.Wait {
		return nil
	}
	const pollEvery = 2 * time.Second
	for expiry := time.Now().Add(credential.ConnectFor); time.Now().Before(expiry); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
		now, err := do(ctx, console, credential.GetCredentialOp, ref)
		if err != nil || now.ConnectedAt.After(before.ConnectedAt.Time) {
			return err
		}
	}
	return fmt.Errorf("nobody connected %s before the link expired", c.Name)
}

type credentialsRemoveCmd struct{ oneCredential }

func (c *credentialsRemoveCmd) Run(ctx context.Context) error {
	_, err := doOnce(ctx, c.stored, credential.DeleteCredentialOp, credential.Ref{ID: c.Name})
	return err
}
