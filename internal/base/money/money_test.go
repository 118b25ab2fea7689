package money_test

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"errand/internal/base/money"
)

func TestAmountsSurviveJSONAndText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		want := money.USD(random.Int64N(int64(money.Max)) >> random.IntN(50))
		data, _ := json.Marshal(want)
		var got money.USD
		if err := json.Unmarshal(data, &got); err != nil || got != want {
			t.Fatalf("%d became %s, then %d (%v)", want, data, got, err)
		}
		if got, err := money.Parse(want.String()); err != nil || got != want {
			t.Fatalf("%d became %s, then %d (%v)", want, want, got, err)
		}
	}
}

func TestString(t *testing.T) {
	for amount, want := range map[money.USD]string{0: "$0.00", 100: "$0.0001", 10 * money.Dollar: "$10.00", -1_500_000: "-$1.50"} {
		if got := amount.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestParseRefusesWhatIsNoAmount(t *testing.T) {
	for _, text := range []string{"", "NaN", "Inf", "1e30", `"5"`, "five"} {
		if got, err := money.Parse(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}
