package records

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// SchemaInput asks for the fields of one object, or of all that the caller may view.
type SchemaInput struct {
	Object string `json:"object,omitempty" jsonschema:"Such as company. Default: all."`
	Cursor string `json:"cursor,omitempty"`
	Full   bool   `json:"full,omitempty" rest:"only" jsonschema:"Return every field in one reply."`
}

// FieldsSchema tells a caller what it may filter on, sort by and set.
type FieldsSchema struct {
	Fields    []FieldInfo              `json:"fields"`
	Operators map[filter.Kind][]string `json:"operators" jsonschema:"The filter operators of each type."`
	Extent
}

// FieldInfo describes a field.
type FieldInfo struct {
	Object   string      `json:"object"`
	Name     string      `json:"name"`
	Type     filter.Kind `json:"type"`
	Custom   bool        `json:"custom,omitempty"`
	ReadOnly bool        `json:"read_only,omitempty"`
	LinksTo  string      `json:"links_to,omitempty"`
	Values   []string    `json:"values,omitempty" jsonschema:"The only values allowed."`
	Examples []string    `json:"examples,omitempty" jsonschema:"Frequent values among the newest records."`
}

// sampled is how many records the examples are drawn from.
const sampled = 500

func (s *Service) fieldsSchema(ctx context.Context, c *op.Caller, in SchemaInput) (FieldsSchema, error) {
	objects, err := readable(c, in.Object)
	if err != nil {
		return FieldsSchema{}, err
	}
	from, err := Paging{Cursor: in.Cursor}.position()
	if err != nil {
		return FieldsSchema{}, err
	}
	out := FieldsSchema{Operators: map[filter.Kind][]string{}}
	for _, kind := range []filter.Kind{filter.Text, filter.Number, filter.Bool, filter.Date} {
		out.Operators[kind] = filter.Operators(kind)
	}
	err = s.snapshot(ctx, func(tx *store.Tx) error {
		for _, o := range objects {
			schema, err := readSchema(ctx, tx, c.Space, o)
			if err != nil {
				return err
			}
			sample, err := readRows(ctx, tx, o, `space = $1 AND object = $2 AND `+current+` ORDER BY slot DESC LIMIT $3`, c.Space, o.Code, sampled)
			if err != nil {
				return err
			}
			for _, f := range schema.Fields {
				out.Fields = append(out.Fields, describe(o, f, sample))
			}
		}
		return nil
	})
	out.Total = int64(len(out.Fields))
	out.Fields = out.Fields[min(from, out.Total):]
	if n := fit.Count(out.Fields, pageBytes); n < len(out.Fields) && !in.Full {
		out.Fields, out.Truncated, out.NextCursor = out.Fields[:n], true, strconv.FormatInt(from+int64(n), 10)
	}
	return out, err
}

// describe gives examples for a text field whose values are categories: short, and shared by records.
func describe(o *record.Object, f record.Field, sample []*row) FieldInfo {
	info := FieldInfo{Object: o.Name, Name: f.Name, Type: f.Kind, Custom: f.Custom, ReadOnly: f.ReadOnly, Values: f.Choices}
	if f.Link != nil {
		info.LinksTo = f.Link.Name
	}
	if f.Kind != filter.Text || f.Choices != nil {
		return info
	}
	filled := 0
	for _, r := range sample {
		if r.Values[f.Key] != nil {
			filled++
		}
	}
	const mostExamples, longestExample = 12, 60
	if values := commonValues(sample, f.Key); f.Stage || f.Name == "industry" || f.Name == "country" || 2*len(values) <= filled {
		values = slices.DeleteFunc(values, func(text string) bool { return len(text) > longestExample })
		info.Examples = values[:min(len(values), mostExamples)]
	}
	return info
}

// commonValues lists the texts in a field, the most frequent first.
func commonValues(rows []*row, key string) []string {
	counts := map[string]int{}
	for _, r := range rows {
		if text := r.Values.Text(key); text != "" {
			counts[text]++
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

// readable lists the objects that the caller may view: the one named, or all.
func readable(c *op.Caller, name string) ([]*record.Object, error) {
	if name != "" {
		o, err := record.Find(name)
		if err != nil {
			return nil, err
		}
		return []*record.Object{o}, needView(c, o, nil)
	}
	return slices.DeleteFunc(slices.Clone(record.Objects), func(o *record.Object) bool { return needView(c, o, nil) != nil }), nil
}
