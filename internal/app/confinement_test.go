package app_test

import (
	"strings"
	"testing"

	"errand/internal/app"
	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/model/modeltest"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

// Records are the workspace's, and an agent reads them by listing their tools. All else is private to whoever made it.
func TestNoBuiltinShowsAnAgentWhatOthersMade(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Script(modeltest.Say(canary)))
	s := apptest.Start(t, storetest.SQLite(t), func(c *app.Config) { c.Model = model.Settings })
	w := walker{t, s.Gate, furnish(t, s, s.SignIn(op.Owner))}
	key := s.NewKey(access.NewKey{Agent: s.Post("/agents", `{"name": "public"}`).OK().Get("id").Str})
	caller, err := s.Access.Authenticate(t.Context(), key.Token)
	if err != nil {
		t.Fatal(err)
	}
	const ownWork = op.ResearchView | op.ResearchRun | op.DeskChat | op.ChangesPropose
	for _, o := range s.Gate.Tools() {
		if readsRecords := o.Provenance == op.CRMRecord && o.Scopes&ownWork == 0; readsRecords {
			continue
		}
		text, code := w.call(caller, o)
		if strings.Contains(text, canary) || namesStoredThing(o) && code != op.CodeNotFound {
			t.Errorf("%s answers %s %.300s", o.Name, code, text)
		}
	}
}
