package agent

import (
	"context"
	"encoding/json"

	"errand/internal/function"
	"errand/internal/op"
)

// SampleName is the name of the agent that test mode starts with.
const SampleName = "Hearth support"

// AddSample gives a test space an agent whose API has recordings. Doing so again changes nothing.
func (s *Service) AddSample(ctx context.Context, operator *op.Caller) error {
	orders, transfer := function.TemplateFor(function.CustomTask), function.TemplateFor(function.TransferCall)
	orders.Value.APIToken = "Bearer sample-token"
	param := function.Members(transfer.Value.Param)
	param.Set(function.TransferNumberField, function.String("+12025550100"))
	transfer.Value.Param = param.JSON()
	functions, err := json.Marshal(function.Set{orders, transfer, function.TemplateFor(function.EndCall), function.TemplateFor(function.SendSMS)})
	if err != nil {
		return err
	}
	tools := ToolsEdit{APITools: functions, BuiltinTools: []string{"search_companies", "get_company"}}
	if _, err = s.create(ctx, operator, Edit{Name: SampleName, ToolsConfig: tools}); op.CodeOf(err) == op.CodeConflict {
		return nil
	}
	return err
}
