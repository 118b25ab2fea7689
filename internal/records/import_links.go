package records

import (
	"context"

	"errand/internal/core/op"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

// link fills in one link field of each entry. A record that a row names, and that does not exist, is created.
func (im *importer) link(ctx context.Context, e *editor, f record.Field, entries []intake.Entry) error {
	var linking []*intake.Entry
	var probes []record.Probe
	for i := range entries {
		entry := &entries[i]
		if id := entry.Patch.Link(f.Key); id != 0 && entry.Problem == nil {
			if _, entry.Problem = e.get(ctx, f.Link, id); entry.Problem != nil && op.CodeOf(entry.Problem) == "" {
				return entry.Problem
			}
		} else if keys := entry.Links[f.Key]; keys != nil && entry.Problem == nil && entry.Probe.Keys != (record.Keys{}) {
			if f.Link == record.Contact { // tells namesakes apart
				keys = keys.With(record.Values{record.CompanyID: entry.Patch[record.CompanyID]})
			}
			probe := f.Link.NewProbe(keys)
			probe.Reference = true
			linking, probes = append(linking, entry), append(probes, probe)
		}
	}
	pool, err := e.pool(ctx, f.Link, probes)
	if err != nil {
		return err
	}
	trust := im.weigh(pool, probes)
	for i, entry := range linking {
		if probes[i].IDs = trust(probes[i]); probes[i].Keys.Casual() && probes[i].IDs == record.Likely {
			probes[i].IDs = record.Foreign // a row's number must not outweigh the name beside it
		}
		target, err := im.linked(ctx, e, pool, probes[i])
		if op.CodeOf(err) != "" {
			im.report.Notes.add(entry.Line, "not linked to its %s: %v", f.Link.Name, err)
			continue
		}
		if err != nil {
			return err
		}
		entry.Patch[f.Key], entry.Probe.Values[f.Key] = float64(target.ID), float64(target.ID)
	}
	return nil
}

func (im *importer) linked(ctx context.Context, e *editor, pool *record.Pool, probe record.Probe) (*row, error) {
	o := pool.Object
	target, _, err := e.match(pool, probe)
	if target != nil || err != nil {
		return target, err
	}
	if probe.Keys.Stem+probe.Keys.Identity == "" {
		return nil, op.NotFound("none has the source id %.40q; import the %s, then this file again", probe.Keys.Source, o.Plural)
	}
	if target, _, err = e.put(ctx, o, nil, probe.Values); err != nil {
		return nil, err
	}
	pool.Add(&target.Record)
	if im.report.Linked == nil {
		im.report.Linked = map[string]int{}
	}
	im.report.Linked[o.Plural]++
	return target, nil
}
