package main

import (
	"context"
	"fmt"
	"os"

	"errand/internal/app"
)

type rotateKeyCmd struct {
	app.Storage  `group:"Storage"`
	NewSecretKey string `placeholder:"KEY" help:"The key from now on. Default, where the key is the data directory's own file: a random one."`
}

func (c *rotateKeyCmd) Run(ctx context.Context) error {
	keyFile, err := c.RotateKey(ctx, c.NewSecretKey)
	if err != nil {
		return err
	}
	next := "Start errand with the new key as --secret-key."
	if keyFile != "" {
		next = "The new key is in " + keyFile + "."
	}
	fmt.Fprintln(os.Stderr, "Changed.", next, "Earlier backups still need the old key.")
	return nil
}

type resetKeyCmd struct {
	app.Storage     `group:"Storage"`
	DropCredentials bool `required:"" help:"Confirms that every stored credential is to be dropped, for good."`
}

func (c *resetKeyCmd) Run(ctx context.Context) error {
	keyFile, err := c.ResetKey(ctx)
	if err != nil {
		return err
	}
	next := "Start errand with the same --secret-key."
	if keyFile != "" {
		next = "The new key is in " + keyFile + "."
	}
	fmt.Fprintln(os.Stderr, "Dropped the stored credentials.", next, "Enter the secrets of functions, credentials and telephony again, and make new webhook endpoints.")
	return nil
}
