package faults

import (
	"archive/zip"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"errand/internal/app/apptest"
	"errand/internal/app/proctest"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

// released is the fixture with its files.
type released struct {
	fixture
	files fs.FS
	site  site
}

func openReleased(t *testing.T) *released {
	t.Helper()
	archive, err := zip.OpenReader(fixtureFile)
	check(t, err)
	t.Cleanup(func() { _ = archive.Close() })
	r := &released{files: archive}
	check(t, json.Unmarshal(r.read(t, "fixture.json"), &r.fixture))
	r.site.start(t)
	return r
}

func (r *released) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := fs.ReadFile(r.files, name)
	check(t, err)
	return data
}

// sqliteFile unpacks one of the two SQLite files into a directory.
func (r *released) sqliteFile(t *testing.T, name, dir string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, r.read(t, name), 0o600))
	r.rejuvenate(t, "sqlite", path, `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type = 'BIGINT'`)
	return path
}

var psqlCommand = regexp.MustCompile(`(?m)^\\.*$`)

// install puts the release's data at a location, as the release left it.
func (r *released) install(t *testing.T, at storetest.Location) *proctest.Installation {
	t.Helper()
	if at.URL == "" {
		r.sqliteFile(t, store.SQLiteFile, at.Dir)
		return r.installEmpty(t, at)
	}
	db, err := sql.Open("pgx", at.URL)
	check(t, err)
	_, err = db.Exec(psqlCommand.ReplaceAllString(string(r.read(t, "postgres.sql")), ""))
	check(t, err)
	check(t, db.Close())
	r.rejuvenate(t, "pgx", at.URL, `SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public' AND data_type = 'bigint'`)
	return r.installEmpty(t, at)
}

func (*released) installEmpty(t *testing.T, at storetest.Location) *proctest.Installation {
	installation := proctest.Install(t, at)
	installation.Env = append(installation.Env, "ERRAND_SECRET_KEY="+fixtureKey)
	return installation
}

// rejuvenate moves every stored time on by the fixture's age, so that nothing in it has expired.
func (r *released) rejuvenate(t *testing.T, driver, source, listColumns string) {
	t.Helper()
	db, err := sql.Open(driver, source)
	check(t, err)
	defer db.Close()
	columns, err := db.Query(listColumns)
	check(t, err)
	var updates string
	for columns.Next() {
		var table, column string
		check(t, columns.Scan(&table, &column))
		if column == "at" || strings.HasSuffix(column, "_at") {
			updates += fmt.Sprintf("UPDATE %s SET %s = %[2]s + %d;", table, column, time.Since(r.WrittenAt).Milliseconds())
		}
	}
	check(t, columns.Err())
	_, err = db.Exec(updates)
	check(t, err)
}

func TestReleasedData(t *testing.T) {
	r := openReleased(t)
	t.Run("opens after an upgrade that is killed again and again", func(t *testing.T) {
		storetest.Locations(t, func(t *testing.T, at storetest.Location) {
			installation := r.install(t, at)
			killUntilItFinishes(t, installation, "workspaces", "list")
			r.requireWhole(t, installation)
		})
	})
	t.Run("is restored from its backup", func(t *testing.T) {
		storetest.Locations(t, func(t *testing.T, at storetest.Location) {
			installation := r.installEmpty(t, at)
			installation.Run("restore", r.sqliteFile(t, "backup.db", t.TempDir()))
			r.requireWhole(t, installation)
		})
	})
	t.Run("carries on without its secret key", func(t *testing.T) {
		storetest.Locations(t, func(t *testing.T, at storetest.Location) {
			installation := r.install(t, at)
			installation.Env = append(installation.Env, otherKey)
			r.resetKey(t, installation)
		})
	})
	t.Run("is exported without its secret key, once upgraded", func(t *testing.T) {
		installation := r.install(t, storetest.SQLite(t))
		installation.Run("workspaces", "list")
		installation.Env = append(installation.Env, otherKey)
		if exported := installation.Run("export", "companies"); !strings.Contains(exported, "Bloom") {
			t.Errorf("the export is %s", exported)
		}
		r.resetKey(t, installation).Get("/agents/"+r.Agent).OK().Has("tools_config.api_tools.tools.#.name", `["order","refund"]`)
	})
}

// killUntilItFinishes lets a command live a little longer each time. With more kills, the steps are smaller.
func killUntilItFinishes(t *testing.T, installation *proctest.Installation, args ...string) {
	t.Helper()
	for n, life := 0, 5*time.Millisecond; ; n, life = n+1, life+life*12/time.Duration(*kills) {
		command := installation.Command(args...)
		var output strings.Builder
		command.Stderr = &output
		check(t, command.Start())
		killer := time.AfterFunc(life, func() { _ = command.Process.Kill() })
		err := command.Wait()
		switch killed := !killer.Stop(); {
		case err == nil:
			t.Logf("it was killed %d times", n)
			return
		case !killed:
			t.Fatalf("%v: %s", err, &output)
		}
	}
}

func (r *released) requireWhole(t *testing.T, installation *proctest.Installation) {
	server := installation.Serve("--host-rate", "0")
	admin, person := server.Client(r.Key), server.Client(r.Person)
	for path, before := range r.Replies {
		requireSame(t, path, gjson.ParseBytes(before), gjson.Parse(person.Get(path).OK().Body))
	}
	finished(t, admin, r.Unfinished).Has("status", `"answered"`).Has("records", "30").Has("spend_usd", "0.0003")
	for _, card := range r.Cards {
		person.Post("/approvals/"+card+"/approve", "{}").OK()
	}
	admin.Get("/companies?filter="+`[{"field":"city","value":"Oslo"}]`).OK().Has("total", "1")
	admin.Get("/contacts?query=%2B14155550111").OK().Has("total", "1")
	admin.Post("/agents/"+r.Agent+"/tools/order", `{"arguments": {"id": "8"}}`).OK().Has("ok", "true")
	for i, qualified := range []string{"20", "6"} {
		run := admin.Post("/monitors/"+r.Watched[i]+"/check", nil).OK().Get("session_id").Str
		finished(t, admin, run).Has("qualified", qualified).Has("diff.added", "0").Has("diff.removed", "0").Has("diff.changed", "0")
	}
	admin.Post("/sessions/"+r.Runs[0]+"/follow-up", `{"text": "which of those is the most expensive?"}`).OK().Has("rows.0.title", `"Kettle K9"`)
	checkLedger(t, admin)

	backup := filepath.Join(t.TempDir(), "backup.db")
	installation.Run("backup", backup)
	if stored, err := os.ReadFile(backup); err != nil || strings.Contains(string(stored), storedQuery) {
		t.Errorf("a new backup holds the secret of a stored address (%v)", err)
	}
}

// reworded are members whose text a later release may change.
var reworded = []string{"summary", "warnings", "evidence", "note"}

// requireSame wants all that a reply held before. It may hold more, and its times and links have moved.
func requireSame(t *testing.T, path string, before, now gjson.Result) {
	t.Helper()
	if before.IsArray() && len(before.Array()) != len(now.Array()) {
		t.Errorf("%s was %.300s, and is %.300s", path, before.Raw, now.Raw)
		return
	}
	if before.Type != gjson.JSON {
		if before.String() != now.String() && !strings.Contains(before.Str, storedQuery) {
			t.Errorf("%s was %s, and is %s", path, before.Raw, now.Raw)
		}
		return
	}
	for key, value := range before.ForEach {
		name := key.String()
		moved := name == "at" || strings.HasSuffix(name, "_at") || strings.HasSuffix(name, "_url")
		if !moved && !slices.Contains(reworded, name) {
			requireSame(t, path+" "+name, value, now.Get(gjson.Escape(name)))
		}
	}
}

const otherKey = "ERRAND_SECRET_KEY=the key that replaces the lost one"

func (r *released) resetKey(t *testing.T, installation *proctest.Installation) *apptest.Client {
	if _, err := installation.Try("rotate-key", "--new-secret-key", "yet another secret key"); err == nil || !strings.Contains(err.Error(), "reset-key") {
		t.Errorf("with another key: %v", err)
	}
	installation.Run("reset-key", "--drop-credentials")
	if _, err := installation.Try("reset-key", "--drop-credentials"); err == nil || !strings.Contains(err.Error(), "nothing was dropped") {
		t.Errorf("with a key that works: %v", err)
	}
	person := installation.Serve("--host-rate", "0").Client(r.Person)
	for path := range r.Replies {
		person.Get(path).OK()
	}
	person.Get("/webhooks").Has("webhooks.0.enabled", "false")
	finished(t, person, r.Unfinished).Has("records", "30")
	return person
}
