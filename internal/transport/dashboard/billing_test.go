package dashboard

import (
	"flag"
	"fmt"
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"errand/internal/base/money"
	"errand/internal/core/ledger"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line may choose another
}

func TestChartAddsUpAndStaysInItsPlot(t *testing.T) {
	now := time.Date(2030, 3, 10, 23, 30, 0, 0, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		var spend []ledger.DaySpend
		var total money.USD
		for _, cell := range rapid.SliceOfDistinct(rapid.IntRange(0, 8*chartDays-1), rapid.ID).Draw(t, "days and keys") {
			amount := money.USD(rapid.Int64Range(1, int64(5000*money.Dollar)).Draw(t, "amount"))
			day, key := now.AddDate(0, 0, -(cell%chartDays)), int64(cell/chartDays)
			spend, total = append(spend, ledger.DaySpend{Day: day.Format(time.DateOnly), Key: key, KeyName: fmt.Sprint(key), Amount: amount}), total+amount
		}
		c := chartOf(spend, now)
		var inLegend money.USD
		for _, s := range c.Series {
			inLegend += s.Total
		}
		if c.Total != total || inLegend != total || len(c.Series) > chartColours {
			t.Fatalf("%s was spent, and the chart is %+v", total, c)
		}
		top := map[string]float64{}
		for _, b := range c.Bars {
			if b.X < 0 || b.X+b.Width > 100 || b.Y < 0 || math.Abs(b.Y+b.Height+top[b.Day]-100) > 1e-6 {
				t.Fatalf("%+v is outside the plot, or not on the bar below", b)
			}
			top[b.Day] += b.Height
		}
	})
}
