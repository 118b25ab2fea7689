package dashboard

import (
	"slices"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/approval"
	"errand/internal/core/ledger"
	"errand/internal/core/op"
	"errand/internal/records"
	"errand/internal/records/record"
	"errand/internal/research"
	"errand/internal/research/monitor"
)

type homePage struct {
	Account   ledger.Account
	Waiting   approval.List
	Runs      []research.Summary
	Monitors  []monitor.Monitor
	Agents    int
	Companies int64
}

// Balance is in whole cents, unless little is left.
func (p homePage) Balance() money.USD {
	if p.Account.Balance < money.Dollar {
		return p.Account.Balance
	}
	return p.Account.Balance / money.Cent * money.Cent
}

func home(v *visit) error {
	const recent = 5
	page := homePage{
		Account:   load(v, ledger.WhoamiOp, nil),
		Waiting:   loadIfAllowed(v, approval.ListApprovalsOp, approval.ListInput{Status: approval.Pending, Paging: op.Paging{Limit: recent}}),
		Runs:      load(v, research.ListSessionsOp, research.SessionQuery{Latest: true, Limit: recent}).Sessions,
		Monitors:  monitorsWithNews(v, recent),
		Agents:    len(agents(v)),
		Companies: load(v, records.SearchOp(record.Company), records.Paging{Limit: 1}).Total,
	}
	return v.page("home", "Home", page)
}

// monitorsWithNews gives the monitors that cannot check, and then those that have found a change this week, the latest first.
func monitorsWithNews(v *visit, most int) []monitor.Monitor {
	const week = 7 * 24 * time.Hour
	var troubled, changed []monitor.Monitor
	for _, m := range loadIfAllowed(v, monitor.ListMonitorsOp, op.Paging{Limit: monitor.MaxMonitors}).Monitors {
		if v.MonitorTrouble(m) != "" {
			troubled = append(troubled, m)
		} else if m.LastChange != nil && time.Since(m.LastChange.At.Time) < week {
			changed = append(changed, m)
		}
	}
	slices.SortFunc(changed, func(a, b monitor.Monitor) int { return b.LastChange.At.Compare(a.LastChange.At.Time) })
	all := slices.Concat(troubled, changed)
	return all[:min(len(all), most)]
}
