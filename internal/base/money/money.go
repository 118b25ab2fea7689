// Package money counts dollars in whole millionths, so that sums are exact.
package money

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// USD is an amount in micro-dollars. In JSON and on the command line it is a number of dollars.
type USD int64

// Units, and the largest amount that can be written.
const (
	Micro  USD = 1
	Cent   USD = 10_000
	Dollar USD = 1_000_000
	Max        = 1_000_000_000 * Dollar
)

// Parse reads a number of dollars, to the nearest millionth.
func Parse(dollars string) (USD, error) {
	f, err := strconv.ParseFloat(strings.TrimPrefix(dollars, "$"), 64)
	if err != nil || math.IsNaN(f) {
		return 0, errors.New("must be a number of dollars, such as 0.5")
	}
	if math.Abs(f) > Max.Dollars() {
		return 0, fmt.Errorf("must be at most %s", Max)
	}
	return USD(math.Round(f * float64(Dollar))), nil
}

// Dollars is the amount as a float, for display only.
func (u USD) Dollars() float64 { return float64(u) / float64(Dollar) }

// String gives at least cents and at most what is needed: $10.00, $0.0001.
func (u USD) String() string {
	if u < 0 {
		return "-" + (-u).String()
	}
	fraction := fmt.Sprintf("%06d", u%Dollar)
	return fmt.Sprintf("$%d.%s%s", u/Dollar, fraction[:2], strings.TrimRight(fraction[2:], "0"))
}

func (u USD) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, u.Dollars(), 'f', -1, 64), nil
}

func (u *USD) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return u.UnmarshalText(data)
}

func (u *USD) UnmarshalText(text []byte) (err error) {
	*u, err = Parse(string(text))
	return err
}

// JSONSchema describes the amount as it travels.
func (USD) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "number"} }
