package structured

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxDepth is how deep in JSON a list is looked for.
const maxDepth = 20

// A blob is one JSON value, with the name of the script that held it.
type blob struct {
	name string
	gjson.Result
}

func startsJSON(head []byte) bool {
	head = bytes.TrimPrefix(head, []byte(")]}'")) // a guard against inclusion as a script
	var start []byte
	for _, c := range head {
		if c > ' ' {
			start = append(start, c)
			if len(start) == 2 {
				break
			}
		}
	}
	return slices.Contains([]string{`{"`, `[{`, `[[`, `["`, `[]`, `{}`}, strings.TrimPrefix(string(start), ","))
}

// readJSON reads one JSON value, or several in a row as JSONL has them.
func readJSON(body []byte, charset string, base *url.URL, path string) ([]List, error) {
	enc, _ := htmlindex.Get(charset)
	if enc == nil {
		enc = encoding.Nop
	}
	body, _, err := transform.Bytes(unicode.BOMOverride(enc.NewDecoder()), body)
	if err != nil {
		return nil, err
	}
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) > maxContainers {
		return nil, errTooMany()
	}
	body = bytes.TrimPrefix(body, []byte(")]}'"))
	if !json.Valid(body) {
		if body, err = joinValues(body); err != nil {
			return nil, err
		}
	}
	root := []blob{{Result: gjson.Parse(string(body))}}
	if path != "" {
		if nodes := selectPath(root, path); len(nodes) > MaxRecords {
			return nil, errTooMany()
		}
		return []List{jsonListAt(JSON, root, path, base)}, nil
	}
	found := explore(root)
	if len(found) > 0 && len(found[0].nodes) > MaxRecords {
		return nil, errTooMany()
	}
	return found.lists(JSON, base), nil
}

// joinValues makes an array of the values in JSONL.
func joinValues(body []byte) ([]byte, error) {
	decoder, joined := json.NewDecoder(bytes.NewReader(body)), []byte("[")
	for {
		var v json.RawMessage
		err := decoder.Decode(&v)
		if errors.Is(err, io.EOF) {
			return append(bytes.TrimSuffix(joined, []byte(",")), ']'), nil
		}
		if err != nil {
			offset := len(body)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				offset = min(int(syntax.Offset), offset)
			}
			return nil, fmt.Errorf("the JSON is invalid near line %d: %w", 1+bytes.Count(body[:offset], []byte("\n")), err)
		}
		joined = append(append(joined, v...), ',')
	}
}

func jsonLists(kind string, blobs []blob, base *url.URL) []List {
	return explore(blobs).lists(kind, base)
}

func (s sites) lists(kind string, base *url.URL) (lists []List) {
	for _, found := range s {
		if len(lists) == maxLists || found.score < s[0].score/50 {
			break
		}
		// A page's scripts are full of settings; only an API's reply may be a list of one.
		if kind == Script && (len(found.nodes) < 2 || found.score < 2*float64(len(found.nodes)) || isMenu(found.path)) {
			continue
		}
		if slices.Contains(found.path, "errors") || slices.Contains(found.path, "error") {
			continue
		}
		if list := jsonList(kind, strings.Join(found.path, "."), found.nodes, base); len(list.Records) > 0 && (kind != Script || hasTitles(list)) {
			lists = append(lists, list)
		}
	}
	return lists
}

// isMenu reports whether a path is named as a part of the page's frame.
func isMenu(path []string) bool {
	return hasWord(snake(strings.Join(path, " ")), "megamenu", "nav", "navs", "navigation", "footer", "header", "breadcrumbs", "breadcrumb",
		"facets", "filters", "refinements", "settings", "config", "locales", "languages", "currencies", "translations", "experiments", "routes")
}

// hasTitles reports whether most records are told apart by words.
func hasTitles(list List) bool {
	sample, titles := list.Records[:min(len(list.Records), sampleSize)], map[string]bool{}
	for _, r := range sample {
		if isWords(r.Title) && r.Title[0] != '$' { // "$L2" is a reference in a streamed payload
			titles[r.Title] = true
		}
	}
	return 2*len(titles) > len(sample)
}

func jsonListAt(kind string, blobs []blob, path string, base *url.URL) List {
	return jsonList(kind, path, selectPath(blobs, path), base)
}

// bounded cuts a list that is embedded in a page, which is not worth refusing the page for, and says so.
func bounded(nodes []gjson.Result) (kept []gjson.Result, note string) {
	if len(nodes) > MaxRecords {
		return nodes[:MaxRecords], fmt.Sprintf("only the first %d of the page's %d records were read", MaxRecords, len(nodes))
	}
	return nodes, ""
}

func jsonList(kind, path string, nodes []gjson.Result, base *url.URL) List {
	nodes, note := bounded(nodes)
	list := List{Kind: kind, Path: path, Note: note, Records: tabulate(flattenAll(nodes), reading{base: base, markup: true})}
	for _, step := range splitPath(path) {
		step = strings.TrimSuffix(strings.TrimSuffix(step, "*"), ":")
		if step != "" && step != gridStep && step != "edges" && step != "nodes" {
			list.Name = step
		}
	}
	return list
}
