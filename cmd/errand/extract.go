package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"errand/internal/base/money"
	"errand/internal/base/value"
	"errand/internal/core/egress"
	"errand/internal/core/model"
	"errand/internal/research/browser"
	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

type extractCommands struct {
	Extract extractCmd `cmd:"" help:"Read the rows of a list page, feed or file. Needs no server."`
	Read    readCmd    `cmd:"" help:"Read the main text of a page or a PDF, as Markdown. Needs no server."`
}

type extractCmd struct {
	Sources  []string `arg:"" name:"url|file" sep:"none" help:"A page's address, a saved file, or - for standard input. With --each, any number of them."`
	Entity   string   `required:"" placeholder:"E" help:"What one row is, such as job or product."`
	Guidance string   `placeholder:"G" help:"Plain words that tell the wanted list from others."`
	Columns  []string `placeholder:"NAME[:TYPE]" help:"Also fill these columns, from the rows' own pages if need be."`
	Each     bool     `help:"Each page is about one thing: give one row for each."`
	MaxPages int      `default:"50" help:"Most pages to follow; 0 for no limit."`
	Explain  bool     `help:"Say on standard error how the first page's lists scored, and why the title was chosen."`
	Format   string   `default:"auto" enum:"auto,table,json,jsonl,csv" help:"table, json, jsonl or csv; auto is a table on a terminal and JSON in a pipe."`

	BaseURL     string `group:"For a file" placeholder:"URL" help:"Where it was served."`
	ContentType string `group:"For a file" placeholder:"T" help:"How it was served, such as 'text/csv; charset=windows-1252'."`

	Recipe     string `group:"Recipes" placeholder:"FILE" help:"Use this recipe, as it is, instead of learning one."`
	SaveRecipe string `group:"Recipes" placeholder:"FILE" help:"Write the recipe here, to correct or reuse."`
	ShowRecipe bool   `group:"Recipes" help:"Print the recipe on standard error."`

	HostRate      float64        `group:"For a URL" default:"4" help:"Requests a second to the site; 0 for no limit."`
	AllowCrawlNet []netip.Prefix `group:"For a URL" placeholder:"CIDR" help:"Private range that redirects and the browser may reach. Repeatable."`

	Rendering browser.Settings `embed:"" group:"For a URL"`

	Advice   model.Settings `embed:"" group:"Model, for a URL"`
	MaxSpend money.USD      `placeholder:"USD" default:"0.10" group:"Model, for a URL" help:"Most that the model may cost."`
}

// extraction is what the command prints, apart from its rows.
type extraction struct {
	NextPage *string         `json:"next_page"`
	Status   crawl.Status    `json:"status"`
	Reason   string          `json:"reason,omitempty"`
	Pages    int             `json:"pages"`
	Recipe   *extract.Recipe `json:"recipe,omitempty"`
	failed   bool
}

func (c *extractCmd) Validate() error {
	switch {
	case c.MaxPages < 0:
		return errors.New("--max-pages cannot be negative")
	case !(c.HostRate == 0 || c.HostRate >= 0.01):
		return errors.New("--host-rate must be at least 0.01, or 0 for no limit")
	case slices.ContainsFunc(c.Sources, isURL) && c.BaseURL+c.ContentType != "":
		return errors.New("--base-url and --content-type describe a file, and this is a URL")
	}
	return errors.Join(c.validateColumns(), c.Advice.Validate())
}

func isURL(source string) bool { return strings.Contains(source, "://") }

func (c *extractCmd) Run(ctx context.Context) error {
	opts := extract.Options{Entity: c.Entity, Guidance: c.Guidance}
	var err error
	if opts.Recipe, err = loadRecipe(c.Recipe); err != nil {
		return err
	}
	network := egress.New(egress.Settings{AllowCrawlNet: c.AllowCrawlNet})
	defer network.Close()
	// A file makes no request, so a model that the environment names for the server is not asked.
	if client := model.New(c.Advice, network.Client(0, egress.Trusted)); client != nil && isURL(c.Sources[0]) {
		opts.Advisor = &modelAdvisor{ctx: ctx, client: client, left: c.MaxSpend}
	}
	out := newRowPrinter(os.Stdout, c.Format)
	var result extraction
	switch {
	case c.Each:
		result, err = c.readEach(ctx, network, out)
	case isURL(c.Sources[0]):
		result, err = c.readSite(ctx, network, opts, out)
	default:
		result, err = c.readFile(ctx, opts, out)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(out.finish(result), c.keepRecipe(result.Recipe)); err != nil {
		return err
	}
	if result.failed {
		return fmt.Errorf("%s: %s", result.Status, printable(result.Reason))
	}
	fmt.Fprintln(os.Stderr, printable(result.summary(out.count)))
	return nil
}

func (e extraction) summary(rows int) string {
	text := value.Counted(rows, "row")
	if e.Pages > 1 {
		text += " from " + value.Counted(e.Pages, "page")
	}
	if e.Reason != "" {
		text += ": " + e.Reason
	}
	if e.NextPage != nil {
		text += "; the next page is " + *e.NextPage
	}
	return text
}

func (c *extractCmd) readSite(ctx context.Context, network *egress.Egress, opts extract.Options, out *rowPrinter) (extraction, error) {
	site, err := crawl.ParseURL(c.Sources[0])
	if err != nil {
		return extraction{}, err
	}
	crawler, err := siteCrawler(network, site, c.HostRate, c.Rendering)
	if err != nil {
		return extraction{}, err
	}
	filler := c.newFiller(crawler, opts.Advisor)
	walk := crawler.Walk(crawl.Cursor{URL: site.String(), Recipe: opts.Recipe},
		crawl.Options{Entity: opts.Entity, Guidance: opts.Guidance, MaxPages: c.MaxPages, Advisor: opts.Advisor})
	for !walk.Done() {
		address, rendered := walk.URL, walk.Render
		step := walk.Next(ctx)
		if step.Loaded && walk.Pages <= 1 {
			if err := c.explain(ctx, step.Page, opts); err != nil {
				return extraction{}, err
			}
		}
		fill(ctx, filler, step.Rows, step.Page)
		if err := out.add(step.Rows); err != nil {
			return extraction{}, err
		}
		if len(step.Rows) > 0 {
			fmt.Fprintf(os.Stderr, "page %d: %s from %s\n", walk.Pages, value.Counted(len(step.Rows), "row"), printable(address))
		}
		if walk.Render && !rendered && !walk.Done() {
			fmt.Fprintln(os.Stderr, "the list needs scripts: opening it in the browser")
		}
	}
	result := extraction{Status: walk.Status, Reason: walk.Shortfall(), Pages: walk.Pages, Recipe: walk.Recipe}
	if walk.Status == crawl.Partial && walk.URL != "" {
		result.NextPage = &walk.URL
	}
	atLimit := walk.Status == crawl.Partial && (walk.Pages == c.MaxPages || walk.URL == "")
	result.failed = walk.Status != crawl.OK && walk.Status != crawl.Empty && !atLimit
	return result, nil
}

// siteCrawler trusts the site that the operator named, and has a browser if there is one.
func siteCrawler(network *egress.Egress, site *url.URL, hostRate float64, rendering browser.Settings) (*crawl.Crawler, error) {
	config := crawl.Config{Client: network.CrawlTrusting(site), HostRate: hostRate, UserAgent: crawl.UserAgent("")}
	chromium, err := browser.New(rendering, config.Client, config.UserAgent)
	if chromium != nil {
		config.Renderer = chromium
	}
	return crawl.New(config), err
}

func (c *extractCmd) explain(ctx context.Context, page extract.Page, opts extract.Options) error {
	if !c.Explain {
		return nil
	}
	text, err := extract.Explain(ctx, page, opts)
	for line := range strings.Lines(text) {
		fmt.Fprintln(os.Stderr, printable(strings.TrimSuffix(line, "\n")))
	}
	return err
}

// modelAdvisor asks the model while its budget lasts, and reports each call.
type modelAdvisor struct {
	ctx    context.Context
	client *model.Client
	left   money.USD
	asking sync.Mutex
}

func (a *modelAdvisor) Advise(q extract.Question) (extract.Advice, error) {
	advice, cost, err := crawl.Advise(a.ctx, a.client, q, a.left)
	a.left -= cost
	outcome := "chose the list and named its fields"
	if err != nil {
		outcome = "gave no advice (" + printable(err.Error()) + ")"
	}
	fmt.Fprintf(os.Stderr, "%s %s, for %s\n", a.client.Name(), outcome, cost)
	return advice, err
}
