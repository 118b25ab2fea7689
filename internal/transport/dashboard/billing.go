package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"errand/internal/base/money"
	"errand/internal/core/ledger"
)

type billingPage struct {
	ledger.Account
	ledger.Entries
	Chart chart
}

// Available is what a new run can reserve.
func (p billingPage) Available() money.USD { return p.Balance - p.OpenReserves }

func billing(v *visit) error {
	ledgerPage := v.params("kind", "ref", "cursor")
	ledgerPage.Set("limit", "20")
	return v.page("billing", "Billing", billingPage{
		Account: load(v, ledger.WhoamiOp, nil),
		Entries: load(v, ledger.ListLedgerOp, ledgerPage),
		Chart:   chartOf(load(v, ledger.GetSpendOp, ledger.SpendQuery{Days: chartDays}).Spend, time.Now()),
	})
}

const (
	chartDays = 30
	// chartColours is how many series the stylesheet tells apart; the last takes all the smaller spenders.
	chartColours = 5
)

// A chart is spend by day, stacked by key. Its positions are percentages of the plot.
type chart struct {
	Top, Middle, Total money.USD
	From, To           time.Time
	Series             []series
	Bars               []bar
}

type series struct {
	Name  string
	Total money.USD
}

type bar struct {
	Day, Name           string
	Amount              money.USD
	Series              int
	X, Y, Width, Height float64
}

func chartOf(spend []ledger.DaySpend, now time.Time) chart {
	c := chart{To: now.UTC().Truncate(24 * time.Hour)}
	c.From = c.To.AddDate(0, 0, 1-chartDays)
	byKey, byDay, names := map[int64]money.USD{}, map[string]money.USD{}, map[int64]string{}
	for _, s := range spend {
		byKey[s.Key] += s.Amount
		byDay[s.Day] += s.Amount
		names[s.Key] = cmp.Or(s.KeyName, "People, signed in")
		c.Total += s.Amount
		c.Top = max(c.Top, byDay[s.Day])
	}
	c.Top = roundUp(c.Top)
	c.Middle = c.Top / 2

	keys := slices.SortedFunc(maps.Keys(byKey), func(a, b int64) int { return cmp.Or(cmp.Compare(byKey[b], byKey[a]), cmp.Compare(a, b)) })
	rank := map[int64]int{}
	for i, key := range keys {
		if rank[key] = min(i, chartColours-1); i < chartColours {
			c.Series = append(c.Series, series{names[key], byKey[key]})
		} else {
			c.Series[rank[key]] = series{"Other keys", c.Series[rank[key]].Total + byKey[key]}
		}
	}

	const slot = 100.0 / chartDays
	percent := func(amount money.USD) float64 { return 100 * float64(amount) / float64(c.Top) }
	stacked := map[string]money.USD{}
	for _, s := range slices.SortedStableFunc(slices.Values(spend), func(a, b ledger.DaySpend) int { return rank[a.Key] - rank[b.Key] }) {
		day, _ := time.Parse(time.DateOnly, s.Day) // the ledger wrote it
		stacked[s.Day] += s.Amount
		c.Bars = append(c.Bars, bar{
			Day: day.Format("2 Jan"), Name: names[s.Key], Amount: s.Amount, Series: rank[s.Key],
			X: (day.Sub(c.From).Hours()/24 + 0.18) * slot, Width: 0.64 * slot, Y: 100 - percent(stacked[s.Day]), Height: percent(s.Amount),
		})
	}
	return c
}

// roundUp gives the top of an axis: an even digit, followed by zeros.
func roundUp(amount money.USD) money.USD {
	step := 2 * money.Micro
	for 5*step < amount {
		step *= 10
	}
	return max(step, (amount+step-1)/step*step)
}
