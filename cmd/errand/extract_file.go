package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
)

func (c *extractCmd) readFile(ctx context.Context, opts extract.Options, out *rowPrinter) (extraction, error) {
	page, err := savedPage(c.Sources[0], c.BaseURL, c.ContentType)
	if err != nil {
		return extraction{}, err
	}
	found, err := extract.ReadOneOrMany(ctx, page, opts)
	if err != nil {
		return extraction{}, fmt.Errorf("%s: %w", c.Sources[0], err)
	}
	fill(ctx, c.newFiller(nil, nil), found.Rows, page)
	if err := c.explain(ctx, page, opts); err != nil {
		return extraction{}, err
	}
	result := extraction{Status: crawl.OK, Reason: found.Reason, Pages: 1, Recipe: found.Recipe, failed: found.Blocked}
	switch {
	case found.Blocked:
		result.Status = crawl.Blocked
	case len(found.Rows) == 0:
		result.Status = crawl.Empty
	case found.MoreByScript:
		result.Status = crawl.Partial
	}
	if found.Next != "" {
		result.NextPage = &found.Next
	}
	return result, out.add(found.Rows)
}

// fileTypes are the kinds of file whose content does not announce them.
var fileTypes = map[string]string{
	".csv": "text/csv", ".tsv": "text/tab-separated-values", ".jsonl": "application/jsonl", ".json": "application/json", ".md": "text/markdown",
}

// savedPage presents a file as if it had just been fetched.
func savedPage(path, baseURL, contentType string) (extract.Page, error) {
	file, address := os.Stdin, &url.URL{Scheme: "file", Path: "/dev/stdin"}
	var err error
	if path != "-" {
		if file, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
			return extract.Page{}, fmt.Errorf("there is no file %s; a web address starts with https://", path)
		} else if err != nil {
			return extract.Page{}, err
		}
		defer file.Close()
		absolute, _ := filepath.Abs(path)
		address.Path = filepath.ToSlash(absolute)
	}
	if baseURL != "" {
		if address, err = crawl.ParseURL(baseURL); err != nil {
			return extract.Page{}, fmt.Errorf("--base-url: %w", err)
		}
	}
	page := extract.Page{URL: address, Header: http.Header{}}
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	if kind := cmp.Or(contentType, fileTypes[extension]); kind != "" {
		page.Header.Set("Content-Type", kind)
	}
	if info, err := file.Stat(); err == nil {
		page.FetchedAt = info.ModTime().UTC().Truncate(time.Second)
	}
	content, err := extract.Unpack(file, page.Header)
	if err != nil {
		return extract.Page{}, err
	}
	page.Body, err = io.ReadAll(io.LimitReader(content, extract.MaxBytes+1))
	return page, err
}
