package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
)

var largeScale = flag.Int("scale", 1000, "how many times larger the large data of BenchmarkWide is")

// A step is a line of testdata/wide.txt.
type step struct {
	verb, arguments string
	// keeps are the parts of the reply to remember, as name=path.
	keeps []string
}

func readJobs(b *testing.B) (jobs [][]step) {
	script, err := os.ReadFile("testdata/wide.txt")
	if err != nil {
		b.Fatal(err)
	}
	for _, paragraph := range strings.Split(strings.TrimSpace(string(script)), "\n\n")[1:] { // the first is a comment
		var job []step
		for line := range strings.SplitSeq(paragraph, "\n") {
			line, keeps, _ := strings.Cut(line, " > ")
			verb, arguments, _ := strings.Cut(line, " ")
			job = append(job, step{verb, arguments, strings.Fields(keeps)})
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// BenchmarkWide prints the median time of each step of testdata/wide.txt, one at a time, on small and on large data.
// An operation is timed over REST, and over MCP if it is a tool.
func BenchmarkWide(b *testing.B) {
	for engine, locate := range map[string]func(testing.TB) storetest.Location{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		b.Run(engine, func(b *testing.B) {
			small, large := newCaller(newWorld(b, locate(b), 1)), newCaller(newWorld(b, locate(b), *largeScale))
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			defer table.Flush()
			fmt.Fprintf(table, "%s, ms\tsmall\tlarge\tsmall, MCP\tlarge, MCP\n", engine)
			untimed := maps.Clone(small.routes)
			for _, job := range readJobs(b) {
				columns := [][]string{small.time(b, job, false), large.time(b, job, false), small.time(b, job, true), large.time(b, job, true)}
				for i, s := range job {
					fmt.Fprintf(table, "%.90s\t%s\t%s\t%s\t%s\n", s.verb+" "+s.arguments, columns[0][i], columns[1][i], columns[2][i], columns[3][i])
					delete(untimed, s.verb)
				}
			}
			b.Log("not timed:", slices.Sorted(maps.Keys(untimed)))
		})
	}
}

type route struct{ method, path string }

// A caller takes a world's steps.
type caller struct {
	*world
	routes  map[string]route
	tools   []string
	repeats int
}

func newCaller(w *world) *caller {
	c := &caller{world: w, routes: map[string]route{}, tools: w.key.Tools()}
	for path, methods := range w.key.Get("/openapi.json").OK().Get("paths").ForEach {
		for method, operation := range methods.ForEach {
			c.routes[operation.Get("operationId").Str] = route{strings.ToUpper(method.Str), path.Str}
		}
	}
	return c
}

// isTool leaves out a download, which only REST has.
func (c *caller) isTool(s step) bool {
	return slices.Contains(c.tools, s.verb) && !strings.Contains(s.arguments, `"format"`)
}

// time repeats a job seven times, or as often as fits in five seconds. With overMCP it gives only the tools' times.
func (c *caller) time(b *testing.B, job []step, overMCP bool) []string {
	medians, took := make([]string, len(job)), make([][]float64, len(job))
	if overMCP && !slices.ContainsFunc(job, c.isTool) {
		return medians
	}
	for end := time.Now().Add(5 * time.Second); len(took[0]) < 7 && time.Now().Before(end); {
		c.repeats++
		c.values["n"] = strconv.Itoa(c.repeats)
		for i, s := range job {
			started := time.Now()
			reply := c.take(b, s, overMCP)
			took[i] = append(took[i], time.Since(started).Seconds()*1000)
			c.keep(b, s, reply)
		}
	}
	for i, s := range job {
		if !overMCP || c.isTool(s) {
			medians[i] = fmt.Sprintf("%.1f", median(took[i]))
		}
	}
	return medians
}

func (c *caller) take(b *testing.B, s step, overMCP bool) apptest.Reply {
	arguments := os.Expand(s.arguments, func(name string) string { return c.values[name] })
	switch {
	case s.verb == "errand":
		command := c.Command(strings.Fields(arguments)...)
		command.Stdout = io.Discard
		if err := command.Run(); err != nil {
			b.Fatal(arguments, ": ", err)
		}
		return apptest.Reply{}
	case s.verb == "page":
		return c.browser.Get(arguments).OK()
	case s.verb == "wait":
		return c.waitFor(b, arguments)
	case overMCP && c.isTool(s):
		return c.person.Call(s.verb, arguments)
	}
	return c.overREST(c.routes[s.verb], gjson.Parse(arguments)).OK()
}

// overREST puts each argument where the route takes it.
func (c *caller) overREST(r route, arguments gjson.Result) apptest.Reply {
	query, body := url.Values{}, map[string]json.RawMessage{}
	for name, value := range arguments.ForEach {
		switch wildcard := "{" + name.Str + "}"; {
		case strings.Contains(r.path, wildcard):
			r.path = strings.Replace(r.path, wildcard, value.String(), 1)
		case r.method == http.MethodGet:
			query.Set(name.Str, value.String())
		default:
			body[name.Str] = json.RawMessage(value.Raw)
		}
	}
	if r.method == http.MethodGet {
		return c.person.Get(r.path + "?" + query.Encode())
	}
	return c.person.Do(r.method, r.path, body)
}

func (c *caller) keep(b *testing.B, s step, reply apptest.Reply) {
	for _, keep := range s.keeps {
		name, path, _ := strings.Cut(keep, "=")
		if !reply.Get(path).Exists() {
			b.Fatalf("%s has no %s: %.600s", s.verb, path, reply.Body)
		}
		c.values[name] = reply.Get(path).String()
		if _, token, isLink := strings.Cut(c.values[name], "token="); isLink {
			c.values[name] = token
		}
	}
}
