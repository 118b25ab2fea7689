package structured

import (
	"bytes"
	"cmp"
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
			if start = append(start, c); len(start) == 2 {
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
	if body = bytes.TrimPrefix(body, []byte(")]}'")); !json.Valid(body) {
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

// A site is a place in JSON whose values may be records.
type site struct {
	path  []string
	nodes []gjson.Result
	score float64
}

type sites []site

// explore returns the places that hold records, the likeliest first.
func explore(blobs []blob) sites {
	var found sites
	var byName groups
	containers := 0
	for _, b := range blobs {
		if containers += strings.Count(b.Raw, "{") + strings.Count(b.Raw, "["); containers <= maxContainers {
			byName.add(b.name, b.Result)
		}
	}
	for _, name := range byName.keys {
		var path []string
		if name != "" {
			path = []string{escapeKey(name)}
		}
		found.descend(byName.nodes[name], path, 1)
	}
	slices.SortStableFunc(found, func(a, b site) int { return cmp.Compare(b.score, a.score) })
	return found
}

// groups keeps nodes by key, in the order that the keys came.
type groups struct {
	keys  []string
	nodes map[string][]gjson.Result
}

func (g *groups) add(key string, node gjson.Result) {
	if g.nodes == nil {
		g.nodes = map[string][]gjson.Result{}
	}
	if g.nodes[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.nodes[key] = append(g.nodes[key], node)
}

// descend treats all the nodes at one path as one, so that a list split over sections comes out whole.
func (s *sites) descend(nodes []gjson.Result, path []string, weight float64) {
	if len(path) > 0 && strings.HasSuffix(path[len(path)-1], "*") {
		if score, width := promise(nodes); score > 0 {
			*s = append(*s, site{slices.Clone(path), nodes, score * weight})
			if width >= 5 && len(nodes) > 1 {
				weight /= 20 // lists inside full records are their tags and variants
			}
		}
	}
	if len(path) == maxDepth {
		return
	}
	var children groups
	for _, node := range nodes {
		if rows := gridRecords(node); rows != nil {
			score, _ := promise(rows)
			*s = append(*s, site{append(slices.Clone(path), gridStep), rows, score * weight})
			continue
		}
		node.ForEach(func(key, child gjson.Result) bool {
			// Only what holds an object or an array can hold a list, unless it is a record itself.
			if step := stepFor(key); child.Type == gjson.JSON && (step == "*" || len(child.Raw) > 16) {
				children.add(step, child)
			}
			return true
		})
	}
	for _, step := range children.keys {
		s.descend(children.nodes[step], append(path, step), weight)
	}
}

// stepFor generalises a key that is an index or an id: "17" is "*", and "Product:17" is "Product:*".
func stepFor(key gjson.Result) string {
	if key.Type != gjson.String {
		return "*"
	}
	if kind, _, ok := strings.Cut(key.Str, ":"); ok && kind != "" && 'A' <= kind[0] && kind[0] <= 'Z' {
		return escapeKey(kind) + ":*"
	}
	digits := 0
	for _, c := range []byte(key.Str) {
		if '0' <= c && c <= '9' {
			digits++
		}
	}
	if digits*3 > len(key.Str) && (len(key.Str) > 2 || digits == len(key.Str)) {
		return "*"
	}
	return escapeKey(key.Str)
}

// promise scores nodes as records by a sample: many, wide and each with its own title.
func promise(nodes []gjson.Result) (score float64, width int) {
	var sample []entry
	for i := 0; i < len(nodes); i += 1 + len(nodes)/6 {
		if nodes[i].IsObject() {
			sample = append(sample, flatten(nodes[i]))
			width += len(sample[len(sample)-1])
		}
	}
	if width == 0 {
		return 0, 0
	}
	width /= len(sample)
	score = float64(len(nodes) * min(width, 12))
	switch title := titleColumn(columnsOf(sample)); {
	case title == nil:
		score /= 10
	case !slices.Contains(titleNames, title.name):
		score /= 3
	}
	return score, width
}

func (s sites) lists(kind string, base *url.URL) (lists []List) {
	for _, found := range s {
		if len(lists) == maxLists || found.score < s[0].score/50 {
			break
		}
		// A page's scripts are full of settings; only an API's reply may be a list of one.
		if kind == Script && (len(found.nodes) < 2 || found.score < 2*float64(len(found.nodes)) || isMenu(found.path)) || len(found.nodes) > MaxRecords {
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
	nodes := selectPath(blobs, path)
	return jsonList(kind, path, nodes[:min(len(nodes), MaxRecords)], base)
}

func jsonList(kind, path string, nodes []gjson.Result, base *url.URL) List {
	list := List{Kind: kind, Path: path, Records: tabulate(flattenAll(nodes), reading{base: base, markup: true})}
	for _, step := range splitPath(path) {
		if step = strings.TrimSuffix(strings.TrimSuffix(step, "*"), ":"); step != "" && step != gridStep && step != "edges" && step != "nodes" {
			list.Name = step
		}
	}
	return list
}
