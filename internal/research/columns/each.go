package columns

import (
	"strconv"

	"errand/internal/research/crawl"
	"errand/internal/research/extract"
	"errand/internal/research/facts"
	"errand/internal/research/query"
)

// Each returns one row for each of some pages, in order. With columns, the rows have only those.
// Pages of one host are compared, so give it at least facts.SamplePages at a time where there are so many.
func Each(pages []extract.Page, entity string, columns []query.Column) ([]extract.Row, error) {
	read, byHost := make([]*facts.Page, len(pages)), map[string][]*facts.Page{}
	for i := range pages {
		doc, err := pages[i].HTML()
		if err != nil {
			return nil, err
		}
		read[i] = facts.Read(doc)
		byHost[doc.URL.Host] = append(byHost[doc.URL.Host], read[i])
	}
	name := query.Column{Name: "name"}
	recipes := map[[2]string]*facts.Recipe{}
	for host, alike := range byHost {
		for _, c := range append([]query.Column{name}, columns...) {
			recipes[[2]string{host, c.Name}] = facts.Learn(alike[:min(len(alike), facts.SamplePages)], c, facts.Subject{Entity: entity})
		}
	}
	rows, ids := make([]extract.Row, len(pages)), map[string]bool{}
	for i, p := range read {
		row, host := extract.RowAbout(pages[i], p, entity), p.URL.Host
		subject := facts.Subject{Entity: entity, OwnsSite: len(byHost[host]) == 1 && p.IsOwnSite(entity)}
		if subject.OwnsSite {
			row.Title = p.SiteName()
		} else if found, ok := p.Find(name, subject, recipes[[2]string{host, name.Name}]); ok {
			row.Title = found.Text
		}
		if len(columns) > 0 {
			row.Fields, row.Raw = map[string]any{}, nil
		}
		for _, c := range columns {
			found, ok := p.Find(c, subject, recipes[[2]string{host, c.Name}])
			if subject.OwnsSite && facts.NamesSubject(c, subject) {
				found, ok = facts.Value{Value: row.Title, Text: row.Title}, true
			}
			if ok {
				setValue(&row, c.Name, found)
			}
		}
		if ids[row.ID] { // saved files may all be given one address
			row.ID = crawl.DeriveID(row.ID, strconv.Itoa(i)+row.Title)
		}
		rows[i], ids[row.ID] = row, true
	}
	return rows, nil
}
