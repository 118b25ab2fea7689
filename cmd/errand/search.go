package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"errand/internal/app"
	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/core/egress"
	"errand/internal/research"
	"errand/internal/research/crawl"
)

type searchCommands struct {
	Search searchCmd `cmd:"" help:"Answer a question with cited rows from the web, under a ceiling."`
}

type searchCmd struct {
	Query    string    `arg:"" help:"The list that you want, such as \"kettles under $30\"."`
	MaxSpend money.USD `required:"" placeholder:"USD" help:"The most to spend, from the workspace's balance."`
	Source   []string  `placeholder:"URL" sep:"none" help:"Read this source and look for no others. Repeatable."`
	Format   string    `default:"auto" enum:"auto,table,json,jsonl,csv" help:"table, json, jsonl or csv; auto is a table on a terminal and JSON in a pipe."`
	All      bool      `help:"Also print the rows that are unchecked or do not qualify."`
	stored
	app.ResearchConfig
	Network egress.Settings `embed:"" group:"Network"`
}

func (c *searchCmd) Run(ctx context.Context) error {
	con, err := c.open(ctx, func(config *app.Config) {
		config.NoCredentials = !c.namesCredential()
		config.SetResearch(c.ResearchConfig)
		config.Egress = c.Network
	})
	if err != nil {
		return err
	}
	defer con.Close()
	started, err := do[research.Started](ctx, con, "search", research.Search{Query: c.Query, MaxSpend: c.MaxSpend, URLs: c.Source})
	if err != nil {
		return err
	}
	if started.Status == research.Abstained {
		return fmt.Errorf("abstained, for $0: %s", printable(started.Reason))
	}

	// An interrupt cancels the run, and what it has paid for is still printed.
	session, lasting := research.SessionRef{SessionID: started.SessionID}, context.WithoutCancel(ctx)
	digest, err := follow(ctx, con, session)
	if err != nil {
		_, cancelErr := do[research.Summary](lasting, con, "cancel", session)
		if ctx.Err() == nil || cancelErr != nil {
			return errors.Join(err, cancelErr)
		}
		if digest, err = do[research.Digest](lasting, con, "get_session", session); err != nil {
			return err
		}
	}
	if err := c.printRows(lasting, con, digest); err != nil {
		return err
	}
	printAccount(digest)
	if digest.Status != research.Answered {
		return fmt.Errorf("%s: %s", digest.Status, printable(digest.Reason))
	}
	return nil
}

// namesCredential tells whether a source's address holds a credential, which takes the secret key to store.
func (c *searchCmd) namesCredential() bool {
	var found crawl.Credentials
	found.TakeFromText(c.Query + " " + strings.Join(c.Source, " "))
	return len(found) > 0
}

// work leaves a run to the server on the same data for as long as there is one, and otherwise does it here.
// It keeps watch until ctx ends: a server that starts meanwhile takes the run over, and may die in its turn.
func work(ctx context.Context, con console, id string) error {
	announce := sync.OnceFunc(func() { fmt.Fprintln(os.Stderr, "the running server does the work, with its own settings") })
	for {
		served, err := con.DB.Served(ctx)
		if err != nil {
			return err
		}
		if served {
			announce()
		} else if err := con.Research.Work(ctx, con.operator.Space, id); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(2 * time.Second):
		}
	}
}

// follow sees a run worked, and reports its progress until it ends.
func follow(ctx context.Context, con console, session research.SessionRef) (digest research.Digest, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	worked := make(chan struct{})
	go func() {
		defer close(worked)
		if err := work(ctx, con, session.SessionID); err != nil {
			stop(err)
		}
	}()
	defer func() { stop(nil); <-worked }()

	for shown := ""; ; {
		if digest, err = do[research.Digest](ctx, con, "get_session", research.Poll{SessionRef: session, Wait: 0.5}); err != nil {
			return digest, cmp.Or(context.Cause(ctx), err)
		}
		if digest.Status != research.Running {
			return digest, nil
		}
		if line := fmt.Sprintf("%s: %s, %d qualified, %s", digest.Stage, value.Counted(digest.Records, "row"), digest.Qualified, digest.Spend); line != shown {
			fmt.Fprintln(os.Stderr, line)
			shown = line
		}
	}
}

func (c *searchCmd) printRows(ctx context.Context, con console, digest research.Digest) error {
	const tableRows = 100
	table := newRowPrinter(os.Stdout, c.Format)
	query := research.RowQuery{Format: table.format}
	if query.SessionID = digest.SessionID; !c.All {
		query.Verdict, query.Limit = "qualified", min(digest.Parsed.Limit, 1000)
	}
	if table.format == "table" {
		query.Format, query.Limit = "", cmp.Or(query.Limit, tableRows)
	}
	page, err := do[research.Rows](ctx, con, "get_rows", query)
	switch {
	case err != nil:
		return err
	case page.Download() != nil:
		return page.Download().Write(os.Stdout)
	}
	for _, row := range page.Rows {
		if c.All {
			fields := map[string]any{"verdict": row.Verdict}
			maps.Copy(fields, row.Fields)
			row.Fields = fields
		}
		table.rows = append(table.rows, row.Row)
	}
	if page.Truncated {
		defer fmt.Fprintf(os.Stderr, "showing the first %d of %d rows\n", len(page.Rows), page.Total)
	}
	return table.finish(extraction{})
}

func printAccount(d research.Digest) {
	fmt.Fprintln(os.Stderr)
	for _, receipt := range d.Sources {
		fmt.Fprintf(os.Stderr, "%-14s %9s %8s  %s\n", receipt.Status, value.Counted(receipt.Records, "row"), receipt.Spend, printable(cmp.Or(receipt.URL, receipt.Kind)))
	}
	for _, reason := range d.Unchecked.Reasons {
		fmt.Fprintln(os.Stderr, "unchecked:", printable(reason))
	}
	fmt.Fprintf(os.Stderr, "%d of %s qualify; spent %s of %s; session %s\n", d.Qualified, value.Counted(d.Records, "row"), d.Spend, d.MaxSpend, d.SessionID)
}
