package columns

import (
	"context"
	"errors"
	"strings"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/extract/wall"
	"errand/internal/research/facts"
)

// Why a page that was fetched is not used.
var (
	errOtherSubject = errors.New("the page is not about the row")
	errNotHTML      = errors.New("the link leads to a file")
)

// open fetches and reads a page. accept, if set, may refuse it as being about something else.
func (f *Filler) open(ctx context.Context, row *extract.Row, link string, accept func(*crawl.Document, page) bool) (page, error) {
	doc, read, err := f.load(ctx, link)
	if err != nil {
		return page{}, err
	}
	defer doc.Release()
	p := page{read, facts.Subject{Entity: f.Entity, Name: row.Title}}
	isListing := hostOf(p.URL.String()) == hostOf(row.Source.URL) && link != row.Source.URL
	isOrganisationsHome := facts.IsOrganisation(f.Entity) && isHome(link) && p.IsHome()
	p.subject.OwnsSite = f.Trusted || !isListing && (isOrganisationsHome || p.BelongsTo(row.Title))
	if accept != nil && !accept(doc, p) {
		return page{}, errOtherSubject
	}
	return p, nil
}

// load gets the page that a reader would see at a link: past a refresh, and after its scripts if it is nothing without them.
func (f *Filler) load(ctx context.Context, link string) (*crawl.Document, *facts.Page, error) {
	doc, err := f.Open(ctx, link, false)
	// A company's record may have only a domain, and some small sites still have no certificate.
	failure, _ := errors.AsType[*crawl.Failure](err)
	if isUnreached := failure != nil && failure.Status == crawl.Failed && failure.Document == nil; isUnreached && f.Trusted && isHome(link) {
		doc, err = f.Open(ctx, strings.Replace(link, "https://", "http://", 1), false)
	}
	read, err := factsOf(doc, err)
	if err != nil || !read.IsBlank() {
		return doc, read, err
	}
	parsed, _ := doc.HTML() // factsOf has parsed it
	verdict, moved := wall.Check(parsed.Root), crawl.MovedTo(doc)
	if moved == nil && !verdict.Blocked && (!verdict.NeedsBrowser || doc.Rendered) {
		return doc, read, nil
	}
	doc.Release()
	switch {
	case verdict.Blocked:
		return nil, nil, errors.New(verdict.Reason)
	case moved != nil:
		doc, err = f.Open(ctx, moved.String(), false)
	default:
		doc, err = f.Open(ctx, link, true)
	}
	read, err = factsOf(doc, err)
	return doc, read, err
}

// factsOf reads what Open gave. It releases a document that it cannot read.
func factsOf(doc *crawl.Document, err error) (*facts.Page, error) {
	if err != nil {
		return nil, err
	}
	if !doc.IsHTML() {
		doc.Release()
		return nil, errNotHTML
	}
	parsed, err := doc.HTML()
	if err != nil {
		doc.Release()
		return nil, err
	}
	return facts.Read(parsed), nil
}
