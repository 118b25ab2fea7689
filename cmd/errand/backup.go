package main

import (
	"context"
	"fmt"
	"os"

	"errand/internal/app"
)

type backupCmd struct {
	app.Storage `group:"Storage"`
	File        string `arg:"" type:"path" help:"The file to make."`
}

func (c *backupCmd) Run(ctx context.Context) error {
	keyFile, err := c.Backup(ctx, c.File)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Wrote", c.File)
	if keyFile != "" {
		fmt.Fprintf(os.Stderr, "Wrote %s, which decrypts its stored credentials. A restore needs both; keep them apart.\n", keyFile)
	}
	return nil
}

type restoreCmd struct {
	app.Storage `group:"Storage"`
	File        string `arg:"" type:"existingfile" help:"A file that errand backup made, from either kind of database."`
}

func (c *restoreCmd) Run(ctx context.Context) error {
	err := c.Restore(ctx, c.File)
	if err == nil {
		fmt.Fprintln(os.Stderr, "Restored.")
	}
	return err
}

type copyCmd struct {
	Data      string `placeholder:"DIR" type:"path" help:"The SQLite installation. Default: errand in your user data directory."`
	SecretKey string `placeholder:"KEY" help:"Its secret key, if that is not in its directory."`
	To        string `required:"" placeholder:"URL" help:"An empty PostgreSQL database."`
}

func (c *copyCmd) Run(ctx context.Context) error {
	if err := (app.Storage{Data: c.Data, SecretKey: c.SecretKey}).CopyTo(ctx, c.To); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Copied. Serve it with --database-url and the same secret key (by default the text of %s in the data directory).\n", app.SecretKeyFile)
	return nil
}
