package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"errand/internal/core/audit"
	"errand/internal/core/op"
	"errand/internal/functions/agent"
)

type callsCmd struct {
	List callsListCmd `cmd:"" help:"List an agent's calls, newest first."`
	Show callsShowCmd `cmd:"" help:"Show one call, with the start of a failure's reply."`
}

type callsListCmd struct {
	oneAgent
	Tool   string `help:"Only the calls of this tool."`
	Failed bool   `help:"Only the calls that failed."`
	Limit  int    `default:"50" help:"How many calls to list."`
}

func (c *callsListCmd) Run(ctx context.Context) error {
	return c.with(ctx, func(console console, ref agent.Ref) error {
		query := audit.CallQuery{Agent: ref.ID, Tool: c.Tool, Paging: op.Paging{Limit: c.Limit}}
		if c.Failed {
			query.OK = new(false)
		}
		page, err := do(ctx, console, audit.ListCallsOp, query)
		if err != nil {
			return err
		}
		return printTable("ID AT TOOL BY MS OUTCOME", page.Calls, func(call audit.Call) []string {
			outcome := call.Outcome
			if call.Error != nil {
				outcome = *call.Error
			}
			return []string{strconv.FormatInt(call.ID, 10), call.At.Format(time.RFC3339), call.Tool, call.Actor, fmt.Sprintf("%.0f", call.Took), outcome}
		})
	}, noCredentials)
}

type callsShowCmd struct {
	stored
	ID int64 `arg:"" help:"An id from errand calls list."`
}

func (c *callsShowCmd) Run(ctx context.Context) error {
	call, err := doOnce(ctx, c.stored, audit.GetCallOp, audit.CallRef{ID: c.ID})
	if err != nil {
		return err
	}
	return printIndented(call)
}
