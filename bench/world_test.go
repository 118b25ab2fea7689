package bench

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

// world is a server with data of some size. At scale 1,000 it has a million companies, 100,000 each of the other
// records, a run of 100,000 rows, an agent of 1,000 functions and a million audit entries.
type world struct {
	*proctest.Installation
	key, person, browser *apptest.Client
	// values are what $name stands for in a step.
	values map[string]string
}

func newWorld(b *testing.B, at storetest.Location, scale int) *world {
	w := &world{Installation: proctest.Install(b, at)}
	model := modeltest.New(b, modeltest.Script(modeltest.Say("Hello."))).Settings
	server := w.Serve("--host-rate", "0", "--model", model.Model, "--model-url", model.ModelURL, "--model-key", model.ModelKey,
		"--model-input-price", "1", "--model-output-price", "2")
	w.key, w.person = server.Client(w.AdminKey()), server.Client(w.SignIn(server, op.Owner))
	w.browser = server.Client("").With("Cookie", "errand_session="+w.person.Token)
	w.key.Post("/credits", `{"amount_usd":100}`).OK()
	w.importRecords(b, scale)

	shop, api := catalog(b, scale), upstream(b)
	run := w.key.Post("/extractions", fmt.Sprintf(`{"url":%q,"entity":"kettle","max_spend_usd":1}`, shop)).OK().Get("extraction_id").Str
	w.waitFor(b, run).Has("records", strconv.Itoa(100*scale))

	names := []string{"small"}
	for n := 1; n < scale; n++ {
		names = append(names, fmt.Sprint("function_", n))
	}
	agent := strings.TrimPrefix(saveAgent(w.key, api, names...), "/agents/")
	fillAudit(b, at, 1000*scale)
	w.values = map[string]string{"$": "$", "self": w.key.URL, "admin": w.key.Token, "api": api, "agent": agent, "shop": shop, "run": run}
	return w
}

func (w *world) waitFor(b *testing.B, run string) (digest apptest.Reply) {
	apptest.Eventually(b, "the run ends", func() bool {
		digest = w.key.Get("/sessions/" + run + "?wait_s=5").OK()
		return digest.Get("status").Str != "running"
	})
	return digest
}

func (w *world) importRecords(b *testing.B, scale int) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(words string) string { return strings.Fields(words)[random.IntN(len(strings.Fields(words)))] }
	const syllables = "kel mar tor vin sa bel dor an lu men ri os pa tek gro fal nu zen qua hol"
	name := func() string { return pick(syllables) + pick(syllables) + pick(syllables) }

	w.importFile(b, "companies", "name,website,industry,country,employees", 1000*scale, func(n int) string {
		return fmt.Sprintf("%s %s %d,https://%[1]s%[3]d.example,%s,%s,%d", name(), pick("Works Labs Group Foods Trading"), n,
			pick("Retail Software Mining Energy Food"), pick("US DE FR JP BR IN GB"), random.IntN(5000))
	})
	w.importFile(b, "contacts", "last_name,email", 100*scale, func(n int) string { return fmt.Sprintf("%s,%[1]s@c%d.example", name(), n) })
	w.importFile(b, "opportunities", "name,stage,amount", 100*scale, func(n int) string {
		return fmt.Sprintf("Deal %d,%s,%d", n, pick("Lead Demo Offer"), random.IntN(90_000))
	})
	w.importFile(b, "activities", "name,kind", 100*scale, func(n int) string { return fmt.Sprintf("%s %d,%s", name(), n, pick("note task call")) })
}

func (w *world) importFile(b *testing.B, object, header string, count int, line func(n int) string) {
	file, err := os.Create(filepath.Join(b.TempDir(), object+".csv"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, header)
	for n := range count {
		fmt.Fprintln(out, line(n))
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	w.Run("import", object, file.Name())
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
