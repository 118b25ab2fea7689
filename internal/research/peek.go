package research

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/research/extract"
)

// What goes through all the rows of a run reads the parts that it needs from their stored text, which is several
// times faster than decoding them. The strings share that text, and keep it alive.

// ownColumns are the parts of a row outside its fields, by their paths in its JSON.
var ownColumns = map[string]string{"id": "id", "title": "title", "url": "url", "source_url": "source.url"}

// value is one field, as filters and sorts see it.
func (s *sighting) value(field string) any {
	found := gjson.Get(s.data, "fields."+gjson.Escape(field))
	if path := ownColumns[field]; !found.Exists() && path != "" {
		found = gjson.Get(s.data, path)
	}
	return found.Value()
}

// listing is the row as its source gave it, without the verdict and the evidence that follow.
func (s *sighting) listing() (row extract.Row) {
	for name, part := range gjson.Parse(s.data).ForEach {
		switch name.Str {
		case "id":
			row.ID = part.Str
		case "title":
			row.Title = part.Str
		case "url":
			row.URL = part.Str
		case "fields":
			row.Fields = membersOf(part, gjson.Result.Value)
		case "raw":
			row.Raw = membersOf(part, gjson.Result.String)
		case "source":
			row.Source.URL = part.Get("url").Str
			row.Source.FetchedAt, _ = time.Parse(time.RFC3339, part.Get("fetched_at").Str) // zero if there is none
		case "verdict":
			return row
		}
	}
	return row
}

func membersOf[V any](object gjson.Result, read func(gjson.Result) V) map[string]V {
	if !object.IsObject() {
		return nil
	}
	members := map[string]V{}
	object.ForEach(func(name, member gjson.Result) bool {
		members[name.Str] = read(member)
		return true
	})
	return members
}

// sourceURLs are those of a row that several places list.
func (s *sighting) sourceURLs() (urls []string) {
	if !strings.Contains(s.data, `"sources":`) {
		return nil
	}
	for _, url := range gjson.Get(s.data, "sources.#.url").Array() {
		urls = append(urls, url.Str)
	}
	return urls
}
