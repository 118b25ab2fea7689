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
	id        int64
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

const PageColumns = `id, url, reply, body, fetched_at`

func (p *Page) Columns() []any {
	return []any{&p.id, &p.Requested, store.JSON(&p.Reply), &p.deflated, &p.fetchedAt}
}

// A compressor takes a megabyte to set up.
var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for an unknown level
	return compressor
}}

// PagesOf gives the stored form of doc, in a list that is empty if doc is nil.
func PagesOf(aim int, doc *crawl.Document) []Page {
	if doc == nil {
		return nil
	}
	var deflated bytes.Buffer
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&deflated)
	_, _ = compressor.Write(doc.Body) // writing to memory cannot fail
	_ = compressor.Close()
	return []Page{{
		aim: aim, Requested: Storable(doc.Requested, MaxURLBytes), deflated: deflated.Bytes(), fetchedAt: store.At(doc.FetchedAt),
		Reply: pageReply{doc.URL.String(), doc.Status, replay.KeptHeaders(doc.Header), doc.Rendered},
	}}
}

func (p *Page) Document() (*crawl.Document, error) {
	u, err := url.Parse(p.Reply.URL)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(flate.NewReader(bytes.NewReader(p.deflated)))
	return &crawl.Document{
		Page:      extract.Page{URL: u, Header: p.Reply.Header, Body: body, FetchedAt: p.fetchedAt.Time},
		Requested: p.Requested, Status: p.Reply.Status, Rendered: p.Reply.Rendered,
	}, err
}

func WritePages(ctx context.Context, tx *store.Tx, run int64, pages []Page) error {
	return store.Insert(ctx, tx, "pages (run, aim, url, reply, body, fetched_at)", pages, func(p Page) []any {
		return []any{run, p.aim, p.Requested, store.JSON(&p.Reply), p.deflated, p.fetchedAt}
	}, "")
}

// Lineage gives the runs that hold the pages of r's rows: those that it re-aims, oldest first, and r. It is not whole if one has expired.
func Lineage(ctx context.Context, q store.Querier, r *Run) (runs []*Run, whole bool, err error) {
	for runs = []*Run{r}; r.ReaimOf() != ""; runs = slices.Insert(runs, 0, r) {
		if r, err = Find(ctx, q, r.Space, r.ReaimOf(), ""); op.CodeOf(err) == op.CodeNotFound {
			return runs, false, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	return runs, true, nil
}
