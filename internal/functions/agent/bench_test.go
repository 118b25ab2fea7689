package agent_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/store/storetest"
)

func manyFunctions(count int, url string) []string {
	functions := make([]string, count)
	for i := range functions {
		functions[i] = lookup(fmt.Sprint("f", i), url)
	}
	return functions
}

// BenchmarkCall is a call from the gate to a loopback API and back. The API's own work is counted too.
func BenchmarkCall(b *testing.B) {
	for _, size := range []struct{ functions, rows int }{{1, 10}, {1000, 10}, {1, 2200}} {
		reply := []byte("[" + strings.Repeat(`{"id":12345,"status":"ready"},`, size.rows) + "{}]")
		b.Run(fmt.Sprintf("functions=%d/bytes=%d", size.functions, len(reply)), func(b *testing.B) {
			api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(reply) }))
			defer api.Close()
			s := apptest.Start(b, storetest.SQLite(b))
			id, caller := idOf(newAgent(s.Client, manyFunctions(size.functions, api.URL)...)), s.Operator(access.DefaultWorkspace)
			for b.ReportAllocs(); b.Loop(); {
				tools, err := s.Agents.Toolset(b.Context(), caller.Space, id)
				if err != nil {
					b.Fatal(err)
				}
				request := &op.Request{Caller: caller, Via: op.ViaMCP, Agent: id, Input: []byte(`{"id":"ORD-1"}`)}
				if result := s.Gate.CallTool(b.Context(), tools.Tool("f0"), request); result.Err != nil {
					b.Fatal(result.Err)
				}
			}
		})
	}
}

// BenchmarkEdit replaces one function among many, and makes the first listing after that.
func BenchmarkEdit(b *testing.B) {
	for _, count := range []int{100, 1000, 5000} {
		b.Run(fmt.Sprint("functions=", count), func(b *testing.B) {
			s := apptest.Start(b, storetest.SQLite(b))
			functions := manyFunctions(count, "https://a.test")
			path := newAgent(s.Client, functions...)
			for b.Loop() {
				s.Post(path+"/functions", `{"replace": true, "functions": [`+functions[0]+`]}`).OK()
				s.At(path+"/mcp").RPC("tools/list", nil).OK()
			}
		})
	}
}
