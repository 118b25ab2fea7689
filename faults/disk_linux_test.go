package faults

import (
	"testing"

	"golang.org/x/sys/unix"

	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

func TestFullDisk(t *testing.T) {
	storetest.Locations(t, func(t *testing.T, at storetest.Location) {
		installation := proctest.Install(t, at)
		server := installation.Serve()
		admin := server.Client(installation.AdminKey())
		shop, waitUntilAsked, release := heldShop(t)
		run := startRun(admin, shop)
		waitUntilAsked()

		free := fillDisk(t, at, server)
		release()
		admin.Post("/credits", `{"amount_usd":1}`).Refused(503, "full")
		admin.Get("/whoami").OK().Has("balance_usd", "9.9999")

		free()
		admin.Post("/credits", `{"amount_usd":1}`).OK()
		requireWholeRun(t, admin, run)
		admin.Get("/audit?operation=add_credit").Has("entries.#.outcome", `["ok","unavailable"]`)
	})
}

// fillDisk needs no privilege. The kernel refuses SQLite's writes, by a limit on
// file size; PostgreSQL raises the error that it has for a full disk, by triggers.
func fillDisk(t *testing.T, at storetest.Location, server *proctest.Process) (free func()) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if at.URL == "" {
		limit := func(size uint64) {
			check(unix.Prlimit(server.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
		}
		limit(0)
		return func() { limit(unix.RLIM_INFINITY) }
	}
	db := at.Open(t)
	exec := func(statement string) {
		_, err := db.Exec(t.Context(), statement)
		check(err)
	}
	const refuse = `CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS `
	exec(refuse + `'BEGIN RAISE disk_full; END'`)
	for _, table := range []string{"ledger", "audit", "runs"} {
		exec(`CREATE TRIGGER refuse BEFORE INSERT OR UPDATE ON ` + table + ` EXECUTE FUNCTION refuse()`)
	}
	return func() { exec(refuse + `'BEGIN RETURN NULL; END'`) }
}
