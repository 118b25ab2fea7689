package dashboard

import (
	"errand/internal/core/approval"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/records"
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
		Companies: load[records.Page](v, "search_companies", records.Paging{Limit: 1}).Total,
	}
	return v.page("home", "Home", page)
}
