package main

import (
	"bufio"
	"context"
	"os"

	"errand/internal/crm"
	"errand/internal/op"
)

type exportCmd struct {
	stored
	Object  string `arg:"" enum:"companies,contacts,opportunities" help:"companies, contacts or opportunities."`
	Format  string `enum:"csv,xlsx,json,jsonl" default:"csv" help:"csv, xlsx, json or jsonl."`
	Segment int64  `placeholder:"ID" help:"Only the records in this segment."`
}

func (cmd exportCmd) Run(ctx context.Context) error {
	c, err := cmd.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer c.Close()
	file, err := do[*op.Download](ctx, c, "export_records", crm.ExportInput{Object: cmd.Object, Format: cmd.Format, Segment: cmd.Segment})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	if err := file.Write(out); err != nil {
		return err
	}
	return out.Flush()
}
