package records

import (
	"context"
	"slices"

	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A lookup finds the stored records that a batch of rows may describe, with a
// few queries however long the batch is.
type lookup struct {
	postgres bool
	// args start each query, and read runs it.
	args store.Args
	read func(where string, args store.Args) ([]*row, error)
	// allNamesakes also finds the records that have a row's name but cannot be its match.
	allNamesakes bool
	codes        []string
}

// pool gathers the records that rows may match, for editing.
func (e *editor) pool(ctx context.Context, o *record.Object, probes []record.Probe, codes ...string) (*record.Pool, error) {
	read := func(where string, args store.Args) ([]*row, error) { return e.read(ctx, o, where, args) }
	return lookup{postgres: e.tx.Postgres, args: e.args(o), read: read, codes: codes}.pool(o, probes)
}

// A shape says which keys a row has besides its name.
type shape struct {
	system                    string
	source, identity, company bool
}

// keyLists are the keys of the rows of one shape.
type keyLists struct {
	stems, identities []string
	companies         []int64
}

func (l lookup) pool(o *record.Object, probes []record.Probe) (*record.Pool, error) {
	var sources, identities, shared []string
	byShape := map[shape]keyLists{}
	for _, p := range probes {
		k, company := p.Keys, p.Values.Link(record.CompanyID)
		if sources = append(sources, k.Source); p.SharedIdentity {
			shared = append(shared, k.Identity)
		} else {
			identities = append(identities, k.Identity)
		}
		var has shape
		if !l.allNamesakes {
			renumbered := k.Casual() && !p.SharedName // it may have had another id
			has = shape{k.System, k.Source != "" && !renumbered, k.Identity != "", company != 0}
		}
		lists := byShape[has]
		byShape[has] = keyLists{append(lists.stems, k.Stem), append(lists.identities, k.Identity), append(lists.companies, company)}
	}

	pool := record.NewPool(o, l.codes...)
	var err error
	gather := func(column string, keys []string, rest string, args store.Args) {
		if keys = distinct(keys); len(keys) == 0 || err != nil {
			return
		}
		where := column + oneOf(l.postgres, &args, keys) + rest
		var rows []*row
		rows, err = l.read(where, args)
		for _, r := range rows {
			pool.Add(&r.Record)
		}
	}
	gather("source", sources, ``, slices.Clone(l.args))
	gather("identity", identities, ``, slices.Clone(l.args))
	gather("identity", shared, ` LIMIT 2000`, slices.Clone(l.args)) // these rows match by name too; a sample tells of the others
	for has, lists := range byShape {
		narrow, args := l.possibleNamesakes(o, has, lists)
		gather("stem", lists.stems, narrow, args)
	}
	return pool, err
}

// possibleNamesakes leaves out the records that rows of a shape would reject for
// having another id, domain or company. Without it, each batch of a file with
// many deals named "Renewal" would read all the earlier ones.
func (l lookup) possibleNamesakes(o *record.Object, has shape, lists keyLists) (where string, args store.Args) {
	args = slices.Clone(l.args)
	if has.source {
		where = ` AND (source IS NULL OR coalesce(system, '') <> ` + args.Add(has.system) + `)`
	}
	switch {
	case has.identity:
		where += ` AND (identity IS NULL OR comparable ->> '` + o.Aliases + `' IS NOT NULL OR identity || ''` + oneOf(l.postgres, &args, lists.identities) + `)`
	case has.company:
		where += ` AND (company_id IS NULL OR +company_id` + oneOf(l.postgres, &args, lists.companies) + `)`
	}
	return where, args
}

// distinct sorts keys, which also makes their lookups touch each index page once, and drops the empty one.
func distinct(keys []string) []string {
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return key == "" })
}
