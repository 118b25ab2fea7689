package records

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"errand/internal/base/sheet"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// ExportInput asks for all records of an object, or for those that match.
type ExportInput struct {
	Object string `json:"object" jsonschema:"companies, contacts or opportunities."`
	Format string `json:"format,omitempty" enum:"csv,xlsx,json,jsonl" jsonschema:"Default: csv."`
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
	if err := c.Need(o.View); err != nil {
		return nil, err
	}
	if in.Segment != 0 {
		if in.Criteria, err = s.segmentCriteria(ctx, c, o, in); err != nil {
			return nil, err
		}
	}
	x := exporter{service: s, caller: c}
	err = s.snapshot(ctx, func(tx *store.Tx) (err error) {
		if x.schema, err = readSchema(ctx, tx, c.Space, o); err != nil {
			return err
		}
		wanted, err := resolve(ctx, tx, c.Space, x.schema, in.Criteria, in.Segment != 0)
		if err != nil {
			return err
		}
		for _, reading := range o.Readings(in.Query) {
			selection := wanted.compile(tx.Postgres, c.Space, reading)
			selection.orderBy(wanted.sort, reading)
			if x.ids, err = store.All(ctx, tx, store.Itself[int64], selection.ids(), selection.args...); err != nil || len(x.ids) > 0 {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	format := cmp.Or(in.Format, "csv")
	const sheetRows = 1<<20 - 1
	if format == "xlsx" && len(x.ids) > sheetRows {
		return nil, op.TooLarge("A sheet holds %d records, not %d; export CSV", sheetRows, len(x.ids))
	}
	contentType := map[string]string{"json": "application/json", "jsonl": "application/x-ndjson"}[format]
	return &op.Download{
		ContentType: cmp.Or(contentType, sheet.Format(format).ContentType()), Filename: o.Plural + "." + format,
		Write: func(w io.Writer) error { return x.write(ctx, w, format) },
	}, nil
}

func (s *Service) segmentCriteria(ctx context.Context, c *op.Caller, o *record.Object, in ExportInput) (Criteria, error) {
	if err := c.Need(op.SegmentsView); err != nil {
		return Criteria{}, err
	}
	g, err := readSegment(ctx, s.DB, c.Space, in.Segment)
	switch {
	case err != nil:
		return Criteria{}, err
	case g.Object != o.Name:
		return Criteria{}, op.Invalid("The segment %d is not one of %s", g.ID, o.Plural)
	case in.Query != "" || len(in.Filter) > 0:
		return Criteria{}, op.Invalid("Give either segment_id, or a query and a filter")
	}
	g.Sort = cmp.Or(in.Sort, g.Sort)
	return g.Criteria, nil
}

type exporter struct {
	service *Service
	caller  *op.Caller
	schema  record.Schema
	ids     []int64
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
	if format == "csv" || format == "xlsx" {
		if out, err = sheet.NewWriter(w, sheet.Format(format), header); err != nil {
			return err
		}
	}
	cells := make([]any, len(columns))
	for ids := range slices.Chunk(x.ids, batchRows) {
		var rows, linked map[int64]*row
		err := x.service.snapshot(ctx, func(tx *store.Tx) (err error) {
			if rows, err = readByID(ctx, tx, x.caller.Space, x.schema.Object, ids); err != nil {
				return err
			}
			linked, err = readLinked(ctx, tx, x.caller, slices.Collect(maps.Values(rows)))
			return err
		})
		if err != nil {
			return err
		}
		for _, id := range ids {
			r := rows[id]
			if r == nil {
				continue // deleted meanwhile
			}
			for i, column := range columns {
				if cells[i] = r.value(column.field); column.key != "" {
					cells[i] = linked[r.Values.Link(column.field.Key)].get(column.key)
				}
			}
			if err := out.Write(cells); err != nil {
				return err
			}
		}
	}
	return out.Close()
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
