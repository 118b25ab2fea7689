package records_test

import (
	"fmt"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type object = map[string]any

// load imports a file over REST, and requires that to succeed.
func load(c *apptest.Client, plural, file string, options ...string) apptest.Reply {
	return c.Post("/imports/"+plural+"?"+strings.Join(options, "&"), file).OK()
}

func create(c *apptest.Client, plural string, fields object) int64 {
	return c.Post("/"+plural, object{"fields": fields}).OK().Get("id").Int()
}

func path(plural string, id int64) string { return fmt.Sprintf("/%s/%d", plural, id) }

// only finds the one record that a query matches, uncut.
func only(c *apptest.Client, plural, query string) apptest.Reply {
	found := c.Call("search_"+plural, object{"query": query}).Has("total", "1")
	return c.Get(path(plural, found.Get(plural+".0.id").Int()) + "?full=true").OK()
}

func idOf(s *apptest.Server, plural, query string) int64 {
	return only(s.Client, plural, query).Get("id").Int()
}

func keyWith(s *apptest.Server, scopes op.Scopes) *apptest.Client {
	return s.NewKey(access.NewKey{Role: op.Admin, Scopes: new(scopes | op.AgentUse)})
}

func TestToolsAreSmall(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		size, tools := 0, 0
		for _, o := range append(s.Records.Ops(), s.Approvals.Ops()...) {
			if o.Tool {
				size, tools = size+len(o.Name)+len(o.ToolDescription())+len(o.InputSchema()), tools+1
			}
		}
		t.Logf("%d tools, %d bytes", tools, size)
		if tools != 13 || size >= 9000 {
			t.Errorf("%d tools take %d bytes; want 13 in under 9,000", tools, size)
		}
	})
}
