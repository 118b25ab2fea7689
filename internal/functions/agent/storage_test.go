package agent_test

import (
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
)

func TestTheCopyForALostKeyHoldsNothingThatCouldBeOne(t *testing.T) {
	s := apptest.Start(t, storetest.SQLite(t))
	s.Post("/agents", `{"name": "Chat", "tools_config": {"api_tools": {"tools": [{"name": "post", "description": "Post."}],
		"tools_params": {"post": {"method": "POST", "url": "https://chat.example/services/T01/hush4Xk29LmQp7Zr81Vt?code=hush8Jd73KsWq92Bn"}}}}}`).OK()
	bare, err := store.Value[string](t.Context(), s.DB, `SELECT bare_config FROM agents WHERE name = 'Chat'`)
	if err != nil || strings.Contains(bare, "hush") || !strings.Contains(bare, "https://chat.example/services/T01/") {
		t.Errorf("got %s, %v", bare, err)
	}
}
