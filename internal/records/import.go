package records

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"os"
	"strconv"
	"strings"

	"errand/internal/base/memory"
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
	Object   string            `json:"object" jsonschema:"Such as companies."`
	DryRun   bool              `json:"dry_run,omitempty" jsonschema:"Report the mapping and the counts, and change nothing."`
	Strict   bool              `json:"strict,omitempty" jsonschema:"Import nothing if any row is bad."`
	Mapping  map[string]string `json:"mapping,omitempty" jsonschema:"Corrections, as JSON from a column's key to a field, a link key (company.domain), skip, or custom:NAME:TYPE."`
	Fresh    bool              `json:"fresh,omitempty" jsonschema:"Do not reuse the corrections of the last file with these headers."`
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
	ID         int64            `json:"import_id,omitempty" jsonschema:"By which it can be undone. A dry run has none."`
	Object     string           `json:"object"`
	DryRun     bool             `json:"dry_run"`
	Source     string           `json:"source,omitempty" jsonschema:"The CRM that the headers come from."`
	Mapping    []*intake.Column `json:"mapping"`
	Remembered bool             `json:"mapping_remembered,omitempty" jsonschema:"The corrections of the last file with these headers were used again."`
	Rows       int              `json:"rows" jsonschema:"The sum of created, updated, unchanged, merged and skipped."`
	Counts
	Merged  int `json:"merged" jsonschema:"Rows that describe the same record as an earlier row."`
	Skipped int `json:"skipped"`
	// Linked counts, by plural, the records that were made because a row links to them.
	Linked   map[string]int `json:"created_by_links,omitempty"`
	Problems Remarks        `json:"problems" jsonschema:"Why rows were skipped, and the edits to an export that conflict with later changes."`
	Notes    Remarks        `json:"notes" jsonschema:"Merges, renames, links and cells that deserve a look."`
	Replaced Replacements   `json:"replaced" jsonschema:"The stored values that give way to the file's."`
}

// Replacements are the first of the stored values that an import replaces. Only their total is given to a caller who may not view them.
type Replacements struct {
	Values    []Replacement `json:"values"`
	Total     int           `json:"total"`
	Truncated bool          `json:"truncated"`
}

// A Replacement is one stored value and the file's, with long texts cut.
type Replacement struct {
	Line   int    `json:"line"`
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Field  string `json:"field"`
	Before any    `json:"before"`
	After  any    `json:"after"`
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
	r.Total++
	if r.Total > mostRemarks {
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
	info, err := file.Stat()
	if err != nil {
		return ImportReport{}, err
	}
	held, err := memory.Reserve(ctx, sheet.Memory(file, info.Size()))
	if err != nil {
		return ImportReport{}, err
	}
	defer held.Release()

	im := newImporter(c, o, in.ImportOptions, file.Progress)
	if err := s.survey(ctx, im, io.NewSectionReader(file, 0, info.Size())); err != nil {
		return ImportReport{}, err
	}
	im.progress(0, im.plan.Rows)
	err = s.staged(ctx, c.Space, Cause{Actor: c.Name, Reason: "Imported from " + cmp.Or(in.Filename, "a file")}, func(st *stage) (bool, error) {
		return !in.DryRun, im.all(ctx, st)
	})
	if err != nil {
		return ImportReport{}, err
	}
	if large := 10 * batchRows; !in.DryRun && im.report.Created+im.report.Updated >= large {
		s.settle(ctx)
	}
	return im.report, nil
}

// survey plans an import, with the corrections of the last file that had the same headers, if those still apply.
func (s *Service) survey(ctx context.Context, im *importer, file *io.SectionReader) error {
	o, in := im.object, im.options
	schema, err := readSchema(ctx, s.DB, im.caller.Space, o)
	if err != nil {
		return err
	}
	var failed error // the database's, where a callback cannot return it
	options := intake.Options{
		System: strings.TrimSpace(in.Source), Options: sheet.Options{Sheet: in.Sheet, Charset: in.Encoding},
		Convention: value.Convention{Order: in.Dates, Decimal: map[string]value.Mark{"point": value.Point, "comma": value.Comma}[in.Decimal]},
		Mapping: func(headers []string) map[string]string {
			var last map[string]string
			if !im.options.Fresh {
				last, failed = s.lastMapping(ctx, im.caller.Space, headersDigest(o, headers))
			}
			im.mapping, im.report.Remembered = overlay(last, in.Mapping)
			return im.mapping
		},
		IsStored: func(v intake.Version) bool {
			r, err := readRow(ctx, s.DB, im.caller.Space, o, v.ID)
			if err != nil {
				return false
			}
			// A sheet's own row numbers may be the ids that its records were given.
			ownNumber := r.Keys.Source == strconv.FormatInt(v.ID, 10)
			return isVersionOf(v, r, nil) && (!ownNumber || !v.Created.IsZero())
		},
	}
	im.plan, err = intake.Survey(ctx, file, schema, options)
	if im.plan == nil && im.report.Remembered { // such as a correction that names a deleted field
		im.options.Fresh = true
		im.plan, err = intake.Survey(ctx, file, schema, options)
	}
	if failure := cmp.Or(ctx.Err(), failed); failure != nil {
		return failure
	}
	if err != nil {
		return refuseFile(err, im.plan)
	}
	im.report.Source, im.report.Mapping, im.report.Rows = im.plan.System, im.plan.Columns, im.plan.Rows
	im.plan.Unread(func(line int, what string) { im.report.Notes.add(line, "%s", what) })
	return nil
}

// overlay puts the corrections that were given on top of those remembered, and tells whether any of the latter remain.
// A remembered one gives way if its column or its field is named again.
func overlay(remembered, given map[string]string) (mapping map[string]string, remains bool) {
	mapping = map[string]string{}
	columns, targets := map[string]bool{}, map[string]bool{}
	for column, target := range given {
		mapping[column], columns[record.Slug(column)] = target, true
		targets[target] = target != intake.Skip && target != "custom"
	}
	for column, target := range remembered {
		if !columns[record.Slug(column)] && !targets[target] {
			mapping[column], remains = target, true
		}
	}
	return mapping, remains
}

// refuseFile gives the file's columns with the cause, if they are known, so that a person can map them.
func refuseFile(cause error, plan *intake.Plan) error {
	refusal := op.Invalid("Nothing was imported: %v", cause)
	if errors.Is(cause, sheet.ErrNotUTF8) || errors.Is(cause, intake.ErrGarbled) {
		return refusal.With("field", "encoding")
	}
	if plan != nil {
		return refusal.With("mapping", plan.Columns)
	}
	return refusal
}

// RefusedColumns returns the columns that came with the refusal of a file, if any did.
func RefusedColumns(err error) (columns []*intake.Column) {
	if refusal, ok := errors.AsType[*op.Error](err); ok && json.Unmarshal(refusal.Details["mapping"], &columns) == nil {
		return columns
	}
	return nil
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
