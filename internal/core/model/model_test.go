package model_test

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/core/model/modeltest"
)

const dollar = money.USD(1_000_000)

var hello = model.Request{Messages: []model.Message{model.User("hello")}}

func TestToolRoundTrip(t *testing.T) {
	c := modeltest.New(t, modeltest.Script(modeltest.Call("look", `{"id":7}`), modeltest.Say("Seven."))).Client()
	req := model.Request{Messages: hello.Messages, Tools: []model.Tool{{Name: "look", Parameters: []byte(`{"type":"object"}`)}}}
	first, err := c.Chat(t.Context(), req, dollar)
	if err != nil || len(first.Message.ToolCalls) != 1 || first.Cost <= 0 || first.Cost > c.WorstCase(req) {
		t.Fatalf("got %+v, %v", first, err)
	}
	req.Messages = append(req.Messages, first.Message, model.Result(first.Message.ToolCalls[0], "7"))
	if second, err := c.Chat(t.Context(), req, dollar); err != nil || second.Message.Content != "Seven." {
		t.Fatalf("got %+v, %v", second, err)
	}
}

func TestNoCallPastTheBudget(t *testing.T) {
	server := modeltest.New(t, modeltest.Script(modeltest.Say("hi")))
	c := server.Client()
	reply, err := c.Chat(t.Context(), hello, c.WorstCase(hello)-1)
	if !errors.Is(err, model.ErrBudget) || reply.Cost != 0 || len(server.Requests()) != 0 {
		t.Fatalf("got %+v, %v after %d requests", reply, err, len(server.Requests()))
	}
}

func TestANoticeCanStopACall(t *testing.T) {
	server := modeltest.New(t, modeltest.Script(modeltest.Say("hi")))
	var told money.USD
	ctx := model.WithNotice(t.Context(), func(worst money.USD) error {
		told = worst
		return io.ErrClosedPipe
	})
	if _, err := server.Client().Chat(ctx, hello, dollar); !errors.Is(err, io.ErrClosedPipe) || told != server.Client().WorstCase(hello) || len(server.Requests()) > 0 {
		t.Errorf("got %v after a notice of %v", err, told)
	}
}

func TestRetries(t *testing.T) {
	for status, attempts := range map[int]int{429: 3, 503: 3, 400: 1, 402: 1} {
		server := modeltest.New(t, modeltest.Script(modeltest.Reply{Status: status, Text: "no, " + modeltest.Key}))
		reply, err := server.Client().Chat(t.Context(), hello, dollar)
		if err == nil || !strings.HasSuffix(err.Error(), "no, **********") || reply.Cost != 0 || len(server.Requests()) != attempts {
			t.Errorf("%d: got %+v, %v after %d requests", status, reply, err, len(server.Requests()))
		}
	}
}

func TestAReasoningModelGetsItsOwnCap(t *testing.T) {
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if r.MaxTokens > 0 {
			return modeltest.Reply{Status: 400, Text: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}
		}
		return modeltest.Say(strings.Repeat("word ", 5000))
	})
	c := server.Client()
	for range 2 {
		if reply, err := c.Chat(t.Context(), hello, dollar); err != nil || !reply.Cut {
			t.Fatalf("got %+v, %v", reply, err)
		}
	}
	if n := len(server.Requests()); n != 3 {
		t.Errorf("made %d requests, want 3", n)
	}
}

func TestOtherServersReplies(t *testing.T) {
	const said, worstCase = `"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]`, -1
	for _, tc := range []struct {
		name, body string
		status     int
		cost       money.USD
		err        string
	}{
		{"thinking tokens", `{` + said + `,"usage":{"prompt_tokens":10,"completion_tokens":1,"total_tokens":30}}`, 200, 330, ""},
		{"reported cost", `{` + said + `,"usage":{"prompt_tokens":10,"cost":0.0005}}`, 200, 500, ""},
		{"cost past the budget", `{` + said + `,"usage":{"cost":9}}`, 200, dollar, ""},
		{"no usage", `{` + said + `}`, 200, worstCase, ""},
		{"error under 200", `{"error":{"code":502,"message":"upstream"},"usage":{"cost":0}}`, 200, 0, "failed: upstream"},
		{"refusal", `{"choices":[{"message":{"content":null,"refusal":"No."}}],"usage":{"prompt_tokens":1}}`, 200, 3, "declined: No."},
		{"error in an array", `[{"error":{"code":400,"message":"bad schema"}}]`, 400, 0, "HTTP 400: bad schema"},
		{"web page", `<html>`, 200, worstCase, "check --model-url"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(tc.status)
			_, _ = io.WriteString(w, tc.body)
		}))
		c := model.New(model.Settings{Model: "m", ModelURL: server.URL, ModelKey: "secret"}, server.Client())
		reply, err := c.Chat(t.Context(), hello, dollar)
		server.Close()
		if tc.cost == worstCase {
			tc.cost = c.WorstCase(hello)
		}
		if reply.Cost != tc.cost || (err == nil) != (tc.err == "") || err != nil && !strings.Contains(err.Error(), tc.err) {
			t.Errorf("%s: got %v, %v; want %v, %q", tc.name, reply.Cost, err, tc.cost, tc.err)
		}
	}
}

func TestARequestThatNeverLeftCostsNothing(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	distrusting := &http.Client{Transport: &http.Transport{}}
	reply, err := model.New(model.Settings{Model: "m", ModelURL: server.URL, ModelKey: "secret"}, distrusting).Chat(t.Context(), hello, dollar)
	if err == nil || !strings.Contains(err.Error(), "cannot be reached") || reply.Cost != 0 {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestJSON(t *testing.T) {
	type answer struct {
		N int `json:"n"`
	}
	for said, want := range map[string]int{`{"n":4}`: 4, "<think>{n}?</think>```json\n{\"n\":5}\n```": 5, `{"n":"four"}`: 0, "Sorry.": 0} {
		server := modeltest.New(t, modeltest.Script(modeltest.Say(said)))
		got, cost, err := model.JSON[answer](t.Context(), server.Client(), "Count.", "abcd", dollar)
		if got.N != want || (err == nil) != (want > 0) || cost == 0 {
			t.Errorf("%q: got %+v, %v, %v", said, got, cost, err)
		}
		if format := string(server.Requests()[0].ResponseFormat); !strings.Contains(format, `"additionalProperties":false`) {
			t.Errorf("the schema is not strict: %s", format)
		}
	}
}

func TestSettings(t *testing.T) {
	if model.New(model.Settings{}, nil) != nil || !model.New(model.Settings{Model: "m"}, nil).Free() {
		t.Error("want no client without a model, and a free one without a key")
	}
	for _, bad := range []model.Settings{
		{Model: "m", ModelURL: "localhost:11434"}, {Model: "m", ModelURL: "https://api.openai.com/v1"}, {Model: "m", ModelURL: "http://a.test", ModelInputPrice: new(-1.0)},
	} {
		if bad.Validate() == nil {
			t.Errorf("%+v is taken", bad)
		}
	}
}
