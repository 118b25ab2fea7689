package structured

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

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
		containers += strings.Count(b.Raw, "{") + strings.Count(b.Raw, "[")
		if containers <= maxContainers {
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
	if len(nodes) == 1 {
		if members := keyedRecords(nodes[0]); members != nil {
			score, _ := promise(members)
			*s = append(*s, site{append(slices.Clone(path), "*"), members, score * weight / 2})
		}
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

// keyedRecords returns the members of an object that keeps like, named records under
// words, as in {"oslo": {"name": …}, "bern": {"name": …}}. It returns nil for anything else.
func keyedRecords(node gjson.Result) (members []gjson.Result) {
	opening := func(object gjson.Result) string {
		firstKey, _, _ := strings.Cut(object.Raw, ":")
		return firstKey
	}
	alike := node.IsObject()
	node.ForEach(func(key, member gjson.Result) bool {
		members = append(members, member)
		alike = alike && member.IsObject() && opening(member) == opening(members[0]) && !strings.HasSuffix(stepFor(key), "*")
		return alike
	})
	if !alike || len(members) < 3 || firstNamed(columnsOf(flattenAll(members[:3])), titleNames, (*column).isCommon) == nil {
		return nil
	}
	return members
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
