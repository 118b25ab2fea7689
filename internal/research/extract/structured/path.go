package structured

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// gridStep is the step of a path that reads arrays of cells under a header.
const gridStep = "#rows"

// escapeKey keeps a key's own dots and stars from being read as part of the path.
func escapeKey(key string) string {
	return keyEscapes.Replace(key)
}

var keyEscapes = strings.NewReplacer("%", "%25", ".", "%2E", "*", "%2A", "#", "%23")

func splitPath(path string) []string { return strings.Split(path, ".") }

// selectPath returns the records at path. A path that a person ended at an array means its elements.
func selectPath(blobs []blob, path string) []gjson.Result {
	steps := splitPath(path)
	var nodes []gjson.Result
	for _, b := range blobs {
		if b.name == "" || escapeKey(b.name) == steps[0] {
			nodes = append(nodes, b.Result)
		}
	}
	if len(blobs) > 0 && blobs[0].name != "" {
		steps = steps[1:]
	}
	for _, step := range steps {
		nodes = takeStep(nodes, step)
	}
	if len(nodes) > 0 && !strings.HasSuffix(path, "*") && nodes[0].IsArray() {
		return takeStep(nodes, "*")
	}
	return nodes
}

func takeStep(nodes []gjson.Result, step string) (next []gjson.Result) {
	for _, node := range nodes {
		if step == gridStep {
			next = append(next, gridRecords(node)...)
			continue
		}
		node.ForEach(func(key, child gjson.Result) bool {
			if child.Type == gjson.JSON && (stepFor(key) == step || escapeKey(key.String()) == step || step == "*" && len(nodes) == 1 && child.IsObject()) {
				next = append(next, child)
			}
			return true
		})
	}
	return next
}

// gridRecords reads a table sent as arrays of cells, whose header is its first row or
// stands beside it, as in {"columns": […], "rows": [[…]]}. It returns nil for anything else.
func gridRecords(node gjson.Result) (records []gjson.Result) {
	head := node.Raw[:min(len(node.Raw), 200)]
	var header, rows []gjson.Result
	switch {
	case node.IsArray() && strings.HasPrefix(strings.TrimSpace(head[1:]), "["):
		rows = node.Array()
		header, rows = rows[0].Array(), rows[1:]
	case node.IsObject() && slices.ContainsFunc([]string{`"columns"`, `"fields"`, `"headers"`}, func(key string) bool { return strings.Contains(head, key) }):
		header, rows = node.Get("[columns,fields,headers].0").Array(), node.Get("[rows,data,values].0").Array()
	}
	if len(header) < 2 || len(rows) == 0 || len(rows)*len(header) > maxValues {
		return nil
	}
	for i, name := range header {
		if name.IsObject() {
			header[i] = name.Get("[name,title,label,id].0")
		}
		if header[i].Type != gjson.String || len(header[i].Str) > 100 {
			return nil
		}
	}
	for _, row := range rows {
		cells := row.Array()
		if !row.IsArray() || len(cells) > len(header) {
			return nil
		}
		pairs := make([]string, len(cells))
		for i, cell := range cells {
			pairs[i] = header[i].Raw + ":" + cell.Raw
		}
		records = append(records, gjson.Parse("{"+strings.Join(pairs, ",")+"}"))
	}
	return records
}
