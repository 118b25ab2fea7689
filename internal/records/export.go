package records

import (
	"cmp"
	"context"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/internal/base/filter"
	"errand/internal/base/sheet"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// ExportInput asks for all records of an object, or for those that match.
type ExportInput struct {
	Object string `json:"object" jsonschema:"Such as companies."`
	Format string `json:"format,omitempty" enum:"csv,xlsx,json,jsonl" jsonschema:"Default: csv."`
	Excel  bool   `json:"excel,omitempty" jsonschema:"Write CSV as Excel needs it: marked as UTF-8, and with codes such as 01234 kept as text."`
	Criteria
	Segment int64 `json:"segment_id,omitempty" jsonschema:"Export this segment, instead of a query and a filter."`
}

// export settles which records to write, then reads them a batch at a time, so
// that a slow download holds no transaction open.
func (s *Service) export(ctx context.Context, c *op.Caller, in ExportInput) (*op.Download, error) {
	o, err := record.Find(in.Object)
	if err != nil {
		return nil, err
	}
	if err := needView(c, o, nil); err != nil {
		return nil, err
	}
	name := o.Plural
	if in.Segment != 0 {
		g, err := s.exportedSegment(ctx, c, o, in)
		if err != nil {
			return nil, err
		}
		in.Criteria, name = g.Criteria, strings.Join(append([]string{name}, record.Words(g.Name)...), "-")
	}
	x := exporter{service: s, caller: c}
	err = s.snapshot(ctx, func(tx *store.Tx) (err error) {
		if x.schema, err = readSchema(ctx, tx, c.Space, o); err != nil {
			return err
		}
		wanted, err := resolve(ctx, tx, c, x.schema, in.Criteria, in.Segment != 0)
		if err != nil {
			return err
		}
		if in.Query == "" {
			if err := wanted.measure(ctx, tx, c.Space); err != nil {
				return err
			}
		}
		for _, reading := range o.Readings(in.Query) {
			selection := wanted.compile(tx, c.Space, reading)
			selection.orderBy(wanted.sort, reading)
			x.records, err = store.All(ctx, tx, func(r *sized) []any { return []any{&r.id, &r.bytes} }, selection.ids(), selection.args...)
			if err != nil || len(x.records) > 0 {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	format := cmp.Or(in.Format, "csv")
	const sheetRows = sheet.MaxXLSXRows - 1
	if format == "xlsx" && len(x.records) > sheetRows {
		return nil, op.TooLarge("A sheet holds %d records, not %d; export CSV", sheetRows, len(x.records))
	}
	contentType := map[string]string{"json": "application/json", "jsonl": "application/x-ndjson"}[format]
	filename := name + "." + format
	if format == "csv" && in.Excel {
		format = string(sheet.ExcelCSV)
	}
	return &op.Download{
		ContentType: cmp.Or(contentType, sheet.Format(format).ContentType()), Filename: filename,
		Write: func(w io.Writer) error { return x.write(ctx, w, format) },
	}, nil
}

func (s *Service) exportedSegment(ctx context.Context, c *op.Caller, o *record.Object, in ExportInput) (Segment, error) {
	if err := c.Need(op.SegmentsView); err != nil {
		return Segment{}, err
	}
	g, err := readSegment(ctx, s.DB, c.Space, in.Segment)
	switch {
	case err != nil:
		return Segment{}, err
	case g.Object != o.Name:
		return Segment{}, op.Invalid("The segment %d is not one of %s", g.ID, o.Plural)
	case in.Query != "" || len(in.Filter) > 0:
		return Segment{}, op.Invalid("Give either segment_id, or a query and a filter")
	}
	g.Sort = cmp.Or(in.Sort, g.Sort)
	return g, nil
}

type exporter struct {
	service *Service
	caller  *op.Caller
	schema  record.Schema
	records []sized
}

type sized struct{ id, bytes int64 }

// batches yields the records' ids, a bounded number and size at a time.
func (x exporter) batches() iter.Seq[[]int64] {
	return func(yield func([]int64) bool) {
		var ids []int64
		var size int64
		for i, r := range x.records {
			ids, size = append(ids, r.id), size+r.bytes
			if len(ids) == batchRows || size >= batchBytes || i == len(x.records)-1 {
				if !yield(ids) {
					return
				}
				ids, size = nil, 0
			}
		}
	}
}

// cell gives a record's value in a column. A custom field's text is marked as such, so that an import elsewhere makes the same field.
func (c *exportColumn) cell(r *row, linked map[int64]*row) any {
	if c.key != "" {
		return linked[r.Values.Link(c.field.Key)].get(c.key)
	}
	if text := r.Values.Text(c.field.Key); text != "" && c.field.Custom && c.field.Kind == filter.Text {
		return sheet.Text(text)
	}
	value := r.value(c.field)
	if at, isTime := value.(store.Time); isTime { // which the writers would spell through JSON
		return at.Format(time.RFC3339Nano)
	}
	return value
}

// An exportColumn is a field or, with key, that of the record which the field links to.
type exportColumn struct {
	field record.Field
	key   string
}

// columns follow each link with its target's keys, by which an import finds it again.
func (x exporter) columns() (columns []exportColumn, header []string) {
	for _, f := range x.schema.Fields {
		columns, header = append(columns, exportColumn{field: f}), append(header, f.Name)
		if f.Link != nil && x.caller.Scopes.Has(f.Link.View) {
			for _, key := range f.Link.LinkKeys() {
				columns, header = append(columns, exportColumn{f, key}), append(header, f.Link.Name+"_"+key)
			}
		}
	}
	return columns, header
}

func (x exporter) write(ctx context.Context, w io.Writer, format string) (err error) {
	columns, header := x.columns()
	var out sheet.Writer = &jsonWriter{w: w, header: header, lines: format == "jsonl"}
	if format != "json" && format != "jsonl" {
		if out, err = sheet.NewWriter(w, sheet.Format(format), header); err != nil {
			return err
		}
	}
	cells := make([]any, len(columns))
	for batch, err := range x.read(ctx) {
		if err != nil {
			return err
		}
		for _, id := range batch.ids {
			r := batch.rows[id]
			if r == nil || needView(x.caller, r.object, r.Values) != nil {
				continue // deleted or linked anew meanwhile
			}
			for i := range columns {
				cells[i] = columns[i].cell(r, batch.linked)
			}
			if err := out.Write(cells); err != nil {
				return err
			}
		}
	}
	return out.Close()
}

type exportBatch struct {
	ids          []int64
	rows, linked map[int64]*row
}

// read yields the batches in order. While one is written, the next two are read.
func (x exporter) read(ctx context.Context) iter.Seq2[exportBatch, error] {
	const readAhead = 2
	return func(yield func(exportBatch, error) bool) {
		var readers sync.WaitGroup
		defer readers.Wait()
		var started []func() (exportBatch, error)
		for ids := range x.batches() {
			await := sync.OnceValues(func() (exportBatch, error) { return x.readBatch(ctx, ids) })
			readers.Go(func() {
				defer func() { _ = recover() }() // which would end the server here; await repeats it in the request
				_, _ = await()
			})
			if started = append(started, await); len(started) > readAhead {
				if !yield(started[0]()) {
					return
				}
				started = slices.Delete(started, 0, 1)
			}
		}
		for _, await := range started {
			if !yield(await()) {
				return
			}
		}
	}
}

func (x exporter) readBatch(ctx context.Context, ids []int64) (batch exportBatch, err error) {
	batch.ids = ids
	err = x.service.snapshot(ctx, func(tx *store.Tx) (err error) {
		if batch.rows, err = readByID(ctx, tx, x.caller.Space, x.schema.Object, ids); err != nil {
			return err
		}
		batch.linked, err = readLinked(ctx, tx, x.caller, slices.Collect(maps.Values(batch.rows)))
		return err
	})
	return batch, err
}

// jsonWriter writes rows as a list of objects, or one on each line.
type jsonWriter struct {
	w       io.Writer
	header  []string
	lines   bool
	started bool
}

func (j *jsonWriter) Write(cells []any) error {
	values := make(Values, len(cells))
	for i, cell := range cells {
		values[i] = Value{j.header[i], cell}
	}
	object, err := values.MarshalJSON()
	switch {
	case err != nil:
		return err
	case j.lines:
		object = append(object, '\n')
	case j.started:
		object = append([]byte(",\n"), object...)
	default:
		object = append([]byte("[\n"), object...)
	}
	j.started = true
	_, err = j.w.Write(object)
	return err
}

func (j *jsonWriter) Close() (err error) {
	switch {
	case j.lines:
	case j.started:
		_, err = io.WriteString(j.w, "\n]\n")
	default:
		_, err = io.WriteString(j.w, "[]\n")
	}
	return err
}
