package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"

	"errand/internal/records"
)

type exportCmd struct {
	stored
	Object  string `arg:"" help:"Such as companies."`
	Format  string `enum:"csv,xlsx,json,jsonl" default:"csv" help:"csv, xlsx, json or jsonl."`
	Excel   bool   `help:"Write CSV as Excel needs it: marked as UTF-8, and with codes such as 01234 kept as text."`
	Query   string `help:"Only the records that a search for this finds."`
	Filter  string `placeholder:"JSON" help:"Only the records that pass this filter."`
	Sort    string `placeholder:"FIELDS" help:"The order, such as --sort=-amount,name."`
	Segment int64  `placeholder:"ID" help:"Only the records in this segment."`
}

func (cmd exportCmd) Run(ctx context.Context) error {
	defer runtime.KeepAlive(make([]byte, 2*heapHeadroom))
	in := records.ExportInput{Object: cmd.Object, Format: cmd.Format, Excel: cmd.Excel, Segment: cmd.Segment, Criteria: records.Criteria{Query: cmd.Query, Sort: cmd.Sort}}
	if cmd.Filter != "" {
		decoder := json.NewDecoder(strings.NewReader(cmd.Filter))
		decoder.UseNumber()
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in.Filter); err != nil {
			return fmt.Errorf(`--filter takes a list such as [{"field": "country", "value": "DE"}]: %w`, err)
		}
	}
	c, err := cmd.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer c.Close()
	file, err := do(ctx, c, records.ExportRecordsOp, in)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	if err := file.Write(out); err != nil {
		return err
	}
	return out.Flush()
}
