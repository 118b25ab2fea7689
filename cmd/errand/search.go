package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	Search  searchCmd  `cmd:"" help:"Answer a question with cited rows from the web, under a ceiling."`
	Rows    rowsCmd    `cmd:"" help:"Print the rows of a stored session."`
	Refine  refineCmd  `cmd:"" help:"Judge a session's rows again, free: by other criteria, or by your rulings."`
	Refresh refreshCmd `cmd:"" help:"Read a session's sources again, or go on from where its ceiling stopped it."`
}

// fetching is the settings of a command that may work a run itself.
type fetching struct {
	stored
	app.ResearchConfig
	Network egress.Settings `embed:"" group:"Network"`
}

func (f fetching) openToFetch(ctx context.Context, needsKey bool) (console, error) {
	return f.open(ctx, func(config *app.Config) {
		config.NoCredentials = !needsKey
		config.SetResearch(f.ResearchConfig)
		config.Egress = f.Network
	})
}

type searchCmd struct {
	Query     string    `arg:"" help:"The list that you want, such as \"kettles under $30\"."`
	MaxSpend  money.USD `required:"" placeholder:"USD" help:"The most to spend, from the workspace's balance."`
	Source    []string  `placeholder:"URL" sep:"none" help:"Read this source and look for no others. Repeatable."`
	Criterion criteria  `placeholder:"PHRASE|JSON" sep:"none" help:"A further criterion. Repeatable."`
	answerOutput
	fetching
}

func (c *searchCmd) Run(ctx context.Context) error {
	typed, err := c.Criterion.typed()
	if err != nil {
		return err
	}
	con, err := c.openToFetch(ctx, c.namesCredential())
	if err != nil {
		return err
	}
	defer con.Close()
	started, err := do(ctx, con, research.SearchOp, research.Search{Query: c.Query, MaxSpend: c.MaxSpend, URLs: c.Source, Criteria: typed})
	if err != nil {
		return err
	}
	if started.Status == research.Abstained {
		return fmt.Errorf("abstained, for $0: %s", printable(started.Reason))
	}
	digest, err := followOrCancel(ctx, con, started.SessionID)
	if err != nil {
		return err
	}
	return c.print(context.WithoutCancel(ctx), con, digest)
}

type refreshCmd struct {
	Session  string    `arg:"" help:"A sess_ or ext_ id."`
	MaxSpend money.USD `required:"" placeholder:"USD" help:"The most to spend, from the workspace's balance."`
	Continue bool      `help:"Keep the rows, and read on from where the ceiling or a cancel stopped."`
	answerOutput
	fetching
}

func (c *refreshCmd) Run(ctx context.Context) error {
	hasKey := c.DatabaseURL == "" || c.SecretKey != "" // the session's addresses may hold credentials
	con, err := c.openToFetch(ctx, hasKey)
	if err != nil {
		return err
	}
	defer con.Close()
	in := research.Refresh{ID: c.Session, MaxSpend: c.MaxSpend, MaxAge: new(0.0), Continue: c.Continue, Wait: new(0.0)}
	started, err := do(ctx, con, research.RefreshOp, in)
	if err != nil {
		return err
	}
	digest, err := followOrCancel(ctx, con, started.ID)
	if err != nil {
		return err
	}
	return c.print(context.WithoutCancel(ctx), con, digest)
}

// followOrCancel gives a run's last digest. An interrupt cancels the run, which keeps what it has paid for.
func followOrCancel(ctx context.Context, con console, id string) (research.Digest, error) {
	session, lasting := research.SessionRef{SessionID: id}, context.WithoutCancel(ctx)
	digest, err := follow(ctx, con, session)
	if err == nil {
		return digest, nil
	}
	_, cancelErr := do(lasting, con, research.CancelOp, session)
	if ctx.Err() == nil || cancelErr != nil {
		return digest, errors.Join(err, cancelErr)
	}
	return do(lasting, con, research.GetSessionOp, session)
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
		if digest, err = do(ctx, con, research.GetSessionOp, research.Poll{SessionRef: session, Wait: 0.5}); err != nil {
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
