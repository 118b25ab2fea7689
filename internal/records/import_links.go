package records

import (
	"context"

	"errand/internal/core/op"
	"errand/internal/records/intake"
	"errand/internal/records/record"
)

// link fills in one link field of each entry. A record that a row names, and that does not exist, is created.
func (im *importer) link(ctx context.Context, e *editor, f record.Field, lines []line) error {
	var linking []*intake.Entry
	var probes []record.Probe
	for i := range lines {
		entry := &lines[i].Entry
		keys, identified := entry.Links[f.Key], entry.Probe.Keys != (record.Keys{}) || lines[i].record != nil
		switch id := entry.Patch.Link(f.Key); {
		case entry.Problem != nil:
		case id != 0:
			target, err := e.get(ctx, f.Link, id)
			if err != nil && op.CodeOf(err) == "" {
				return err
			}
			entry.Problem = err
			if err == nil {
				setLink(entry, f, target)
			}
		case keys != nil && identified:
			if f.Link.Has(record.CompanyID) { // tells namesakes apart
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
		probes[i].IDs = trust(probes[i])
		if probes[i].Keys.Casual() && probes[i].IDs == record.Likely {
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
		setLink(entry, f, target)
	}
	return nil
}

func setLink(entry *intake.Entry, f record.Field, target *row) {
	entry.Patch[f.Key], entry.Probe.Values[f.Key] = float64(target.ID), float64(target.ID)
}

func (im *importer) linked(ctx context.Context, e *editor, pool *record.Pool, probe record.Probe) (*row, error) {
	o := pool.Object
	target, _, err := e.match(pool, probe)
	if target != nil || err != nil {
		target, _ = e.redirect(target, nil)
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
