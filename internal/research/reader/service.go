package reader

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"errand/internal/base/fit"
	"errand/internal/base/money"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/core/store"
	"errand/internal/research/crawl"
)

const (
	idPrefix = "page_"
	// timeLimit is for one page, with its waits for the host, the browser and a PDF's process.
	timeLimit      = 2 * time.Minute
	maxTitleChars  = 200
	maxReasonBytes = 300
)

// Config is what the Service stands on.
type Config struct {
	DB                      *store.DB
	Ledger                  *ledger.Ledger
	Crawler                 func(op.Space) *crawl.Crawler
	FetchPrice, RenderPrice money.USD
}

// Service is the read_page operation.
type Service struct{ Config }

// New makes the service and registers its chore.
func New(c Config, jobs *store.Jobs) *Service {
	s := &Service{c}
	jobs.Every(time.Minute, "purge page readings", s.Purge)
	return s
}

// Request is the input of read_page.
type Request struct {
	URL      string     `json:"url" max:"4096"`
	MaxSpend *money.USD `json:"max_spend_usd,omitempty" jsonschema:"Default: the price of one rendered page."`
	Find     string     `json:"find,omitempty" max:"300" jsonschema:"Keep only the passages about these words."`
	Cursor   string     `json:"cursor,omitempty" max:"100" jsonschema:"next_cursor, for the next part. Free."`
	MaxBytes int        `json:"max_bytes,omitempty" min:"4000" max:"32000" jsonschema:"Size of each part."`
}

// Reply is one part of a page.
type Reply struct {
	Page
	Truncated  bool      `json:"truncated"`
	NextCursor string    `json:"next_cursor,omitempty"`
	Spend      money.USD `json:"spend_usd"`
}

// Ops declares read_page.
func (s *Service) Ops() []*op.Op {
	return []*op.Op{op.Declare("read_page", op.Spec{
		Route: "POST /pages", Tool: true, Scopes: op.ResearchRun, Provenance: op.WebPage, OpenWorld: true,
		Description: "Read one web page or PDF: its main content as Markdown, and its facts. For the rows of a list, use extract.",
	}, s.readPage)}
}

func (s *Service) readPage(ctx context.Context, c *op.Caller, in Request) (Reply, error) {
	if in.Cursor != "" {
		return s.nextPart(ctx, c.Space, in.Cursor)
	}
	target, err := crawl.ParseURL(in.URL)
	if err != nil {
		return Reply{}, op.Invalid("url: %v", err)
	}
	ceiling := max(s.FetchPrice, s.RenderPrice)
	if in.MaxSpend != nil {
		ceiling = *in.MaxSpend
	}
	if ceiling < s.FetchPrice {
		return Reply{}, op.Invalid("max_spend_usd must be at least %s, the price of one fetched page", s.FetchPrice)
	}
	id := idPrefix + strings.ToLower(rand.Text())
	if err := s.reserve(ctx, c, id, ceiling, target.Host); err != nil {
		return Reply{}, err
	}

	read, load, failure := s.fetch(ctx, c.Space, target, ceiling)
	price := [...]money.USD{Fetched: s.FetchPrice, Rendered: s.RenderPrice}[load]
	var parts []Reply
	if failure == nil {
		parts = split(id, read.Narrow(in.Find), cmp.Or(in.MaxBytes, fit.Reply))
	}
	// The reserve is freed even if the caller has gone.
	if err := s.settle(context.WithoutCancel(ctx), c.Space, id, price, target.Host, parts); err != nil {
		return Reply{}, err
	}
	if failure != nil {
		return Reply{}, failure.With("spend_usd", price)
	}
	parts[0].Spend = price
	return parts[0], nil
}

// reserve also notes the reading, so that Purge finds a reserve that was never settled.
// The ledger is told only the host: the rest of an address may be a secret.
func (s *Service) reserve(ctx context.Context, c *op.Caller, id string, ceiling money.USD, host string) error {
	return s.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := s.Ledger.Reserve(ctx, tx, c, id, ceiling, "read a page of "+host); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO page_readings (id, space, expires_at) VALUES ($1, $2, $3)`, id, c.Space, store.In(2*timeLimit))
		return err
	})
}

// settle commits the charge together with the parts that it paid for.
func (s *Service) settle(ctx context.Context, space op.Space, id string, price money.USD, host string, parts []Reply) error {
	return s.DB.Tx(ctx, func(tx *store.Tx) error {
		if price > 0 {
			if _, err := s.Ledger.Charge(ctx, tx, space, id, "page", price, "a page of "+host); err != nil {
				return err
			}
		}
		if err := s.Ledger.Release(ctx, tx, space, id); err != nil {
			return err
		}
		if len(parts) <= 1 {
			return forget(ctx, tx, id)
		}
		if _, err := tx.Exec(ctx, `UPDATE page_readings SET expires_at = $1 WHERE id = $2`, store.In(keepFor), id); err != nil {
			return err
		}
		return storeParts(ctx, tx, id, parts)
	})
}

// fetch gives a page, or the reason for none.
func (s *Service) fetch(ctx context.Context, space op.Space, target *url.URL, ceiling money.USD) (Page, Load, *op.Error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var options Options
	if ceiling < s.RenderPrice {
		options.NoBrowser = fmt.Errorf("the page is built by script, and max_spend_usd is below %s, the price of a rendered page", s.RenderPrice)
	}
	read, load, err := Fetch(ctx, s.Crawler(space), target.String(), options)
	if err == nil {
		return read, load, nil
	}
	status := crawl.Failed
	if failure, ok := errors.AsType[*crawl.Failure](err); ok {
		status = failure.Status
	}
	reason, _ := fit.Bytes(err.Error(), maxReasonBytes)
	return Page{}, load, op.Errorf(op.CodeUpstream, "The page was not read: %s", reason).With("source_status", status).With("reason", reason)
}
