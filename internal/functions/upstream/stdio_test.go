//go:build unix

package upstream_test

import (
	"testing"

	"errand/internal/base/memory"
)

// scripted is a command with one tool, run, whose result is the text that a shell script prints.
func scripted(script string) string {
	return `while read -r line; do
		id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
		case $line in
		*'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}}';;
		*tools/list*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"tools":[{"name":"run","inputSchema":{"type":"object","properties":{"tags":{"type":"array"}}}}]}}';;
		*tools/call*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"content":[{"type":"text","text":"'"$(` + script + `)"'"}]}}';;
		esac
	done`
}

func TestAChildsLargeReplyWaitsForMemory(t *testing.T) {
	t.Parallel()
	s := withCommand(t, scripted(`head -c 400000 /dev/zero | tr '\0' x`))
	path, tools := connect(s.Client, `"command": "local", "needs_approval": false`)
	says(t, result(tools, "run", `{}`), "xxx")

	const wholeBudget = 1 << 40
	all, err := memory.Reserve(s.Gate.Memory.For(t.Context(), -1), wholeBudget) // so the call has given its share back
	if err != nil {
		t.Fatal(err)
	}
	timeout := func(seconds string) {
		s.Post(path+"/servers", `{"name": "shop", "command": "local", "needs_approval": false, "replace": true, "timeout_s": `+seconds+`}`).OK()
	}
	timeout("1")
	says(t, result(tools, "run", `{}`), "did not answer within")
	all.Release()
	timeout("60")
	says(t, result(tools, "run", `{}`), "xxx")
}

func TestAServersSchemaIsServedAsStrictClientsNeedIt(t *testing.T) {
	t.Parallel()
	_, tools := connect(withCommand(t, scripted("true")).Client, `"command": "local"`)
	if listed := tools.RPC("tools/list", `{}`); !listed.Get("result.tools.0.inputSchema.properties.tags.items").Exists() {
		t.Errorf("an array has no items in %s", listed.Body)
	}
}
