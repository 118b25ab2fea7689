package upstream

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"errand/internal/base/fit"
	"errand/internal/functions/credential"
)

// FuzzResult requires whatever a server answers to become a bounded result that the SDK's client accepts.
func FuzzResult(f *testing.F) {
	f.Add([]byte(`{"content":[{"type":"text","text":"a\ud83d"},{"type":"image","data":"AAEC","mimeType":"image/png"},{"type":"video"}],"structuredContent":{"a": 1}}`))
	f.Add([]byte(`{"content":[{"type":"resource","resource":{"uri":"a:b","blob":"AA=="}},{"type":"resource_link","uri":"a:b","name":"b"}],"structuredContent":[1]}`))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		a, err := decodeAnswer(encoded)
		if err != nil {
			return
		}
		result := (&client{transport: new(credential.Transport)}).result(a)
		whole, err := json.Marshal(map[string]any{"content": result.Blocks, "structuredContent": result.Structured})
		if err == nil {
			err = json.Unmarshal(whole, new(mcp.CallToolResult))
		}
		if err != nil || len(result.Body) > fit.Reply {
			t.Errorf("%s gives %s: %v", encoded, whole, err)
		}
	})
}
