package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

// migration is an installation that files are imported into.
type migration struct {
	*proctest.Installation
	t *testing.T
}

func newMigration(t *testing.T) migration {
	t.Helper()
	return migration{proctest.Install(t, storetest.SQLite(t)), t}
}

func (m migration) file(text string) string {
	m.t.Helper()
	path := filepath.Join(m.t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// load imports a file, and checks that a second import changes nothing.
func (m migration) load(object, text string) string {
	m.t.Helper()
	first := m.Run("import", object, m.file(text))
	if again := m.Run("import", object, m.file(text)); !strings.Contains(again, " 0 created, 0 updated") || strings.Contains(again, "New ") {
		m.t.Fatalf("%.200q imported again: %s", text, again)
	}
	return first
}

func (m migration) expect(object, path, want string, flags ...string) {
	m.t.Helper()
	exported := m.Run(append([]string{"export", object, "--format", "json"}, flags...)...)
	if got := gjson.Get(exported, path).Raw; got != want {
		m.t.Errorf("%s of %s\n got %s\nwant %s", path, object, got, want)
	}
}

func TestLinksSurviveCustomFieldsThatAreNamedLikeThem(t *testing.T) {
	m := newMigration(t)
	m.load("companies", "Record ID,Company name\n18234567001,Acme\n18234567002,Acme Labs\n")
	report := m.load("contacts", "Record ID,Email,Company Name,Associated Company,Associated Company IDs,Primary Associated Company ID\n"+
		"101,ann@acme.test,ACME typed,Acme Labs;Acme,18234567002;18234567001,18234567001\n102,bo@acme.test,,,,\n")
	if want := "New custom fields (3): Company Name, Associated Company IDs, Associated Company"; !strings.Contains(report, want) {
		t.Errorf("the report lacks %q: %s", want, report)
	}
	m.load("contacts", "Email,Company Name,Company name\ncy@acme.test,Acme Labs,Labs\n")
	m.load("contacts", "Email,Company Name\ndi@acme.test,Acme Labs\n")
	const links, linked = "#.[company_name,Company Name]", `[["Acme","ACME typed"],[null,null],["Acme Labs","Labs"],["Acme Labs","Acme Labs"]]`
	m.expect("contacts", links, linked)

	const deals = "Record ID,Deal Name,Associated Contact IDs\n"
	m.load("opportunities", deals+"1,First,101;102\n")
	m.load("opportunities", deals+"2,Second,102\n")
	m.expect("opportunities", "#.[contact_email,Associated Contact IDs]", `[["ann@acme.test","101;102"],["bo@acme.test","102"]]`)

	for _, format := range []string{"xlsx", "jsonl"} {
		other := newMigration(t)
		other.load("companies", m.Run("export", "companies", "--format", format))
		contacts := m.Run("export", "contacts", "--format", format)
		other.load("contacts", contacts)
		other.expect("contacts", links, linked)
		if back := m.load("contacts", contacts); !strings.Contains(back, "4 unchanged") {
			t.Errorf("%s imported back: %s", format, back)
		}
	}
}

func TestADealKeepsAllOfItsPeople(t *testing.T) {
	m := newMigration(t)
	m.load("opportunities", "Record ID,Record,Associated people > Name,Associated people > Email addresses\n1,Pilot,\"Ann,Bo\",\"ann@a.test,bo@a.test\"\n")
	m.expect("opportunities", "0.@values.@reverse.[1,0]", `["Ann,Bo","ann@a.test,bo@a.test"]`)
	m.expect("contacts", "#.[name,email]", `[["Ann","ann@a.test"]]`)
}

func TestAMappingCannotRetypeAField(t *testing.T) {
	m := newMigration(t)
	const file = "name,Seats\nA,many\n"
	m.load("companies", file)
	_, err := m.Try("import", "companies", m.file(file), "--map", "Seats=custom:Seats:number")
	if err == nil || !strings.Contains(err.Error(), "is of type text, not number") {
		t.Fatalf("got %v", err)
	}
}

func TestExportTakesCriteria(t *testing.T) {
	m := newMigration(t)
	m.load("opportunities", "Client,Value\nAcme,5\nAcme Labs,7\nAcme Two,1\nBloom,9\n")
	m.expect("opportunities", "#.company_name", `["Acme Labs","Acme"]`,
		"--query", "acme", "--filter", `[{"field": "amount", "op": "gt", "value": 2}]`, "--sort=-amount")
	if _, err := m.Try("export", "opportunities", "--filter", `[{"field": "amount", "operator": "gt"}]`); err == nil || !strings.Contains(err.Error(), "operator") {
		t.Fatalf("got %v", err)
	}
}
