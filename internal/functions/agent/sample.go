package agent

import (
	"context"
	"encoding/json"

	"errand/internal/core/op"
	"errand/internal/functions/request"
)

// SampleName is the name of the agent that test mode starts with.
const SampleName = "Hearth support"

// AddSample gives a test space an agent whose API has recordings. Doing so again changes nothing.
func (s *Service) AddSample(ctx context.Context, operator *op.Caller) error {
	orders, transfer := request.TemplateFor(request.CustomTask), request.TemplateFor(request.TransferCall)
	orders.Value.APIToken = "Bearer sample-token"
	param := request.Members(transfer.Value.Param)
	param.Set(request.TransferNumberField, request.String("+12025550100"))
	transfer.Value.Param = param.JSON()
	functions, err := json.Marshal(request.Set{orders, transfer, request.TemplateFor(request.EndCall), request.TemplateFor(request.SendSMS)})
	if err != nil {
		return err
	}
	tools := ToolsEdit{APITools: functions, BuiltinTools: []string{"search_companies", "get_company"}}
	if _, err = s.create(ctx, operator, Edit{Name: SampleName, ToolsConfig: tools}); op.CodeOf(err) == op.CodeConflict {
		return nil
	}
	return err
}
