package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"unicode"

	"errand/internal/core/egress"
	"errand/internal/research/browser"
	"errand/internal/research/crawl"
	"errand/internal/research/reader"
)

// readRate is the requests a second to the site: its robots.txt, the page, and any redirects and retries.
const readRate = 4

type readCmd struct {
	Source string `arg:"" name:"url|file" help:"A page's address, a saved file, or - for standard input."`
	Format string `default:"markdown" enum:"markdown,text,json" help:"markdown, text or json; json adds the title and the facts."`
	Find   string `placeholder:"WORDS" help:"Keep only the passages about these words."`

	BaseURL     string `group:"For a file" placeholder:"URL" help:"Where it was served."`
	ContentType string `group:"For a file" placeholder:"T" help:"How it was served, such as 'text/html; charset=windows-1252'."`

	AllowCrawlNet []netip.Prefix   `group:"For a URL" placeholder:"CIDR" help:"Private range that redirects and the browser may reach. Repeatable."`
	Rendering     browser.Settings `embed:"" group:"For a URL"`
}

func (c *readCmd) isURL() bool { return strings.Contains(c.Source, "://") }

func (c *readCmd) Validate() error {
	if c.isURL() && c.BaseURL+c.ContentType != "" {
		return errors.New("--base-url and --content-type describe a file, and this is a URL")
	}
	return nil
}

func (c *readCmd) Run(ctx context.Context) error {
	page, err := c.read(ctx)
	if err != nil {
		return errors.New(printable(err.Error()))
	}
	page = page.Narrow(c.Find)
	if c.Format == "json" {
		return printIndented(page)
	}
	if page.Note != "" {
		fmt.Fprintln(os.Stderr, printable(page.Note))
	}
	for _, frame := range page.Frames {
		fmt.Fprintln(os.Stderr, "A frame was not read:", printable(frame))
	}
	_, err = fmt.Println(strings.TrimSuffix(withoutControls(page.Content), "\n"))
	return err
}

func (c *readCmd) read(ctx context.Context) (reader.Page, error) {
	format := map[string]reader.Format{"markdown": reader.Markdown, "text": reader.PlainText, "json": reader.MarkdownAndFacts}[c.Format]
	if !c.isURL() {
		saved, err := savedPage(c.Source, c.BaseURL, c.ContentType)
		if err != nil {
			return reader.Page{}, err
		}
		return reader.Read(ctx, &saved, format)
	}
	site, err := crawl.ParseURL(c.Source)
	if err != nil {
		return reader.Page{}, err
	}
	network := egress.New(egress.Settings{AllowCrawlNet: c.AllowCrawlNet})
	defer network.Close()
	crawler, err := siteCrawler(network, site, readRate, c.Rendering)
	if err != nil {
		return reader.Page{}, err
	}
	page, _, err := reader.Fetch(ctx, crawler, site.String(), reader.Options{Format: format})
	return page, err
}

// withoutControls drops the characters by which a page could command a terminal.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune("\t\n\f\r", r) {
			return -1
		}
		return r
	}, text)
}
