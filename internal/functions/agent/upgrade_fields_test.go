package agent_test

import (
	"context"
	"fmt"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/functions/agent"
)

func TestAFieldThatGotAMeaningKeepsHavingNone(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		api := newAPI(t)
		path := newAgent(s.Client, lookup("f", api.URL))
		old := fmt.Appendf(nil, `{"api_tools": {"tools": [{"name": "f"}], "tools_params": {"f":
			{"method": "GET", "url": %q, "credential": "hush", "credentials": "include", "response_headers": {"a": 1}}}}}`, api.URL)
		label := fmt.Sprintf("agent %d %s", s.Operator(access.DefaultWorkspace).Space, idOf(path))
		err := s.DB.Tx(t.Context(), func(tx *store.Tx) error {
			if _, err := tx.Exec(t.Context(), `UPDATE agents SET config = $1`, s.Box.Seal(old, label)); err != nil {
				return err
			}
			return agent.RenameAddedFields(t.Context(), tx, func(context.Context, *store.Tx) (*secret.Box, error) { return s.Box, nil })
		})
		if err != nil {
			t.Fatal(err)
		}
		s.Get(path).OK().Has("tools_config.api_tools.tools_params.f.unused_credential", `"`+secret.Mask+`"`)
		s.Post(path+"/tools/f", `{}`).Has("ok", "true")
	})
}
