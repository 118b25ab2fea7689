package research

import (
	"bytes"
	"compress/flate"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"errand/internal/core/op"
	"errand/internal/core/replay"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

// maxURLBytes is the longest address that a run starts from, or finds a stored page by.
const maxURLBytes = 2000

// A page is a site's reply as it is stored: for conditional requests, and to make recordings of.
type page struct {
	id        int64
	aim       int
	requested string
	reply     pageReply
	deflated  []byte
	fetchedAt store.Time
}

type pageReply struct {
	URL      string      `json:"url"`
	Status   int         `json:"status"`
	Header   http.Header `json:"header"`
	Rendered bool        `json:"rendered,omitempty"`
}

const pageColumns = `id, url, reply, body, fetched_at`

func (p *page) columns() []any {
	return []any{&p.id, &p.requested, store.JSON(&p.reply), &p.deflated, &p.fetchedAt}
}

// A compressor takes a megabyte to set up.
var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	return compressor
}}

// keep gives the stored form of doc, in a list that is empty if doc is nil.
func keep(aim int, doc *crawl.Document) []page {
	if doc == nil {
		return nil
	}
	var deflated bytes.Buffer
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&deflated)
	_, _ = compressor.Write(doc.Body) // writing to memory cannot fail
	_ = compressor.Close()
	return []page{{
		aim: aim, requested: storable(doc.Requested, maxURLBytes), deflated: deflated.Bytes(), fetchedAt: store.At(doc.FetchedAt),
		reply: pageReply{doc.URL.String(), doc.Status, replay.KeptHeaders(doc.Header), doc.Rendered},
	}}
}

func (p *page) document() (*crawl.Document, error) {
	u, err := url.Parse(p.reply.URL)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(flate.NewReader(bytes.NewReader(p.deflated)))
	return &crawl.Document{
		Page:      extract.Page{URL: u, Header: p.reply.Header, Body: body, FetchedAt: p.fetchedAt.Time},
		Requested: p.requested, Status: p.reply.Status, Rendered: p.reply.Rendered,
	}, err
}

func writePages(ctx context.Context, tx *store.Tx, run int64, pages []page) error {
	return store.Insert(ctx, tx, "pages (run, aim, url, reply, body, fetched_at)", pages, func(p page) []any {
		return []any{run, p.aim, p.requested, store.JSON(&p.reply), p.deflated, p.fetchedAt}
	}, "")
}

// priorPage gives the copy of a page that the refreshed run fetched, or nil. Any failure to find
// one only costs a full request.
func (w *worker) priorPage(ctx context.Context, address string) *crawl.Document {
	if !w.run.Refresh {
		return nil
	}
	return w.parentsPage(ctx, address)
}

func (w *worker) parentsPage(ctx context.Context, address string) *crawl.Document {
	p, err := store.One(ctx, w.DB, (*page).columns, `SELECT `+pageColumns+` FROM pages WHERE run = $1 AND url = $2 ORDER BY id LIMIT 1`,
		w.run.parent, storable(address, maxURLBytes))
	if err != nil || p.reply.Status != http.StatusOK || p.reply.Rendered {
		return nil
	}
	doc, err := p.document()
	if err != nil {
		return nil
	}
	return doc
}

// lineage gives the runs that hold the pages of r's rows: those that it re-aims, oldest first, and r. It is not whole if one has expired.
func (s *Service) lineage(ctx context.Context, r *run) (runs []*run, whole bool, err error) {
	for runs = []*run{r}; r.reaimOf() != ""; runs = slices.Insert(runs, 0, r) {
		if r, err = findRun(ctx, s.DB, r.Space, r.reaimOf(), ""); op.CodeOf(err) == op.CodeNotFound {
			return runs, false, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	return runs, true, nil
}
