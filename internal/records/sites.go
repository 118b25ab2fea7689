package records

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"errand/internal/base/filter"
	"errand/internal/core/op"
	"errand/internal/records/record"
)

// A Site is a company and the address of its website, which is "" if it has none.
type Site struct {
	ID        int64
	Name, URL string
}

// Sites returns the companies of a segment, or else those with some ids, for research to read about. It refuses more than limit.
func (s *Service) Sites(ctx context.Context, c *op.Caller, segment int64, ids []int64, limit int) ([]Site, error) {
	in := ExportInput{Object: record.Company.Plural, Format: "jsonl", Segment: segment}
	if segment == 0 {
		values := make([]any, len(ids))
		for i, id := range ids {
			values[i] = float64(id)
		}
		in.Filter = filter.Filter{{Field: record.ID, Op: "in", Value: values}}
	}
	download, err := s.export(ctx, c, in)
	if err != nil {
		return nil, err
	}
	sites := siteWriter{limit: limit}
	err = download.Write(&sites)
	return sites.all, err
}

// A siteWriter keeps the Site of each company that is written to it as a line of JSON.
type siteWriter struct {
	all   []Site
	limit int
}

func (w *siteWriter) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		var company struct {
			ID                    int64
			Name, Domain, Website string
		}
		if err := json.Unmarshal(line, &company); err != nil {
			return 0, err
		}
		if len(w.all) == w.limit {
			return 0, op.TooLarge("One enrichment takes at most %d companies; narrow the segment", w.limit)
		}
		site := Site{ID: company.ID, Name: company.Name}
		host, _ := record.Host(company.Website)
		isOnSharedSite := host != "" && record.Domain(company.Website) == ""
		if strings.HasPrefix(company.Website, "http") && !isOnSharedSite {
			site.URL = company.Website
		} else if company.Domain != "" {
			site.URL = "https://" + company.Domain + "/"
		}
		w.all = append(w.all, site)
	}
	return len(lines), nil
}
