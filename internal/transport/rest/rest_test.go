package rest_test

import (
	"net/http"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/op"
)

func TestBadRequestsNameTheirCause(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		s.As("").Get("/whoami").Refused(401, "Authorization: Bearer").Has("error.code", `"unauthorized"`)
		s.As("fn_live_wrong").Get("/whoami").Refused(401, "not valid")
		s.Post("/keys", `{"name":`).Refused(400, "not valid JSON")
		s.Post("/keys", `{"name":7}`).Refused(400, "name must be a string").Has("error.field", `"name"`)
		s.Post("/keys", `{"name":"`+strings.Repeat("x", op.DefaultMaxBody)+`"}`).Refused(413, "1048576 bytes")
		s.Get("/ledger?limit=many").Refused(400, "limit must be an integer")
		s.Get("/ledger?limit=1&limit=2").Refused(400, "more than once")
		s.Get("/ledger?page=2").Refused(400, `Unknown argument "page"`)
		s.Get("/ledger?ref=%zz").Refused(400, "query string")
		s.Get("/nowhere").Refused(404, "no such route")
		if allowed := s.Do(http.MethodPut, "/keys", nil).Refused(405, "GET or POST").Header.Get("Allow"); allowed != "GET, POST" {
			t.Errorf("Allow: %s", allowed)
		}
		s.As("").Get("/healthz").OK()
		s.As("").Get("/readyz").OK()
	})
}
