package dashboard

import (
	"slices"
	"strings"

	"errand/internal/core/access"
	"errand/internal/core/approval"
	"errand/internal/core/audit"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/core/webhook"
	"errand/internal/desk"
	"errand/internal/functions/agent"
	"errand/internal/functions/telephony"
	"errand/internal/records"
	"errand/internal/records/record"
	"errand/internal/research"
	"errand/internal/research/monitor"
)

// A place is a link of the navigation. It is shown to those who may call its operation.
type place struct {
	Label, Path, Icon string
	operation         string
	// Heading starts a group.
	Heading string
	Current bool
}

var sections = []place{
	{Label: "Home", Icon: "home"},
	{Label: "Approvals", Path: "/approvals", Icon: "check", operation: string(approval.ListApprovalsOp)},
	{Label: "Functions", Path: "/functions", Icon: "code", operation: string(agent.ListAgentsOp), Heading: "Tools"},
	{Label: "Research", Path: "/research", Icon: "search", operation: string(research.ListSessionsOp)},
	{Label: "Monitors", Path: "/monitors", Icon: "clock", operation: string(monitor.ListMonitorsOp)},
	{Label: "Records", Path: "/records", Icon: "table", operation: string(records.SearchOp(record.Company))},
	{Label: "Desk", Path: "/desk", Icon: "chat", operation: string(desk.ListThreadsOp)},
	{Label: "Connect", Path: "/connect", Icon: "key", Heading: "Workspace"},
	{Label: "Billing", Path: "/billing", Icon: "card", operation: string(ledger.ListLedgerOp)},
	{Label: "Activity", Path: "/activity", Icon: "pulse", operation: string(audit.ListAuditOp)},
	{Label: "Settings", Path: "/settings", Icon: "sliders"},
}

var settingsTabs = []place{
	{Label: "Account", Path: "/settings"},
	{Label: "Members", Path: "/settings/members", operation: string(access.ListMembersOp)},
	{Label: "Notifications", Path: "/settings/webhooks", operation: string(webhook.ListWebhooksOp)},
	{Label: "Telephony", Path: "/settings/telephony", operation: string(telephony.GetTelephonyOp)},
	{Label: "Providers", Path: "/settings/providers", operation: string(audit.ListAuditOp)},
}

// allowed keeps the places that the person may open, and marks the closest to this page.
func (v *visit) allowed(all []place) []place {
	places := slices.DeleteFunc(slices.Clone(all), func(p place) bool { return p.operation != "" && !may(v, op.Handle[any](p.operation)) })
	for i, p := range slices.Backward(places) {
		if v.Path == p.Path || p.Path != "" && strings.HasPrefix(v.Path, p.Path+"/") {
			places[i].Current = true
			break
		}
	}
	return places
}

func (v *visit) Sections() []place     { return v.allowed(sections) }
func (v *visit) SettingsTabs() []place { return v.allowed(settingsTabs) }

// Section is where the mode switch leads: what one mode holds, the other does not.
func (v *visit) Section() string {
	for _, p := range append(v.SettingsTabs(), v.Sections()...) {
		if p.Current {
			return p.Path
		}
	}
	return ""
}
