package records_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/store"
)

// Writes that wait together share a transaction, and those that are refused take nothing from the others.
func TestWritesAtOnceEachGetTheirOwnAnswer(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		const names, tries = 20, 3
		counter := path("companies", create(s.Client, "companies", object{"name": "Counter", "employees": 0}))
		var created [names][tries]apptest.Reply
		var swapped [names]apptest.Reply
		var callers sync.WaitGroup
		err := s.DB.Tx(t.Context(), func(tx *store.Tx) error { // the first write waits for this, and the others for it
			_, err := tx.Exec(t.Context(), `UPDATE record_spaces SET revision = revision`)
			for n := range names {
				for try := range tries {
					callers.Go(func() {
						created[n][try] = s.Post("/companies", object{"fields": object{"name": fmt.Sprint("Firm ", n)}})
					})
				}
				callers.Go(func() {
					swapped[n] = s.Do("PATCH", counter, object{"fields": object{"employees": n + 1}, "expected": object{"employees": 0}})
				})
			}
			return err
		})
		if callers.Wait(); err != nil {
			t.Fatal(err)
		}
		winners := 0
		for n := range names {
			stored := s.Call("search_companies", object{"filter": []object{{"field": "name", "value": fmt.Sprint("Firm ", n)}}}).Has("total", "1")
			for _, reply := range created[n] {
				if reply.Status == http.StatusCreated {
					winners++
					reply.Has("id", stored.Get("companies.0.id").Raw)
				} else {
					reply.Refused(http.StatusConflict, "The company "+stored.Get("companies.0.id").Raw+" has")
				}
			}
			if swapped[n].Status == http.StatusOK {
				winners++
				s.Get(counter).Has("employees", fmt.Sprint(n+1))
			} else {
				swapped[n].Refused(http.StatusConflict, "has changed since")
			}
		}
		if winners != names+1 {
			t.Errorf("%d writes succeeded, want %d", winners, names+1)
		}
		s.Get("/companies?query=f").Has("total", fmt.Sprint(names))
		s.Get(counter+"/history").Has("total", "2")
	})
}
