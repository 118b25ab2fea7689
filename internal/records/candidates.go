package records

import (
	"context"
	"slices"

	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A lookup finds the stored records that a batch of rows may describe, with a
// few queries however long the batch is.
type lookup struct {
	*editor
	// allNamesakes also finds the records that have a row's name but cannot be its match.
	allNamesakes bool
	// codes are the keys of the custom fields that tell namesakes apart.
	codes []string
	// only, if set, is a further condition on the records, starting with AND.
	only string
}

// pool gathers the records that rows may match.
func (e *editor) pool(ctx context.Context, o *record.Object, probes []record.Probe) (*record.Pool, error) {
	return lookup{editor: e}.pool(ctx, o, probes)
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

func (l lookup) pool(ctx context.Context, o *record.Object, probes []record.Probe) (*record.Pool, error) {
	var sources, identities, shared []string
	byShape := map[shape]keyLists{}
	for _, p := range probes {
		k, company := p.Keys, p.Values.Link(record.CompanyID)
		sources = append(sources, k.Source)
		if p.SharedIdentity {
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
		keys = distinct(keys)
		if len(keys) == 0 || err != nil {
			return
		}
		where := column + oneOf(l.tx.Postgres, &args, keys) + l.only + rest
		var rows []*row
		rows, err = l.read(ctx, o, where, args)
		for _, r := range rows {
			var alive bool
			if alive, err = l.leadsSomewhere(ctx, r); err != nil {
				return
			} else if alive {
				pool.Add(&r.Record)
			}
		}
	}
	gather("source", sources, ``, l.args(o))
	gather("identity", identities, ``, l.args(o))
	gather("identity", shared, ` LIMIT 2000`, l.args(o)) // these rows match by name too; a sample tells of the others
	for has, lists := range byShape {
		narrow, args := l.possibleNamesakes(o, has, lists)
		gather("stem", lists.stems, narrow, args)
	}
	return pool, err
}

// leadsSomewhere is false for a record that was merged into one which has been deleted since.
func (e *editor) leadsSomewhere(ctx context.Context, r *row) (bool, error) {
	if r.MergedInto == 0 {
		return true, nil
	}
	_, err := e.get(ctx, r.object, r.ID)
	if op.CodeOf(err) == op.CodeNotFound {
		return false, nil
	}
	return true, err
}

// possibleNamesakes leaves out the records that rows of a shape would reject for
// having another id, domain or company. Without it, each batch of a file with
// many deals named "Renewal" would read all the earlier ones.
func (l lookup) possibleNamesakes(o *record.Object, has shape, lists keyLists) (where string, args store.Args) {
	args = l.args(o)
	if has.source {
		where = ` AND (source IS NULL OR coalesce(system, '') <> ` + args.Add(has.system) + `)`
	}
	switch {
	case has.identity:
		where += ` AND (identity IS NULL OR comparable ->> '` + o.Aliases + `' IS NOT NULL OR identity || ''` + oneOf(l.tx.Postgres, &args, lists.identities) + `)`
	case has.company:
		where += ` AND (company_id IS NULL OR +company_id` + oneOf(l.tx.Postgres, &args, lists.companies) + `)`
	}
	return where, args
}

// distinct sorts keys, which also makes their lookups touch each index page once, and drops the empty one.
func distinct(keys []string) []string {
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return key == "" })
}
