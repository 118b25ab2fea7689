package research_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/research/crawl/sitetest"
	"errand/internal/research/session"
)

const apiKey = "SEKRET123456"

// keyedShop is two pages that need the key, and that repeat it in their links and their text.
func keyedShop(t *testing.T) (*sitetest.Site, string) {
	site := sitetest.New(t)
	site.Handle("/old", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/list?"+r.URL.RawQuery, http.StatusFound)
	})
	site.Handle("/list", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("api_key") != apiKey {
			http.Error(w, "no key", http.StatusUnauthorized)
			return
		}
		page, body := r.FormValue("page"), "<h1>Kettles</h1><p>Your key is "+apiKey+"</p><ul>"
		for i := range 5 {
			body += fmt.Sprintf(`<li class="card"><a href="/p/%[1]s-%[2]d?api_key=%[3]s"><h2>Kettle %[1]s-%[2]d</h2></a><span class="price">$1%[2]d.00</span></li>`, page, i, apiKey)
		}
		body += "</ul>"
		if page == "" {
			body += `<a rel="next" href="/list?page=2&amp;api_key=` + apiKey + `">Next</a>`
		}
		sitetest.Serve(body)(w, r)
	})
	return site, site.URL + "/old?api_key=" + apiKey
}

func wantNoKeyStored(t *testing.T, s *apptest.Server) {
	t.Helper()
	for _, texts := range []string{"plan || progress || credentials FROM runs", "data FROM run_rows", "url || reply FROM pages", "url FROM recipes", "items || payload FROM approvals", "event FROM record_history"} {
		stored, err := store.All(t.Context(), s.DB, store.Itself[string], "SELECT "+texts)
		if err != nil || strings.Contains(strings.Join(stored, ""), apiKey) {
			t.Errorf("the key is in %s: %v", texts, err)
		}
	}
}

func TestACredentialInAnAddressIsSentAndNeverShown(t *testing.T) {
	s := onSQLite(t)
	_, address := keyedShop(t)
	extraction, _ := extracted(t, s.Client, address, 0.1)
	search, _ := searched(t, s.Client, "kettles under $100 from "+address+".", 0.1)
	for _, first := range []string{extraction, search} {
		id, digest := refreshed(t, s.Client, first)
		wantText(t, wantDiff(digest, 0, 0, 0).Has("records", "10").Has("sources.0.status", `"ok"`), "sources.0.url", "api_key="+secret.Mask)
		for _, path := range []string{"/sessions", "/recipes", "/sessions/" + id, "/sessions/" + id + "/rows?format=csv", "/sessions/" + id + "/recording"} {
			if strings.Contains(s.Get(path).OK().Body, apiKey) {
				t.Errorf("%s shows the key", path)
			}
		}
	}
	wantNoKeyStored(t, s)

	masked := strings.Replace(address, apiKey, secret.Mask, 1)
	wantText(t, s.Post("/extractions", object{"url": masked, "entity": "product", "max_spend_usd": 0.1}), "error.message", "masked credential")
}

func TestStoredCredentialsAreSealedByTheUpgrade(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		_, address := keyedShop(t)
		id, _ := extracted(t, s.Client, address, 0.1)
		card := s.Call("propose_companies", object{"session_id": id, "reason": "To have a source."}).Get("approval_id").Int()
		approve(s.SignIn(op.Admin), card)
		err := s.DB.Tx(t.Context(), func(tx *store.Tx) error {
			for table, columns := range map[string][]string{
				"runs": {"plan", "progress"}, "run_rows": {"data"}, "pages": {"url", "reply"}, "recipes": {"url"},
				"approvals": {"items", "payload"}, "record_history": {"event"},
			} {
				for _, column := range columns {
					if _, err := tx.Exec(t.Context(), fmt.Sprintf(`UPDATE %s SET %[2]s = replace(%[2]s, $1, $2)`, table, column), secret.Mask, apiKey); err != nil {
						return err
					}
				}
			}
			if err := session.DropSecrets(t.Context(), tx, nil); err != nil {
				return err
			}
			return session.SealCredentials(t.Context(), tx, func(context.Context, *store.Tx) (*secret.Box, error) { return s.Box, nil })
		})
		if err != nil {
			t.Fatal(err)
		}
		wantNoKeyStored(t, s)
		_, digest := refreshed(t, s.Client, id)
		wantDiff(digest, 0, 0, 0).Has("sources.0.status", `"ok"`)
	})
}

func TestAKeyInAPathIsSentAndNeverShown(t *testing.T) {
	s, site, folder := onSQLite(t), sitetest.New(t), "/v2/"+apiKey+"abcdef"
	site.Handle("/start", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, folder+"/one", http.StatusFound) })
	site.Page(folder+"/one", sitetest.List(kettles[:5], folder+"/two"))
	site.Page(folder+"/two", sitetest.List(kettles[5:10], ""))
	for _, address := range []string{folder + "/one", "/start?api_key=" + apiKey + "abcdef"} {
		id, _ := extracted(t, s.Client, site.URL+address, 0.1)
		_, digest := refreshed(t, s.Client, id)
		wantDiff(digest, 0, 0, 0).Has("records", "10").Has("rows.0.source.url", `"`+site.URL+"/v2/"+secret.Mask+`/one"`)
	}
	wantNoKeyStored(t, s)
}
