package research

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"errand/internal/base/value"
	"errand/internal/core/op"
	"errand/internal/core/replay"
	"errand/internal/core/store"
	"errand/internal/research/session"
)

// recording saves a run as a HAR file. It holds the pages that the run fetched and the addresses
// that it started from, and nothing that the search provider or the model said.
func (s *Service) recording(ctx context.Context, c *op.Caller, in SessionRef) (*op.Download, error) {
	r, err := session.FindFinished(ctx, s.DB, c, in.SessionID, "")
	if err != nil {
		return nil, err
	}
	runs, whole, err := session.Lineage(ctx, s.DB, r)
	if err != nil {
		return nil, err
	}
	if !whole || s.PageDays > 0 && runs[0].Created.Before(store.Now().AddDate(0, 0, -s.PageDays)) {
		return nil, op.Conflict("Pages are kept for %s, and this run is older; refresh it and record the new run", value.Counted(cmp.Or(s.PageDays, s.RunDays), "day"))
	}
	return &op.Download{ContentType: "application/json", Filename: fileName(r, "har"), Write: func(out io.Writer) error {
		har, err := replay.NewWriter(out, startingPoints(r))
		if err != nil {
			return err
		}
		written := map[string]bool{}
		for _, r := range runs {
			if err := s.recordPages(ctx, r, har, written); err != nil {
				return err
			}
		}
		return har.Close()
	}}, nil
}

// startingPoints gives the addresses that a replayed search starts from.
func startingPoints(r *session.Run) (listings []replay.Listing) {
	for _, src := range r.Sources {
		if a := r.Aims[src.Aim]; a.Question != nil {
			listings = append(listings, replay.Listing{Title: a.Question.Search, URL: src.URL})
		}
	}
	return listings
}

// recordPages writes the last copy of each page: for one that needed the browser, the rendered one.
func (s *Service) recordPages(ctx context.Context, r *session.Run, har *replay.Writer, written map[string]bool) error {
	ids, err := store.All(ctx, s.DB, store.Itself[int64], `SELECT MAX(id) FROM pages WHERE run = $1 GROUP BY url ORDER BY 1`, r.Number)
	if err != nil {
		return err
	}
	write := func(x replay.Exchange) error {
		if written[x.URL.String()] { // a second copy would replay as a later version
			return nil
		}
		written[x.URL.String()] = true
		return har.Write(x)
	}
	for _, id := range ids {
		doc, err := session.LoadPage(ctx, s.DB, id)
		if err != nil {
			return err
		}
		if requested, parseErr := url.Parse(doc.Requested); parseErr == nil && doc.Requested != doc.URL.String() {
			err = write(replay.Exchange{URL: requested, Time: doc.FetchedAt, Status: http.StatusFound, Header: http.Header{"Location": {doc.URL.String()}}})
		}
		err = errors.Join(err, write(replay.Exchange{URL: doc.URL, Time: doc.FetchedAt, Status: doc.Status, Header: doc.Header, Body: doc.Body}))
		doc.Release()
		if err != nil {
			return err
		}
	}
	return nil
}
