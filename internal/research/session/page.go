package session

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

// A Page is a site's reply as it is stored: for conditional requests, and to make recordings of.
type Page struct {
	ID        int64
	aim       int
	Requested string
	Reply     pageReply
	deflated  []byte
	fetchedAt store.Time
}

type pageReply struct {
	URL      string      `json:"url"`
	Status   int         `json:"status"`
	Header   http.Header `json:"header"`
	Rendered bool        `json:"rendered,omitempty"`
}

// PageColumns are the columns that Page.Columns scans.
const PageColumns = `id, url, reply, body, fetched_at`

func (p *Page) Columns() []any {
	return []any{&p.ID, &p.Requested, store.JSON(&p.Reply), &p.deflated, &p.fetchedAt}
}

// A compressor takes a megabyte to set up.
var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	return compressor
}}

func deflate(body []byte) []byte {
	var deflated bytes.Buffer
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&deflated)
	_, _ = compressor.Write(body) // writing to memory cannot fail
	_ = compressor.Close()
	return deflated.Bytes()
}

// PagesOf gives the stored form of doc, in a list that is empty if doc is nil.
func PagesOf(aim int, doc *crawl.Document) []Page {
	if doc == nil {
		return nil
	}
	return []Page{{
		aim: aim, Requested: Storable(doc.Requested, MaxURLBytes), deflated: deflate(doc.Body), fetchedAt: store.At(doc.FetchedAt),
		Reply: pageReply{doc.URL.String(), doc.Status, replay.KeptHeaders(doc.Header), doc.Rendered},
	}}
}

// Copy is the page without its body, which is unpacked only when it is needed: see crawl.Document.Load.
func (p *Page) Copy() (*crawl.Document, error) {
	u, err := url.Parse(p.Reply.URL)
	if err != nil {
		return nil, err
	}
	return &crawl.Document{
		Page:      extract.Page{URL: u, Header: p.Reply.Header, FetchedAt: p.fetchedAt.Time},
		Requested: p.Requested, Status: p.Reply.Status, Rendered: p.Reply.Rendered,
		Stored: func() io.Reader { return flate.NewReader(bytes.NewReader(p.deflated)) },
	}, nil
}

// LoadPage gives a stored page with its body. Release it after use.
func LoadPage(ctx context.Context, q store.Querier, id int64) (*crawl.Document, error) {
	p, err := store.One(ctx, q, (*Page).Columns, `SELECT `+PageColumns+` FROM pages WHERE id = $1`, id)
	if err != nil {
		return nil, err
	}
	doc, err := p.Copy()
	if err != nil {
		return nil, err
	}
	return doc.Load(ctx)
}

// LatestPage loads a run's latest copy of a page, which is the rendered one if there is one. It fails with store.ErrNoRows if the run has none.
func LatestPage(ctx context.Context, q store.Querier, run int64, address string) (*crawl.Document, error) {
	id, err := store.Value[int64](ctx, q, `SELECT id FROM pages WHERE run = $1 AND url = $2 ORDER BY id DESC LIMIT 1`, run, Storable(address, MaxURLBytes))
	if err != nil {
		return nil, err
	}
	return LoadPage(ctx, q, id)
}

// WritePages stores a run's pages.
func WritePages(ctx context.Context, tx *store.Tx, run int64, pages []Page) error {
	return store.Insert(ctx, tx, "pages (run, aim, url, reply, body, fetched_at)", pages, func(p Page) []any {
		return []any{run, p.aim, p.Requested, store.JSON(&p.Reply), p.deflated, p.fetchedAt}
	}, "")
}

// Lineage gives the runs that hold the pages of r's rows: those whose rows it took over, oldest first, and r.
// It is not whole if one has expired.
func Lineage(ctx context.Context, q store.Querier, r *Run) (runs []*Run, whole bool, err error) {
	runs = []*Run{r}
	for r.Parent != "" && !r.Refresh {
		r, err = Load(ctx, q, r.Space, r.Parent, "")
		if op.CodeOf(err) == op.CodeNotFound {
			return runs, false, nil
		}
		if err != nil {
			return nil, false, err
		}
		runs = slices.Insert(runs, 0, r)
	}
	return runs, true, nil
}
