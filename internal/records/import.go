package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"os"
	"strings"

	"errand/internal/base/sheet"
	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

// MaxUpload is the largest file that can be imported over HTTP.
const MaxUpload = 2 << 30

// A batch ends at this many rows or bytes of text, which keeps its transaction short.
const (
	batchRows  = 1000
	batchBytes = 1 << 20
)

// ImportOptions say how to import a file.
type ImportOptions struct {
	Object   string            `json:"object" jsonschema:"companies, contacts or opportunities."`
	DryRun   bool              `json:"dry_run,omitempty" jsonschema:"Report the mapping and the counts, and change nothing."`
	Strict   bool              `json:"strict,omitempty" jsonschema:"Import nothing if any row is bad."`
	Mapping  map[string]string `json:"mapping,omitempty" jsonschema:"Corrections, as JSON from header to field, link key (company.domain), skip, or custom:NAME:TYPE."`
	Dates    value.Order       `json:"dates,omitempty" enum:"dmy,mdy" jsonschema:"How to read 01/02/2026 where the file does not show it."`
	Decimal  string            `json:"decimal,omitempty" enum:"point,comma" jsonschema:"How to read 1,234 where the file does not show it."`
	Sheet    string            `json:"sheet,omitempty" jsonschema:"The sheet of a workbook."`
	Encoding string            `json:"encoding,omitempty" jsonschema:"Of a CSV file that is not UTF-8, such as windows-1252."`
	Source   string            `json:"source,omitempty" max:"100" jsonschema:"A name for the system whose ids the file holds."`
	Filename string            `json:"filename,omitempty" max:"255" jsonschema:"Shown in the records' history."`
}

// ImportInput is a file, in the request's body, and its options.
type ImportInput struct {
	ImportOptions
	File op.Upload `json:"-"`
}

// LocalFile is the body of an import from this machine, which need not be copied first.
type LocalFile struct {
	*os.File
	// Progress is told how many of the file's rows are done: 0 once they have been counted.
	Progress func(done, rows int)
}

// ImportReport says what an import did or, after a dry run, would do.
type ImportReport struct {
	Object  string           `json:"object"`
	DryRun  bool             `json:"dry_run"`
	Source  string           `json:"source,omitempty" jsonschema:"The CRM that the headers come from."`
	Mapping []*intake.Column `json:"mapping"`
	Rows    int              `json:"rows" jsonschema:"The sum of created, updated, unchanged, merged and skipped."`
	Counts
	Merged  int `json:"merged" jsonschema:"Rows that describe the same record as an earlier row."`
	Skipped int `json:"skipped"`
	// Linked counts, by plural, the records that were made because a row links to them.
	Linked   map[string]int `json:"created_by_links,omitempty"`
	Problems Remarks        `json:"problems" jsonschema:"Why rows were skipped."`
	Notes    Remarks        `json:"notes" jsonschema:"Merges, renames, links and cells that deserve a look."`
}

// Remarks are the first of what there is to say about single rows.
type Remarks struct {
	Rows      []Remark `json:"rows"`
	Total     int      `json:"total"`
	Truncated bool     `json:"truncated"`
}

// A Remark is about the row that starts on a line of the file.
type Remark struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

const mostRemarks = 1000

func (r *Remarks) add(line int, format string, args ...any) {
	if r.Total++; r.Total > mostRemarks {
		r.Truncated = true
		return
	}
	r.Rows = append(r.Rows, Remark{line, fmt.Sprintf(format, args...)})
}

func (s *Service) importFile(ctx context.Context, c *op.Caller, in ImportInput) (ImportReport, error) {
	o, err := record.Find(in.Object)
	if err != nil {
		return ImportReport{}, err
	}
	file, done, err := seekable(in.File)
	if err != nil {
		return ImportReport{}, err
	}
	defer done()
	schema, err := readSchema(ctx, s.DB, c.Space, o)
	if err != nil {
		return ImportReport{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return ImportReport{}, err
	}
	plan, err := intake.Survey(ctx, io.NewSectionReader(file, 0, info.Size()), schema, intake.Options{
		Mapping: in.Mapping, System: strings.TrimSpace(in.Source), Options: sheet.Options{Sheet: in.Sheet, Charset: in.Encoding},
		Convention: value.Convention{Order: in.Dates, Decimal: map[string]value.Mark{"point": value.Point, "comma": value.Comma}[in.Decimal]},
	})
	if err != nil {
		refusal := op.Invalid("Nothing was imported: %v", err)
		if errors.Is(err, sheet.ErrNotUTF8) {
			refusal = refusal.With("field", "encoding")
		}
		return ImportReport{}, cmp.Or(ctx.Err(), error(refusal))
	}
	run := &importer{object: o, plan: plan, options: in.ImportOptions, progress: file.Progress, caller: c}
	run.firstLine, run.numberings = map[int64]int{}, map[*record.Object]*record.Numbering{}
	run.report = ImportReport{
		Object: o.Plural, DryRun: in.DryRun, Source: plan.System, Mapping: plan.Columns, Rows: plan.Rows,
		Problems: Remarks{Rows: []Remark{}}, Notes: Remarks{Rows: []Remark{}},
	}
	plan.Unread(func(line int, what string) { run.report.Notes.add(line, "%s", what) })
	run.progress(0, plan.Rows)
	err = s.staged(ctx, c.Space, Cause{Actor: c.Name, Reason: "Imported from " + cmp.Or(in.Filename, "a file")}, func(st *stage) (bool, error) {
		return !in.DryRun, run.all(ctx, st)
	})
	if err != nil {
		return ImportReport{}, err
	}
	if large := 10 * batchRows; !in.DryRun && run.report.Created+run.report.Updated >= large {
		s.settle(ctx)
	}
	return run.report, nil
}

// seekable gives an upload as a file that can be read twice.
func seekable(upload op.Upload) (file LocalFile, done func(), err error) {
	file = LocalFile{Progress: func(int, int) {}}
	if local, ok := upload.Body.(LocalFile); ok {
		if info, err := local.Stat(); err == nil && info.Mode().IsRegular() {
			return local, func() {}, nil
		}
		file.Progress = local.Progress
	}
	body, err := uploaded(upload)
	if err != nil {
		return LocalFile{}, nil, err
	}
	if file.File, err = os.CreateTemp("", "errand-import-"); err != nil {
		return LocalFile{}, nil, err
	}
	_ = os.Remove(file.Name()) // where the system allows it, a crash then leaves no copy behind
	done = func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	if _, err := io.Copy(file.File, body); err != nil {
		done()
		return LocalFile{}, nil, err
	}
	return file, done, nil
}

// uploaded returns the body itself or, if that is a form, its first file.
func uploaded(upload op.Upload) (io.Reader, error) {
	_, params, _ := mime.ParseMediaType(upload.Header.Get("Content-Type"))
	if params["boundary"] == "" {
		return upload.Body, nil
	}
	form := multipart.NewReader(upload.Body, params["boundary"])
	part, err := form.NextPart()
	if err != nil || part.FileName() == "" {
		return nil, op.Invalid("A form must hold the file alone; options go in the URL's query")
	}
	return part, nil
}
