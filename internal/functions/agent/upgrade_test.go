package agent_test

import (
	"context"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/functions/agent"
)

func inTx(t *testing.T, s *apptest.Server, steps ...func(context.Context, *store.Tx) error) {
	t.Helper()
	for _, step := range steps {
		if err := s.DB.Tx(t.Context(), func(tx *store.Tx) error { return step(t.Context(), tx) }); err != nil {
			t.Fatal(err)
		}
	}
}

func TestUpgradedCardsKnowTheirAgentAndAgentsOutliveTheKey(t *testing.T) {
	t.Parallel()
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		path := newAgent(s.Client, refund("https://a.test", gated), lookup("find", "http://127.0.0.1:1"))
		asReleased := func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.Exec(ctx, `UPDATE approvals SET agent = '', fingerprint = ''; UPDATE agents SET bare_config = ''`)
			return err
		}
		callRefund(s.Client, path, `{"id": "1"}`, `{"from_number": "5"}`)
		inTx(t, s, asReleased)
		twin := callRefund(s.Client, path, `{"id": "1"}`, `{"from_number": "5"}`).Get("body.approval_id").Raw
		steps := agent.UpgradeSteps(func(context.Context, *store.Tx) (*secret.Box, error) { return s.Box, nil })
		inTx(t, s, asReleased, steps["card_owners"], steps["agent_versions"])

		key := s.NewKey(access.NewKey{Agent: idOf(path)})
		callRefund(key, path, `{"id": "1"}`, `{"from_number": "5"}`).Has("body.approval_id", twin)
		key.At(path+"/mcp").Call("get_approval", `{"approval_id": `+twin+`}`).Has("status", `"pending"`)

		if bare, err := store.Value[string](t.Context(), s.DB, `SELECT bare_config FROM agents WHERE id = $1`, idOf(path)); err != nil || strings.Contains(bare, "hush") {
			t.Fatalf("the unsealed copy is %s, %v", bare, err)
		}
		inTx(t, s, func(ctx context.Context, tx *store.Tx) error { return agent.DropSecrets(ctx, tx, s.Box) })
		s.Get(path).Has("tools_config.api_tools.tools_params.find.api_token", `"**********"`).
			Has("tools_config.api_tools.tools_params.refund.needs_approval", "true")
		s.Get("/approvals/"+twin).Has("status", `"stale"`)
		s.Get(path+"/versions").Has("versions.#.version", "[3]")

		// A function must not go on without its credential, as someone else or as nobody.
		apptest.Eventually(t, "the agent is read again", func() bool {
			return strings.Contains(s.Post(path+"/tools/find", `{"arguments": {"id": "1"}}`).Body, "find lost its api_token")
		})
		s.Post(path+"/functions", `{"replace": true, "functions": [`+lookup("find", "http://127.0.0.1:1")+`]}`).OK()
		s.Post(path+"/tools/find", `{"arguments": {"id": "1"}}`).OK().Has("error", `"Connection error: connection refused"`)
	})
}
