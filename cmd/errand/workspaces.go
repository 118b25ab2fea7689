package main

import (
	"context"
	"fmt"

	"errand/internal/app"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/ledger"
)

type workspacesCmd struct {
	Create workspacesCreateCmd `cmd:"" help:"Make a workspace. Other commands act in it with --workspace."`
	List   workspacesListCmd   `cmd:"" help:"List the workspaces."`
}

type workspacesCreateCmd struct {
	app.Storage `group:"Storage"`
	Name        string `arg:"" help:"The workspace's name."`
}

func (c *workspacesCreateCmd) Run(ctx context.Context) error {
	a, err := stored{Storage: c.Storage, Workspace: access.DefaultWorkspace}.open(ctx)
	if err != nil {
		return err
	}
	defer a.Close()
	return a.CreateWorkspace(ctx, c.Name)
}

type workspacesListCmd struct {
	app.Storage `group:"Storage"`
}

func (c *workspacesListCmd) Run(ctx context.Context) error {
	a, err := stored{Storage: c.Storage, Workspace: access.DefaultWorkspace}.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer a.Close()
	all, err := a.Access.Workspaces(ctx)
	if err != nil {
		return err
	}
	return printTable("NAME", all, func(w access.Workspace) []string { return []string{w.Name} })
}

type creditsCmd struct {
	Add creditsAddCmd `cmd:"" help:"Add to the balance, and print it."`
}

type creditsAddCmd struct {
	stored
	Amount money.USD `arg:"" help:"Dollars to add."`
}

func (c *creditsAddCmd) Run(ctx context.Context) error {
	account, err := doOnce(ctx, c.stored, ledger.AddCreditOp, ledger.Credit{Amount: c.Amount})
	if err == nil {
		_, err = fmt.Println(account.Balance)
	}
	return err
}
