package dashboard

import (
	"slices"
	"strings"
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
	{Label: "Approvals", Path: "/approvals", Icon: "check", operation: "list_approvals"},
	{Label: "Functions", Path: "/functions", Icon: "code", operation: "list_agents", Heading: "Tools"},
	{Label: "Research", Path: "/research", Icon: "search", operation: "list_sessions"},
	{Label: "Monitors", Path: "/monitors", Icon: "clock", operation: "list_monitors"},
	{Label: "Records", Path: "/records", Icon: "table", operation: "search_companies"},
	{Label: "Desk", Path: "/desk", Icon: "chat", operation: "list_threads"},
	{Label: "Connect", Path: "/connect", Icon: "key", Heading: "Workspace"},
	{Label: "Billing", Path: "/billing", Icon: "card", operation: "list_ledger"},
	{Label: "Activity", Path: "/activity", Icon: "pulse", operation: "list_audit"},
	{Label: "Settings", Path: "/settings", Icon: "sliders"},
}

var settingsTabs = []place{
	{Label: "Account", Path: "/settings"},
	{Label: "Members", Path: "/settings/members", operation: "list_members"},
	{Label: "Notifications", Path: "/settings/webhooks", operation: "list_webhooks"},
	{Label: "Telephony", Path: "/settings/telephony", operation: "get_telephony"},
	{Label: "Providers", Path: "/settings/providers", operation: "list_audit"},
}

// allowed keeps the places that the person may open, and marks the closest to this page.
func (v *visit) allowed(all []place) []place {
	places := slices.DeleteFunc(slices.Clone(all), func(p place) bool { return p.operation != "" && !v.May(p.operation) })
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
