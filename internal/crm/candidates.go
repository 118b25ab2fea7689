package crm

import (
	"context"
	"slices"

	"errand/internal/crm/record"
	"errand/internal/store"
)

// A lookup finds the stored records that a batch of rows may describe, with a
// few queries however long the batch is.
type lookup struct {
	postgres bool
	// args start each query, and read runs it.
	args store.Args
	read func(where string, args store.Args) ([]*row, error)
}

// pool gathers the records that rows may match, for editing.
func (e *editor) pool(ctx context.Context, o *record.Object, probes []record.Probe) (*record.Pool, error) {
	l := lookup{e.tx.Postgres, e.args(o), func(where string, args store.Args) ([]*row, error) { return e.read(ctx, o, where, args) }}
	return l.pool(o, probes, l.possibleNamesakes(probes))
}

// pool gathers the records that share a key with a row. Narrow adds conditions on those that share only a name.
func (l lookup) pool(o *record.Object, probes []record.Probe, narrow func(*store.Args) string) (*record.Pool, error) {
	var sources, identities, shared, stems []string
	for _, p := range probes {
		sources, stems = append(sources, p.Keys.Source), append(stems, p.Keys.Stem)
		if p.SharedIdentity {
			shared = append(shared, p.Keys.Identity)
		} else {
			identities = append(identities, p.Keys.Identity)
		}
	}
	pool := record.NewPool(o)
	for _, by := range []struct {
		column string
		keys   []string
		rest   func(*store.Args) string
	}{
		{"source", sources, nil},
		{"identity", identities, nil},
		// These rows match by name too, so a sample is enough to tell of the others.
		{"identity", shared, func(*store.Args) string { return ` LIMIT 2000` }},
		{"stem", stems, narrow},
	} {
		keys := distinct(by.keys)
		if len(keys) == 0 {
			continue
		}
		args := slices.Clone(l.args)
		where := by.column + oneOf(l.postgres, &args, keys)
		if by.rest != nil {
			where += by.rest(&args)
		}
		rows, err := l.read(where, args)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			pool.Add(&r.Record)
		}
	}
	return pool, nil
}

// possibleNamesakes leaves out the records that every row would reject for
// having another id, domain or company. Without it, each batch of a file with
// many deals named "Renewal" would read all the earlier ones.
func (l lookup) possibleNamesakes(probes []record.Probe) func(*store.Args) string {
	var systems, identities []string
	var companies []int64
	for _, p := range probes {
		if p.Keys.Source != "" {
			systems = append(systems, p.Keys.System)
		}
		if p.Keys.Identity != "" {
			identities = append(identities, p.Keys.Identity)
		}
		if id := p.Values.Link(record.CompanyID); id != 0 {
			companies = append(companies, id)
		}
	}
	return func(args *store.Args) (where string) {
		if len(systems) == len(probes) && slices.Min(systems) == slices.Max(systems) {
			where += ` AND (source IS NULL OR coalesce(system, '') <> ` + args.Add(systems[0]) + `)`
		}
		if len(identities) == len(probes) {
			where += ` AND (identity IS NULL OR identity || ''` + oneOf(l.postgres, args, identities) + `)`
		}
		if len(companies) == len(probes) {
			where += ` AND (company_id IS NULL OR identity IS NOT NULL OR +company_id` + oneOf(l.postgres, args, companies) + `)`
		}
		return where
	}
}

// distinct sorts keys, which also makes their lookups touch each index page once, and drops the empty one.
func distinct(keys []string) []string {
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return key == "" })
}
