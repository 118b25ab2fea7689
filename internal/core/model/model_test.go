package model_test

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/base/money"
	"errand/internal/core/model"
	"errand/internal/core/model/modeltest"
)

const dollar = money.USD(1_000_000)

var hello = model.Request{Messages: []model.Message{model.User("hello")}}

func TestToolRoundTrip(t *testing.T) {
	thoughtful := modeltest.Call("look", `{"id":7}`)
	thoughtful.Reasoning = "I should look."
	c := modeltest.New(t, modeltest.Script(thoughtful, modeltest.Say("Seven."))).Client()
	req := model.Request{Messages: hello.Messages, Tools: []model.Tool{{Name: "look", Parameters: []byte(`{"type":"object"}`)}}}
	first, err := c.Chat(t.Context(), req, dollar)
	if err != nil || len(first.Message.ToolCalls) != 1 || first.Cost <= 0 || first.Cost > c.MinBudget(req) {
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
	reply, err := c.Chat(t.Context(), hello, c.MinBudget(hello)-1)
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
	if _, err := server.Client().Chat(ctx, hello, dollar); !errors.Is(err, io.ErrClosedPipe) || told != server.Client().WorstCase(hello, dollar) || len(server.Requests()) > 0 {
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
		return modeltest.Say(strings.Repeat("word ", 50_000))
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

func TestTheReplyCapFollowsTheBudgetAndTheModel(t *testing.T) {
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if r.MaxTokens > 8192 {
			return modeltest.Reply{Status: 400, Text: "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"}
		}
		return modeltest.Say("hi")
	})
	c := server.Client()
	for _, tc := range []struct {
		budget      money.USD
		least, most int
	}{{c.MinBudget(hello), 2000, 2000}, {dollar / 50, 4500, 5000}, {dollar, 8000, 8192}} {
		_, err := c.Chat(t.Context(), hello, tc.budget)
		sent := server.Requests()
		if got := sent[len(sent)-1].MaxTokens; err != nil || got < tc.least || got > tc.most {
			t.Errorf("with %v the cap was %d: %v", tc.budget, got, err)
		}
	}
}

func TestALongPromptDoesNotShortenLaterReplies(t *testing.T) {
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if len(r.Last().Content)/4+r.MaxTokens > 40_000 {
			return modeltest.Reply{Status: 400, Text: "This model's maximum context length is 40000 tokens. Reduce max_tokens."}
		}
		return modeltest.Say(strconv.Itoa(r.MaxTokens))
	})
	c := server.Client()
	long, err := c.Chat(t.Context(), model.Request{Messages: []model.Message{model.User(strings.Repeat("word", 35_000))}}, dollar)
	short, _ := c.Chat(t.Context(), hello, dollar)
	if err != nil || long.Message.Content != "4000" || short.Message.Content != "32000" {
		t.Errorf("the caps were %s and %s: %v", long.Message.Content, short.Message.Content, err)
	}
}

// answering is a transport that records a request's body, and dials nothing.
type answering struct{ sent []byte }

func (a *answering) RoundTrip(r *http.Request) (*http.Response, error) {
	a.sent, _ = io.ReadAll(r.Body)
	w := httptest.NewRecorder()
	_, _ = w.WriteString(`{"choices":[{"message":{"content":"hi"}}]}`)
	return w.Result(), nil
}

func TestAnOperatorsRoutingForOpenRouterIsKept(t *testing.T) {
	var transport answering
	settings := model.Settings{Model: "m", ModelURL: "https://openrouter.ai/api/v1", ModelExtra: `{"provider":{"data_collection":"deny"}}`}
	_, err := model.New(settings, &http.Client{Transport: &transport}).Chat(t.Context(), hello, dollar)
	if got := gjson.GetBytes(transport.sent, "provider.[data_collection,require_parameters]").Raw; err != nil || got != `["deny",true]` {
		t.Errorf("sent %s: %v", transport.sent, err)
	}
}

func TestAModelThatTakesToolsOnlyWithoutReasoning(t *testing.T) {
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if len(r.Tools) > 0 && r.ReasoningEffort != "none" {
			return modeltest.Reply{Status: 400, Text: "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions."}
		}
		return modeltest.Say(r.ReasoningEffort)
	})
	server.Settings.ModelExtra = `{"reasoning_effort": "high"}`
	c := server.Client()
	withTools, err := c.Chat(t.Context(), model.Request{Messages: hello.Messages, Tools: []model.Tool{{Name: "look"}}}, dollar)
	without, _ := c.Chat(t.Context(), hello, dollar)
	if err != nil || withTools.Message.Content != "none" || without.Message.Content != "high" {
		t.Errorf("got %+v and %+v, %v", withTools, without, err)
	}
}

func TestOpenRoutersErrorInASuccessIsFreeUnlessItReportsUsage(t *testing.T) {
	const failure = `"error":{"code":502,"message":"Provider returned error","metadata":{"raw":"overloaded"}}`
	for body, cost := range map[string]money.USD{
		`{` + failure + `}`: 0,
		`{"choices":[{"finish_reason":"error",` + failure + `}],"usage":{"prompt_tokens":9,"cost":0.000009}}`: 9,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		reply, err := model.New(model.Settings{Model: "m", ModelURL: server.URL, ModelKey: "secret-key"}, server.Client()).Chat(t.Context(), hello, dollar)
		if err == nil || !strings.HasSuffix(err.Error(), "overloaded") || reply.Cost != cost {
			t.Errorf("%s cost %v: %v", body, reply.Cost, err)
		}
		server.Close()
	}
}

func TestOllamasSilentCutIsNoticed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"system_fingerprint":"fp_ollama","choices":[{"message":{"content":"hi"}}],"usage":{"prompt_tokens":4000}}`)
	}))
	defer server.Close()
	c := model.New(model.Settings{Model: "m", ModelURL: server.URL}, server.Client())
	for _, tc := range []struct {
		words, earlier int
		cut            bool
	}{{3200, 3000, false}, {9000, 0, true}, {4500, 4000, true}} {
		_, err := c.Chat(t.Context(), model.Request{Messages: []model.Message{model.User(strings.Repeat("word ", tc.words))}, EarlierTokens: tc.earlier}, 0)
		if (err != nil) != tc.cut || tc.cut && !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
			t.Errorf("%+v: got %v", tc, err)
		}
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
		{"own provider key", `{` + said + `,"usage":{"cost":0,"is_byok":true,"cost_details":{"upstream_inference_cost":0.002}}}`, 200, 2000, ""},
		{"own key, price not given", `{` + said + `,"usage":{"prompt_tokens":10,"cost":0,"is_byok":true}}`, 200, 30, ""},
		{"OpenRouter's key", `{` + said + `,"usage":{"cost":0.002,"is_byok":false,"cost_details":{"upstream_inference_cost":0.002}}}`, 200, 2000, ""},
		{"the provider's own words", `{"error":{"message":"Provider returned error","metadata":{"raw":"no such\n field"}}}`, 400, 0, "error: no such field"},
		{"only reasoning", `{"choices":[{"message":{"content":null},"finish_reason":"length"}],"usage":{"prompt_tokens":1}}`, 200, 3, "on reasoning"},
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
			tc.cost = c.WorstCase(hello, dollar)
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
		{Model: "m", ModelURL: "http://a.test", ModelExtra: "low"}, {Model: "m", ModelURL: "http://a.test", ModelExtra: `{"n": 4}`},
	} {
		if bad.Validate() == nil {
			t.Errorf("%+v is taken", bad)
		}
	}
}
