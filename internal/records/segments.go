package records

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// Limits on segments, which keep a definition and a page of records within one reply.
const (
	maxSegments     = 1000
	maxSegmentBytes = 5000
)

// SegmentDefinition is a search saved under a name.
type SegmentDefinition struct {
	Name        string `json:"name" min:"1" max:"200"`
	Description string `json:"description,omitempty" max:"1000"`
	Object      string `json:"object,omitempty" jsonschema:"Default: company."`
	Criteria
}

// A Segment is a stored definition.
type Segment struct {
	ID int64 `json:"id"`
	SegmentDefinition
}

func (g Segment) AuditSubject() string { return strconv.FormatInt(g.ID, 10) }

func (g *Segment) columns() []any { return []any{&g.ID, store.JSON(&g.SegmentDefinition)} }

// Segments is a page of segments.
type Segments struct {
	Segments []Segment `json:"segments"`
	Extent
}

func readSegments(ctx context.Context, q store.Querier, space op.Space) ([]Segment, error) {
	return store.All(ctx, q, (*Segment).columns, `SELECT id, definition FROM segments WHERE space = $1 ORDER BY id`, space)
}

func (s *Service) listSegments(ctx context.Context, c *op.Caller, in Paging) (Segments, error) {
	after, err := in.position()
	if err != nil {
		return Segments{}, err
	}
	all, err := readSegments(ctx, s.DB, c.Space)
	out := Segments{Extent: Extent{Total: int64(len(all))}}
	rest := slices.DeleteFunc(all, func(g Segment) bool { return g.ID <= after })
	out.Segments = rest[:min(cmp.Or(in.Limit, defaultLimit), fit.Count(rest, pageBytes))]
	out.Truncated = len(out.Segments) < len(rest)
	if out.Truncated {
		out.NextCursor = strconv.FormatInt(rest[len(out.Segments)-1].ID, 10)
	}
	return out, err
}

// SegmentKey names a segment.
type SegmentKey struct {
	ID int64 `json:"segment_id"`
}

// SegmentInput asks for a segment and a page of its records.
type SegmentInput struct {
	SegmentKey
	Paging
	Full bool `json:"full,omitempty" rest:"only" jsonschema:"Return every field of each record, uncut."`
}

// SegmentPage is a segment with the records that are in it now.
type SegmentPage struct {
	Segment
	Page
}

func (p SegmentPage) MarshalJSON() ([]byte, error) { return joinObjects(p.Segment, p.Page) }

func (SegmentPage) JSONSchema() *jsonschema.Schema {
	schema := op.SchemaOf[Segment]()
	maps.Copy(schema.Properties, Page{}.JSONSchema().Properties)
	return schema
}

func readSegment(ctx context.Context, q store.Querier, space op.Space, id int64) (Segment, error) {
	g, err := store.One(ctx, q, (*Segment).columns, `SELECT id, definition FROM segments WHERE space = $1 AND id = $2`, space, id)
	if errors.Is(err, store.ErrNoRows) {
		return Segment{}, op.NotFound("No segment has the id %d", id)
	}
	return g, err
}

func (s *Service) getSegment(ctx context.Context, c *op.Caller, in SegmentInput) (SegmentPage, error) {
	g, err := readSegment(ctx, s.DB, c.Space, in.ID)
	if err != nil {
		return SegmentPage{}, err
	}
	objects, err := readable(c, g.Object)
	if err != nil {
		return SegmentPage{}, err
	}
	page, err := s.search(ctx, c, objects[0], SearchInput{Criteria: g.Criteria, Paging: in.Paging, Full: in.Full, saved: true})
	return SegmentPage{g, page}, err
}

func (s *Service) createSegment(ctx context.Context, c *op.Caller, in SegmentDefinition) (Segment, error) {
	g := Segment{SegmentDefinition: in}
	err := s.write(ctx, c, func(e *editor) error { return e.saveSegment(ctx, &g) })
	return g, err
}

// SegmentPatch changes the parts of a segment that it names.
type SegmentPatch struct {
	SegmentKey
	Name        *string        `json:"name" min:"1" max:"200"`
	Description *string        `json:"description" max:"1000"`
	Query       *string        `json:"query" max:"500"`
	Filter      *filter.Filter `json:"filter"`
	Sort        *string        `json:"sort"`
}

func (s *Service) updateSegment(ctx context.Context, c *op.Caller, in SegmentPatch) (g Segment, err error) {
	err = s.write(ctx, c, func(e *editor) error {
		if g, err = readSegment(ctx, e.tx, c.Space, in.ID); err != nil {
			return err
		}
		g.Name, g.Description = *cmp.Or(in.Name, &g.Name), *cmp.Or(in.Description, &g.Description)
		g.Criteria = Criteria{*cmp.Or(in.Query, &g.Query), *cmp.Or(in.Filter, &g.Filter), *cmp.Or(in.Sort, &g.Sort)}
		return e.saveSegment(ctx, &g)
	})
	return g, err
}

// saveSegment checks a segment and stores it, as a new one if it has no id.
func (e *editor) saveSegment(ctx context.Context, g *Segment) error {
	o, err := record.Find(cmp.Or(g.Object, record.Company.Name))
	if err != nil {
		return err
	}
	g.Object = o.Name
	schema, err := e.schema(ctx, o)
	if err != nil {
		return err
	}
	if _, err := check(schema, g.Criteria); err != nil {
		return err
	}
	definition, err := op.Marshal(g.SegmentDefinition)
	if err != nil {
		return err
	}
	if len(definition) > maxSegmentBytes {
		return op.TooLarge("A segment's definition has at most %d bytes, not %d", maxSegmentBytes, len(definition))
	}
	if g.ID != 0 {
		_, err = e.tx.Exec(ctx, `UPDATE segments SET slug = $1, definition = $2 WHERE id = $3`, record.Slug(g.Name), string(definition), g.ID)
	} else {
		g.ID, err = store.Value[int64](ctx, e.tx, `
			INSERT INTO segments (space, slug, definition) SELECT CAST($1 AS BIGINT), $2, $3
			WHERE (SELECT count(*) FROM segments WHERE space = $1) < $4 RETURNING id`, e.space, record.Slug(g.Name), string(definition), maxSegments)
	}
	switch {
	case store.Duplicate(err):
		return op.Conflict("A segment is already named %q", g.Name)
	case errors.Is(err, store.ErrNoRows):
		return op.Conflict("There are %d segments, which is the limit", maxSegments)
	}
	return err
}

func (s *Service) deleteSegment(ctx context.Context, c *op.Caller, in SegmentKey) (Deleted, error) {
	n, err := s.DB.Exec(ctx, `DELETE FROM segments WHERE space = $1 AND id = $2`, c.Space, in.ID)
	if err == nil && n == 0 {
		err = op.NotFound("No segment has the id %d", in.ID)
	}
	return Deleted{ID: in.ID, Deleted: true}, err
}
