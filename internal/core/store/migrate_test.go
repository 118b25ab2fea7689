package store_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

// schema/released.sum is sha256sum's output for every step that a release has shipped.
func TestReleasedStepsAreUnchangedAndNewOnesComeLast(t *testing.T) {
	released, last := map[string]bool{}, ""
	for line := range strings.Lines(string(must(os.ReadFile("schema/released.sum")))) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if got := fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile("schema/"+name)))); got != sum {
			t.Errorf("%s is released and must not change; append a step instead", name)
		}
		released["schema/"+name] = true
		if !strings.HasPrefix(name, "format1/") {
			last = max(last, "schema/"+name)
		}
	}
	for _, file := range must(filepath.Glob("schema/format1/*")) {
		if !released[filepath.ToSlash(file)] {
			t.Errorf("%s is no part of format 1; append a step instead", file)
		}
	}
	stepName := regexp.MustCompile(`^schema/20\d{12}_\w+(\.go)?\.sql$`)
	for _, file := range must(filepath.Glob("schema/*.sql")) {
		file = filepath.ToSlash(file)
		if !stepName.MatchString(file) || !released[file] && file < last {
			t.Errorf("%s must be named YYYYMMDDhhmmss_what.sql, and be later than every released step", file)
		}
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	at := storetest.SQLite(t)
	must(at.Open(t).Exec(t.Context(), `INSERT INTO schema_versions (version_id, is_applied) VALUES (29990101000000, TRUE)`))
	if _, err := store.OpenSQLite(t.Context(), at.Dir, nil); err == nil || !strings.Contains(err.Error(), "newer errand") {
		t.Errorf("got %v", err)
	}
}

func TestReplacedTextIsGoneFromTheFilesAfterAnUpgrade(t *testing.T) {
	at := storetest.SQLite(t)
	db := at.Open(t)
	must(db.Exec(t.Context(), `CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES (replace(hex(zeroblob(5000)), '00', 'old-key')); DELETE FROM notes;
		INSERT INTO workspaces (name, created_at) VALUES ('in use', 0); PRAGMA user_version = 0`))
	isInFiles := func() bool {
		return slices.ContainsFunc(must(filepath.Glob(filepath.Join(at.Dir, store.SQLiteFile+"*"))), func(file string) bool {
			return strings.Contains(string(must(os.ReadFile(file))), "old-keyold-key")
		})
	}
	if err := db.Close(); err != nil || !isInFiles() {
		t.Fatalf("nothing is left to remove: %v", err)
	}
	at.Open(t)
	if isInFiles() {
		t.Error("the deleted text can still be read")
	}
}
