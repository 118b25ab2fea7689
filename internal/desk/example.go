package desk

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"errand/internal/base/money"
	"errand/internal/core/model"
)

// example stands in for the model in test mode, which reaches no network. Whatever is asked, it plays the two turns of
// one recorded exchange. The rest is real: the job, the tool call on test data, the citations and the play money.
type example struct{}

const (
	examplePrice = money.Dollar / 1000
	exampleTool  = "search_companies"
	exampleIntro = `Test mode calls no model. This is its recorded example, an answer to "Which companies do we have?". `
)

func (example) Name() string                                 { return "example" }
func (example) MinBudget(model.Request) money.USD            { return examplePrice }
func (example) WorstCase(model.Request, money.USD) money.USD { return examplePrice }

func (example) Chat(_ context.Context, request model.Request, _ money.USD) (model.Reply, error) {
	reply := model.Reply{Message: model.Assistant(""), Cost: examplePrice}
	switch last := request.Messages[len(request.Messages)-1]; {
	case last.ToolCallID != "":
		found := gjson.Parse(last.Content)
		reply.Message.Content = fmt.Sprintf("%sThe count is %d.", exampleIntro, found.Get("total").Int())
		for _, company := range found.Get("companies").Array() {
			reply.Message.Content += fmt.Sprintf("\n- %s [company:%s]", company.Get("name"), company.Get("id"))
		}
	case slices.ContainsFunc(request.Tools, func(tool model.Tool) bool { return tool.Name == exampleTool }):
		reply.Message.ToolCalls = []model.ToolCall{{ID: "example", Type: "function", Function: model.Function{Name: exampleTool, Arguments: `{"limit":3}`}}}
	default:
		reply.Message.Content = exampleIntro + "I cannot tell: this key does not let me read companies."
	}
	return reply, nil
}
