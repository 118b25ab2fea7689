package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research"
	"errand/internal/research/query"
	"errand/internal/research/session"
)

// criteria are as the command line gives them: each a phrase, or a JSON object.
type criteria []string

func (given criteria) typed() ([]query.Criterion, error) {
	typed := make([]query.Criterion, len(given))
	for i, text := range given {
		if !strings.HasPrefix(strings.TrimSpace(text), "{") {
			typed[i].Test = query.Phrase(text)
		} else if err := json.Unmarshal([]byte(text), &typed[i]); err != nil {
			return nil, fmt.Errorf("--criterion %s: %w", text, err)
		}
	}
	return typed, nil
}

type refineCmd struct {
	Session   string      `arg:"" help:"A sess_ or ext_ id."`
	Criterion criteria    `placeholder:"PHRASE|JSON" sep:"none" help:"Repeatable. Together they replace all the old criteria."`
	Sort      *query.Sort `placeholder:"FIELDS" help:"The order, as in --sort=-rating,price."`
	Limit     *int        `placeholder:"N" help:"Qualify only so many rows; 0 for no limit."`
	Qualify   []string    `placeholder:"ROW" help:"Rule that these rows qualify."`
	Reject    []string    `placeholder:"ROW" help:"Rule that these rows do not."`
	Rest      string      `enum:",qualified,rejected" default:"" placeholder:"VERDICT" help:"Rule every other unchecked row qualified or rejected."`
	answerOutput
	stored
}

func (c *refineCmd) Run(ctx context.Context) error {
	change := query.Refinement{Sort: c.Sort, Limit: c.Limit, Rest: query.Verdict(c.Rest)}
	if len(c.Criterion) > 0 {
		typed, err := c.Criterion.typed()
		if err != nil {
			return err
		}
		change.Criteria = &typed
	}
	for verdict, ids := range map[query.Verdict][]string{query.Qualified: c.Qualify, query.Rejected: c.Reject} {
		for _, id := range ids {
			change.Rulings = append(change.Rulings, query.Ruling{RowID: id, Verdict: verdict})
		}
	}
	con, err := c.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer con.Close()
	digest, err := do(ctx, con, research.RefineOp, research.Refine{SessionRef: research.SessionRef{SessionID: c.Session}, Refinement: change})
	if err != nil {
		return err
	}
	return c.print(ctx, con, digest)
}

type rowsCmd struct {
	Session string `arg:"" help:"A sess_ or ext_ id."`
	Verdict string `enum:",qualified,unchecked,rejected" default:"" placeholder:"VERDICT" help:"Only the rows that are qualified, unchecked or rejected."`
	Sort    string `placeholder:"FIELDS" help:"The order, as in --sort=-price,title."`
	rowFormat
	stored
}

func (c *rowsCmd) Run(ctx context.Context) error {
	con, err := c.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer con.Close()
	return c.printRows(ctx, con, research.RowChoice{SessionRef: research.SessionRef{SessionID: c.Session}, Verdict: c.Verdict, Sort: c.Sort})
}

type rowFormat struct {
	Format string `default:"auto" enum:"auto,table,json,jsonl,csv" help:"table, json, jsonl or csv; auto is a table on a terminal and JSON in a pipe."`
}

func (f rowFormat) printRows(ctx context.Context, con console, choice research.RowChoice) error {
	const tableRows = 100
	table := newRowPrinter(os.Stdout, f.Format)
	in := research.RowQuery{RowChoice: choice, Format: table.format}
	if table.format == "table" {
		in.Format, in.Limit = "", tableRows
	}
	page, err := do(ctx, con, research.GetRowsOp, in)
	switch {
	case err != nil:
		return err
	case page.Download() != nil:
		return page.Download().Write(os.Stdout)
	}
	for _, row := range page.Rows {
		if choice.Verdict != string(query.Qualified) {
			fields := verdictFields(row, choice.Verdict == "")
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

// verdictFields is what a table adds for someone who may want to rule on a row.
func verdictFields(row *research.Row, withVerdict bool) map[string]any {
	const idDigits = 8
	fields := map[string]any{"#": fmt.Sprintf("%.*s", idDigits, strings.TrimPrefix(row.ID, session.RowPrefix))}
	if withVerdict {
		fields["verdict"] = row.Verdict
	}
	return fields
}

// answerOutput is how a command prints the session that it made.
type answerOutput struct {
	rowFormat
	All bool `help:"Also print the rows that are unchecked or do not qualify."`
}

// print puts the rows on stdout and the account of them on stderr. It fails unless the session was answered.
func (o answerOutput) print(ctx context.Context, con console, d research.Digest) error {
	choice := research.RowChoice{SessionRef: research.SessionRef{SessionID: d.SessionID}}
	if !o.All {
		choice.Verdict = string(query.Qualified)
	}
	if err := o.printRows(ctx, con, choice); err != nil {
		return err
	}
	printAccount(d)
	if d.Status != research.Answered {
		return fmt.Errorf("%s: %s", d.Status, printable(d.Reason))
	}
	return nil
}

func printAccount(d research.Digest) {
	fmt.Fprintln(os.Stderr)
	for _, receipt := range d.Sources {
		fmt.Fprintf(os.Stderr, "%-14s %9s %8s  %s\n", receipt.Status, value.Counted(receipt.Records, "row"), receipt.Spend, printable(cmp.Or(receipt.URL, receipt.Kind)))
	}
	for _, reason := range d.Unchecked.Reasons {
		fmt.Fprintln(os.Stderr, "unchecked:", printable(reason))
	}
	if d.Unchecked.Rows > 0 {
		fmt.Fprintf(os.Stderr, "to settle them: errand rows %s --verdict unchecked, then errand refine %[1]s --qualify ROW,ROW --rest rejected\n", d.SessionID)
	}
	if d.Diff != nil {
		fmt.Fprintf(os.Stderr, "%d added, %d changed, %d removed\n", d.Diff.Added, d.Diff.Changed, d.Diff.Removed)
	}
	fmt.Fprintf(os.Stderr, "%d of %s qualify; spent %s of %s; session %s\n", d.Qualified, value.Counted(d.Records, "row"), d.Spend, d.MaxSpend, d.SessionID)
}
