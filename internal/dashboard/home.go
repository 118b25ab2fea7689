package dashboard

import (
	"errand/internal/approval"
	"errand/internal/crm"
	"errand/internal/ledger"
	"errand/internal/op"
	"errand/internal/research"
)

type homePage struct {
	Account   ledger.Account
	Waiting   approval.List
	Runs      []research.Summary
	Agents    int
	Companies int64
}

func home(v *visit) error {
	const recent = 5
	page := homePage{
		Account:   load[ledger.Account](v, "whoami", nil),
		Waiting:   loadIfAllowed[approval.List](v, "list_approvals", approval.ListInput{Status: approval.Pending, Paging: op.Paging{Limit: recent}}),
		Runs:      load[research.Sessions](v, "list_sessions", research.SessionQuery{Limit: recent}).Sessions,
		Agents:    len(agents(v)),
		Companies: load[crm.Page](v, "search_companies", crm.Paging{Limit: 1}).Total,
	}
	return v.page("home", "Home", page)
}
