package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/intake"
)

type recordCommands struct {
	Import importCmd `cmd:"" help:"Import companies, contacts, opportunities or activities from CSV, XLSX, JSON or JSONL."`
	Export exportCmd `cmd:"" help:"Write companies, contacts, opportunities or activities to standard output."`
}

type importCmd struct {
	stored
	Object   string            `arg:"" help:"Such as companies."`
	File     *os.File          `arg:"" help:"The file, or - for standard input."`
	DryRun   bool              `help:"Show the mapping and the counts, and change nothing."`
	Map      map[string]string `placeholder:"COLUMN=FIELD" mapsep:"none" help:"Send a column to a field, a link (company.domain), skip, or custom:NAME:TYPE. Repeatable."`
	Fresh    bool              `help:"Do not reuse the --map of the last file with these headers."`
	Strict   bool              `help:"Import nothing if any row is bad."`
	Dates    value.Order       `enum:",dmy,mdy" default:"" placeholder:"dmy|mdy" help:"How to read 01/02/2026 where the file does not show it."`
	Decimal  string            `enum:",point,comma" default:"" placeholder:"point|comma" help:"How to read 1,234 where the file does not show it."`
	Sheet    string            `help:"The sheet of a workbook."`
	Encoding string            `help:"Of a CSV file that is not UTF-8, such as windows-1252."`
	Source   string            `help:"A name for the system whose ids the file holds."`
	JSON     bool              `help:"Print the report as JSON."`
}

func (cmd importCmd) Run(ctx context.Context) error {
	defer runtime.KeepAlive(make([]byte, 4*heapHeadroom)) // a batch's garbage is several times what stays
	defer cmd.File.Close()
	c, err := cmd.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer c.Close()
	input, err := op.Marshal(records.ImportOptions{
		Object: cmd.Object, DryRun: cmd.DryRun, Strict: cmd.Strict, Mapping: cmd.Map, Fresh: cmd.Fresh, Dates: cmd.Dates, Decimal: cmd.Decimal,
		Sheet: cmd.Sheet, Encoding: cmd.Encoding, Source: cmd.Source, Filename: filepath.Base(cmd.File.Name()),
	})
	if err != nil {
		return err
	}
	report, err := op.Send(ctx, c.Gate, records.ImportRecordsOp, &op.Request{
		Caller: c.operator, Via: op.ViaCLI, Input: input,
		Upload: &op.Upload{Body: records.LocalFile{File: cmd.File, Progress: importProgress()}},
	})
	if columns := records.RefusedColumns(err); columns != nil && cmd.DryRun && !cmd.JSON {
		return errors.Join(err, printMapping(columns))
	} else if err != nil {
		return err
	}
	if cmd.JSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	return printImport(report)
}

// importProgress reports every two seconds, so a small file shows none.
func importProgress() func(done, rows int) {
	last := time.Now()
	return func(done, rows int) {
		if time.Since(last) >= 2*time.Second {
			last = time.Now()
			fmt.Fprintf(os.Stderr, "%d of %d rows (%d%%)\n", done, rows, 100*done/rows)
		}
	}
}

func printImport(report records.ImportReport) error {
	verb := "Imported"
	if report.DryRun {
		verb = "Dry run, nothing changed. Would import"
		if err := printMapping(report.Mapping); err != nil {
			return err
		}
		fmt.Println()
		printReplaced(report.Replaced)
	} else {
		printColumns(report.Mapping)
	}
	if report.Remembered {
		fmt.Println("The --map of the last file with these headers is used again; --fresh leaves it out.")
	}
	printRemarks(report.Notes, 20, "", "notes")
	printRemarks(report.Problems, 100, "skipped: ", "problems")
	fmt.Printf("%s %d %s from %d rows: %d created, %d updated, %d unchanged; %d rows merged, %d skipped.\n",
		verb, report.Created+report.Updated+report.Unchanged, report.Object, report.Rows,
		report.Created, report.Updated, report.Unchanged, report.Merged, report.Skipped)
	for _, plural := range slices.Sorted(maps.Keys(report.Linked)) {
		fmt.Printf("New %s that the rows link to: %d.\n", plural, report.Linked[plural])
	}
	return nil
}

func printMapping(columns []*intake.Column) error {
	return printTable("COLUMN FIELD TYPE EXAMPLE NOTE", columns, func(c *intake.Column) []string {
		kind := string(c.Type)
		if c.New {
			kind += ", new custom field"
		} else if c.Custom {
			kind += ", custom field"
		}
		return []string{c.Key, c.Target, kind, c.Example, c.Note}
	})
}

func printReplaced(replaced records.Replacements) {
	const most = 20
	shown := replaced.Values[:min(len(replaced.Values), most)]
	for _, r := range shown {
		printLine("line %d: would replace the %s of %s: %.60q with %.60q", r.Line, r.Field, r.Name, fmt.Sprint(r.Before), fmt.Sprint(r.After))
	}
	if more := replaced.Total - len(shown); more > 0 {
		fmt.Printf("and %d more replaced values; --json lists the first 1,000\n", more)
	}
}

// printColumns says what an import that nobody previewed has decided about the file's columns.
func printColumns(columns []*intake.Column) {
	var added []string
	for _, c := range columns {
		if c.Note != "" && c.Type != "" {
			printLine("column %s: %s", c.Header, c.Note)
		}
		if c.New {
			added = append(added, c.Target)
		}
	}
	if len(added) > 0 {
		printLine("New custom fields (%d): %.500s", len(added), strings.Join(added, ", "))
	}
}

func printRemarks(remarks records.Remarks, most int, lead, plural string) {
	shown := remarks.Rows[:min(len(remarks.Rows), most)]
	for _, remark := range shown {
		printLine("line %d: %s%s", remark.Line, lead, remark.Message)
	}
	if more := remarks.Total - len(shown); more > 0 {
		fmt.Printf("and %d more %s; --json lists the first 1,000\n", more, plural)
	}
}

// printLine drops control characters, so a file's text cannot drive the terminal.
func printLine(format string, args ...any) {
	fmt.Println(printable(fmt.Sprintf(format, args...)))
}
