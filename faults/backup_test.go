package faults

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
	"errand/internal/research/crawl/sitetest"
)

// busy is a server with some of everything stored, and a run half done.
type busy struct {
	*proctest.Installation
	server     *proctest.Process
	admin      *apptest.Client
	api        *sitetest.Site
	agent, run string
	release    func()
}

const sharedSecretKey = "ERRAND_SECRET_KEY=one secret key for every engine"

func startBusy(t *testing.T, at storetest.Location, env ...string) *busy {
	b := &busy{Installation: proctest.Install(t, at), api: sitetest.New(t)}
	b.Env = append(b.Env, env...)
	b.server = b.Serve()
	b.admin = b.server.Client(b.AdminKey())
	b.admin.Post("/companies", `{"fields":{"name":"Müller & Söhne","domain":"mueller.test"}}`).OK()
	b.admin.Do(http.MethodDelete, "/segments/"+b.admin.Post("/segments", `{"name":"Gone"}`).OK().Has("id", "1").Get("id").Raw, nil).OK()
	b.api.Handle("/token", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, len(r.Header.Get("Authorization"))) })
	b.agent = b.admin.Post("/agents", fmt.Sprintf(`{"name":"a","tools_config":{"api_tools":{"tools":[{"name":"f","description":"Counts."}],
		"tools_params":{"f":{"method":"GET","url":%q,"api_token":"Bearer 0123456789"}}}}}`, b.api.URL+"/token")).OK().Get("id").Str
	shop, waitUntilAsked, release := heldShop(t)
	b.run, b.release = startRun(b.admin, shop), release
	waitUntilAsked()
	return b
}

// requireWhole serves a copy of b's data.
func (b *busy) requireWhole(t *testing.T, copied *proctest.Installation) {
	t.Helper()
	b.release()
	admin := copied.Serve().Client(b.admin.Token)
	admin.Call("search_companies", `{"query":"sohne"}`).Has("companies.#.domain", `["mueller.test"]`)
	if length := admin.At("/agents/"+b.agent+"/mcp").Call("f", nil).Body; length != "17" {
		t.Errorf("the stored credential has %s characters", length)
	}
	requireWholeRun(t, admin, b.run)
	admin.Post("/companies", `{"fields":{"name":"After"}}`).OK()
	admin.Post("/keys", `{"name":"after"}`).OK()
	admin.Post("/segments", `{"name":"After"}`).OK().Has("id", "2")
}

func TestBackupWhileServingRestoresOnEitherEngine(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, from storetest.Location) {
		b, file := startBusy(t, from, sharedSecretKey), filepath.Join(t.TempDir(), "backup.db")
		b.Run("backup", file)
		storetest.Locations(t, func(t *testing.T, to storetest.Location) {
			restored := proctest.Install(t, to)
			restored.Env = append(restored.Env, sharedSecretKey)
			if _, err := restored.Try("restore", file, "--secret-key", "not the secret key"); err == nil || !strings.Contains(err.Error(), "not the one") {
				t.Errorf("with a wrong key: %v", err)
			}
			restored.Run("restore", file)
			if _, err := restored.Try("restore", file); err == nil || !strings.Contains(err.Error(), "nothing was changed") {
				t.Errorf("restoring twice: %v", err)
			}
			b.requireWhole(t, restored)
		})
	})
}

func TestDefaultBackupCarriesItsKey(t *testing.T) {
	t.Parallel()
	b, file := startBusy(t, storetest.SQLite(t)), filepath.Join(t.TempDir(), "backup.db")
	b.Run("backup", file)
	restored := proctest.Install(t, storetest.SQLite(t))
	if _, err := restored.Try("backup", file+".2"); err == nil || !strings.Contains(err.Error(), "no data here") {
		t.Errorf("backing up nothing: %v", err)
	}
	for _, leftover := range []string{"errand.db-wal", "secret.key"} {
		path := filepath.Join(restored.Dir, leftover)
		if err := os.WriteFile(path, []byte("of an earlier installation"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := restored.Try("restore", file); err == nil || !strings.Contains(err.Error(), path) || os.Remove(path) != nil {
			t.Errorf("restoring beside %s: %v", leftover, err)
		}
	}
	restored.Run("restore", file)
	b.requireWhole(t, restored)
}

func TestCopyToPostgres(t *testing.T) {
	t.Parallel()
	b, copied := startBusy(t, storetest.SQLite(t)), proctest.Install(t, storetest.Postgres(t))
	b.server.Kill()
	b.Run("copy", "--to", copied.URL)
	if _, err := b.Try("keys", "revoke", "1"); err == nil || !strings.Contains(err.Error(), "copied to PostgreSQL") {
		t.Errorf("a command on the old data: %v", err)
	}
	key, err := os.ReadFile(filepath.Join(b.Dir, "secret.key"))
	if err != nil {
		t.Fatal(err)
	}
	copied.Env = append(copied.Env, "ERRAND_SECRET_KEY="+strings.TrimSpace(string(key)))
	b.requireWhole(t, copied)
}
