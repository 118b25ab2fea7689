package intake

import (
	"strings"
	"testing"
)

func TestSplitAddress(t *testing.T) {
	for text, want := range map[string]string{
		"Dayton, OH":                           "|Dayton|OH||",
		"Portland, Oregon":                     "|Portland|Oregon||",
		"Berlin, Germany":                      "|Berlin|||Germany",
		"Germany":                              "||||Germany",
		"Lyon, FR":                             "|Lyon|||FR",
		"San Jose, CA":                         "|San Jose|CA||",
		"Toronto, ON, CA":                      "|Toronto|ON||CA",
		"Austin, TX, USA":                      "|Austin|TX||USA",
		"New York, USA":                        "|New York|||USA",
		"1 Main St, Washington, DC":            "1 Main St|Washington|DC||",
		"1 Main St, Washington, IN":            "1 Main St|Washington|IN||",
		"1 Main St, Suite 4, Dayton, OH 45402": "1 Main St, Suite 4|Dayton|OH|45402|",
		"1 Main St, Dayton, OH 45402, USA":     "1 Main St|Dayton|OH|45402|USA",
		"Hauptstr. 1, 10115 Berlin, Germany":   "||||",
		"Bakeries, Cafes":                      "||||",
		"Remote":                               "||||",
	} {
		found := splitAddress(text, false)
		if got := strings.Join([]string{found["address"], found["city"], found["state"], found["postal_code"], found["country"]}, "|"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if cells := []string{"Munich, DE", "Lyon, FR"}; splitAddress(cells[0], endInCountries(cells))["country"] != "DE" {
		t.Error("DE beside FR is no country")
	}
}

func FuzzSplitAddress(f *testing.F) {
	f.Add("1 Main St, Dayton, OH 45402, USA")
	f.Fuzz(func(t *testing.T, text string) {
		for field, part := range splitAddress(text, len(text)%2 == 0) {
			if !strings.Contains(text, part) {
				t.Errorf("the %s %q is not in %q", field, part, text)
			}
		}
	})
}
