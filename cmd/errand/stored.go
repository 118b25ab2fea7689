package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"errand/internal/app"
	"errand/internal/core/op"
)

// stored is the flags of a command that works on the stored data, with or without a server running.
type stored struct {
	app.Storage `group:"Storage"`
	Workspace   string `default:"default" help:"The workspace to act in."`
	Test        bool   `help:"Act in test mode."`
}

// console is an open installation, and the operator who acts on it.
type console struct {
	*app.App
	operator *op.Caller
}

// open starts from the default settings. Close the console when done.
func (s stored) open(ctx context.Context, adjust ...func(*app.Config)) (console, error) {
	config := app.Defaults()
	config.Storage = s.Storage
	for _, change := range adjust {
		change(&config)
	}
	a, err := app.Open(ctx, config)
	if err != nil {
		return console{}, err
	}
	operator, err := a.Access.Operator(ctx, s.Workspace)
	if err != nil {
		a.Close()
		return console{}, err
	}
	if s.Test {
		fmt.Fprintln(os.Stderr, "In test mode.")
	}
	return console{a, operator.InMode(s.Test)}, nil
}

// noCredentials adjusts a command that has no use for the secret key.
func noCredentials(c *app.Config) { c.NoCredentials = true }

// do calls an operation as the operator.
func do[Out any](ctx context.Context, c console, name op.Handle[Out], in any) (Out, error) {
	return op.Do(ctx, c.Gate, c.operator, op.ViaCLI, name, in)
}

// doPaged gives the items of every page of a list.
func doPaged[Page, Item any](ctx context.Context, c console, name op.Handle[Page], open func(Page) ([]Item, op.More)) (all []Item, err error) {
	for paging := (op.Paging{Limit: 1000}); ; {
		page, err := do(ctx, c, name, paging)
		items, more := open(page)
		if all, paging.Cursor = append(all, items...), more.NextCursor; err != nil || !more.Truncated {
			return all, err
		}
	}
}

// doOnce is the whole of a command that calls one operation and needs no secret key.
func doOnce[Out any](ctx context.Context, s stored, name op.Handle[Out], in any) (Out, error) {
	c, err := s.open(ctx, noCredentials)
	if err != nil {
		return *new(Out), err
	}
	defer c.Close()
	return do(ctx, c, name, in)
}

// printTable aligns cells in columns. Control characters are dropped, so stored text cannot drive the terminal.
func printTable[T any](header string, items []T, cells func(T) []string) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.ReplaceAll(header, " ", "\t"))
	for _, item := range items {
		row := cells(item)
		for i, cell := range row {
			row[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
