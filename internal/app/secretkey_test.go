package app_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

func withKey(key string) func(*app.Config) { return func(c *app.Config) { c.SecretKey = key } }

// storeCredential saves a function, and returns a check that a server can still send its token.
func storeCredential(t *testing.T, s *apptest.Server) func(*apptest.Server) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer hunter2" {
			_, _ = io.WriteString(w, "true")
		}
	}))
	t.Cleanup(api.Close)
	agent := "/agents/" + s.Post("/agents", `{"name": "`+api.URL+`"}`).OK().Get("id").Str
	s.Post(agent+"/functions", `{"functions": [{"name": "f", "value": {"method": "GET", "url": "`+api.URL+`", "api_token": "Bearer hunter2"}}]}`).OK()
	return func(s *apptest.Server) {
		t.Helper()
		s.Post(agent+"/tools/f", `{}`).Has("body", "true")
		s.Stop()
	}
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func refusesKey(t *testing.T, at storetest.Location, key string) {
	t.Helper()
	config := apptest.Config(at)
	config.SecretKey = key
	_, err := app.Open(t.Context(), config)
	wantRefusal(t, err, "not the one")
}

func TestRotatingAGivenKey(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		const newKey = "the key from now on"
		storage := apptest.Config(at).Storage
		rotate := func(key string) error {
			_, err := storage.RotateKey(t.Context(), key)
			return err
		}
		wantRefusal(t, rotate(newKey), "no data here")
		s := apptest.Start(t, at)
		sendsToken := storeCredential(t, s)
		wantRefusal(t, rotate(newKey), "stop every server")
		s.Stop()
		wantRefusal(t, rotate(""), "--new-secret-key")
		// PostgreSQL takes a moment to notice that a server has gone.
		apptest.Eventually(t, "a short key is refused", func() bool { return strings.Contains(rotate("short").Error(), "at least 16") })
		if err := rotate(newKey); err != nil {
			t.Fatal(err)
		}
		refusesKey(t, at, storage.SecretKey)
		after := apptest.Start(t, at, withKey(newKey))
		if _, err := s.Box.Open(after.Box.Seal(nil, ""), ""); err == nil {
			t.Error("what the old key unlocked opens what is stored now")
		}
		sendsToken(after)
	})
}

func TestRotatingTheKeyFileSurvivesAFailureAtAnyStep(t *testing.T) {
	at := storetest.SQLite(t)
	start := func() *apptest.Server { return apptest.Start(t, at, withKey("")) }
	rotate := func() error {
		_, err := app.Storage{Data: at.Dir}.RotateKey(t.Context(), "")
		return err
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s := start()
	sendsToken := storeCredential(t, s)
	s.Stop()

	// The database has taken the new key, and the file cannot.
	obstacle := filepath.Join(at.Dir, app.SecretKeyFile+".new")
	must(os.Mkdir(obstacle, 0o700))
	wantRefusal(t, rotate(), app.SecretKeyFile)
	must(os.Remove(obstacle))
	sendsToken(start())

	// The file has taken it, and the database cannot let go of the old one.
	db := at.Open(t)
	_, err := db.Exec(t.Context(), `CREATE TRIGGER fail BEFORE UPDATE ON settings WHEN old.value LIKE '% %' BEGIN SELECT raise(ABORT, 'power cut'); END`)
	must(err)
	wantRefusal(t, rotate(), "power cut")
	_, err = db.Exec(t.Context(), `DROP TRIGGER fail`)
	must(err)
	second := start()
	sendsToken(second)
	refusesKey(t, at, s.Config.SecretKey)

	oldBox, err := store.Value[[]byte](t.Context(), db, `SELECT value FROM settings WHERE name = 'box'`)
	must(err)
	must(db.Close())
	must(rotate())
	if file, err := os.ReadFile(filepath.Join(at.Dir, store.SQLiteFile)); err != nil || bytes.Contains(file, oldBox) {
		t.Errorf("the file still holds what the old key unlocks, or %v", err)
	}
	refusesKey(t, at, second.Config.SecretKey)
	sendsToken(start())
}

// Opening old data without its key upgrades it without its credentials, so a refusal must come before that.
func TestResetKeyWithoutANewKeyLeavesTheDataUnopened(t *testing.T) {
	t.Parallel()
	storage := apptest.Config(storetest.Postgres(t)).Storage
	storage.SecretKey = ""
	_, err := storage.ResetKey(t.Context())
	wantRefusal(t, err, "give the new key") // once opened, this database is refused for being empty
}
