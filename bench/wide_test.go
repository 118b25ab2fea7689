package bench

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

// world is a server with data of some size: at scale 1,000, a million companies, a run
// of 100,000 rows, an agent of 1,000 functions and a million audit entries.
type world struct {
	*proctest.Installation
	admin, browser *apptest.Client
	// fill puts the world's ids into a step's text.
	fill *strings.Replacer
}

// A step is one operation through one interface.
type step struct{ via, what, with string }

var steps = []step{
	{"MCP", "tools/list", "/mcp"},
	{"MCP", "tools/list", "AGENT/mcp"},
	{"MCP", "small", `{"id":"1"}`},
	{"MCP", "whoami", `{}`},
	{"MCP", "search_companies", `{"query":"kelmar"}`},
	{"MCP", "search_companies", `{"query":"k"}`},
	{"MCP", "search_companies", `{"filter":[{"field":"country","op":"eq","value":"DE"}],"sort":"-employees"}`},
	{"MCP", "get_company", `{"company_id":COMPANY}`},
	{"MCP", "get_fields_schema", `{"object":"company"}`},
	{"MCP", "propose_change", `{"object":"company","action":"create","fields":{"name":"Kelmar Works"},"reason":"New."}`},
	{"MCP", "get_session", `{"session_id":"RUN"}`},
	{"MCP", "list_sessions", `{}`},
	{"MCP", "get_rows", `{"session_id":"RUN"}`},
	{"MCP", "get_rows", `{"session_id":"RUN","filter":[{"field":"price","op":"lt","value":50}],"sort":"-price"}`},
	{"MCP", "follow_up", `{"session_id":"RUN","text":"which is the cheapest?"}`},
	{"REST", "AGENT/tools/small", `{"arguments":{"id":"1"}}`},
	{"REST", "/tools/from-curl", `{"curl":"curl https://api.example.com/v1/orders -H 'Authorization: Bearer t' --json '{\"n\":1}'"}`},
	{"REST", "AGENT", ""},
	{"REST", "AGENT/tools?format=openai", ""},
	{"REST", "AGENT/functions", `{"replace":true,"functions":[{"name":"f","description":"F.","value":{"method":"GET","url":"https://api.example.com"}}]}`},
	{"REST", "/companies", ""},
	{"REST", "/companies", `{"fields":{"name":"New UNIQUE"}}`},
	{"REST", "/sessions/RUN/rows?format=csv", ""},
	{"REST", "/audit", ""},
	{"REST", "/audit?outcome=conflict", ""},
	{"REST", "/ledger", ""},
	{"dashboard", "/app/functionsAGENT_ID", ""},
	{"dashboard", "/app/records/companies", ""},
	{"dashboard", "/app/research/RUN", ""},
	{"dashboard", "/app/activity", ""},
	{"dashboard", "/app/billing", ""},
	{"CLI", "keys list", ""},
	{"CLI", "functions list bench", ""},
	{"CLI", "export companies", ""},
}

// BenchmarkWide prints the median time of each step, one at a time, on small and on large data.
func BenchmarkWide(b *testing.B) {
	for engine, locate := range map[string]func(testing.TB) storetest.Location{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		b.Run(engine, func(b *testing.B) {
			small, large := newWorld(b, locate(b), 1), newWorld(b, locate(b), 1000)
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			defer table.Flush()
			fmt.Fprintf(table, "%s\t\tsmall, ms\tlarge, ms\n", engine)
			for _, s := range steps {
				fmt.Fprintf(table, "%s\t%.70s\t%.1f\t%.1f\n", s.via, s.what+" "+s.with, small.time(b, s), large.time(b, s))
			}
		})
	}
}

// time repeats a step 21 times, or for as many as take three seconds.
func (w *world) time(b *testing.B, s step) (milliseconds float64) {
	var took []float64
	for end := time.Now().Add(3 * time.Second); len(took) < 21 && time.Now().Before(end); {
		started := time.Now()
		w.do(b, s.via, w.fill.Replace(s.what), strings.ReplaceAll(w.fill.Replace(s.with), "UNIQUE", op.NewID("")))
		took = append(took, time.Since(started).Seconds()*1000)
	}
	return median(took)
}

func (w *world) do(b *testing.B, via, what, with string) {
	switch {
	case via == "CLI":
		command := w.Command(strings.Fields(what)...)
		command.Stdout = io.Discard
		if err := command.Run(); err != nil {
			b.Fatal(what, ": ", err)
		}
	case via == "dashboard":
		w.browser.Get(what).OK()
	case via == "REST" && with == "":
		w.admin.Get(what).OK()
	case via == "REST":
		w.admin.Post(what, with).OK()
	case what == "tools/list":
		w.admin.At(with).RPC(what, nil).OK()
	case replies[what] != "":
		w.admin.At(w.fill.Replace("AGENT/mcp")).Call(what, with)
	default:
		w.admin.Call(what, with)
	}
}

func newWorld(b *testing.B, at storetest.Location, scale int) *world {
	w := &world{Installation: proctest.Install(b, at)}
	server := w.Serve("--host-rate", "0")
	w.admin = server.Client(w.AdminKey())
	w.browser = server.Client("").With("Cookie", "errand_session="+w.SignIn(server, op.Admin))

	file, started := writeCompanies(b, 1000*scale), time.Now()
	w.Run("import", "companies", file)
	b.Logf("imported %d companies in %.1f s", 1000*scale, time.Since(started).Seconds())

	started = time.Now()
	run := w.admin.Post("/extractions", fmt.Sprintf(`{"url":%q,"entity":"kettle","max_spend_usd":1}`, catalog(b, scale))).OK().Get("extraction_id").Str
	apptest.Eventually(b, "the run ends", func() bool { return w.admin.Get("/sessions/"+run+"?wait_s=5").Get("status").Str != "running" })
	w.admin.Get("/sessions/"+run).Has("records", strconv.Itoa(100*scale))
	b.Logf("extracted %d rows in %.1f s", 100*scale, time.Since(started).Seconds())

	names := []string{"small"}
	for n := 1; n < scale; n++ {
		names = append(names, fmt.Sprint("function_", n))
	}
	agent := saveAgent(w.admin, upstream(b), names...)
	fillAudit(b, at, 1000*scale)
	w.fill = strings.NewReplacer("AGENT_ID", strings.TrimPrefix(agent, "/agents"), "AGENT", agent, "RUN", run,
		"COMPANY", w.admin.Get("/companies").Get("companies.0.id").Raw)
	return w
}

func writeCompanies(b *testing.B, count int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "companies.csv"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	defer out.Flush()
	pick := func(words string) string { return strings.Fields(words)[random.IntN(len(strings.Fields(words)))] }
	const syllables = "kel mar tor vin sa bel dor an lu men ri os pa tek gro fal nu zen qua hol"
	fmt.Fprintln(out, "name,website,industry,country,employees")
	for n := range count {
		name := pick(syllables) + pick(syllables) + pick(syllables)
		fmt.Fprintf(out, "%s %s %d,https://%[1]s%[3]d.example,%s,%s,%d\n", name, pick("Works Labs Group Foods Trading"), n,
			pick("Retail Software Mining Energy Food"), pick("US DE FR JP BR IN GB"), random.IntN(5000))
	}
	return file.Name()
}

// catalog serves pages of 100 products.
func catalog(b *testing.B, pages int) string {
	site, products := sitetest.New(b), sitetest.Products("Kettle", 100*pages)
	site.Handle("/shop", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		page, next := max(page, 1), ""
		if page < pages {
			next = "/shop?" + url.Values{"page": {strconv.Itoa(page + 1)}}.Encode()
		}
		sitetest.Serve(sitetest.List(products[100*(page-1):100*page], next))(w, r)
	})
	return site.URL + "/shop"
}

func fillAudit(b *testing.B, at storetest.Location, entries int) {
	_, err := at.Open(b).Exec(b.Context(), `
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < $1)
		INSERT INTO audit (space, at, request_id, operation, via, member, key_id, actor, subject, outcome, writes, took_us)
		SELECT $2, $3, 'req_' || i, 'search_companies', 'mcp', 1, 1, 'admin', '', 'ok', FALSE, 900 FROM n`,
		entries, op.SpaceOf(1, false), time.Now().UnixMilli())
	if err != nil {
		b.Fatal(err)
	}
}
