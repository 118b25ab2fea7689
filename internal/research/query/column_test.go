package query_test

import (
	"encoding/json"
	"testing"

	"errand/internal/research/query"
)

func TestAnExampleMayBeANumber(t *testing.T) {
	for sent, want := range map[string]string{`4.10`: "4.10", `"4.1 kg"`: "4.1 kg", `[4]`: ""} {
		var c query.Column
		err := json.Unmarshal([]byte(`{"name": "weight", "example": {"row": "Pan", "value": `+sent+`}}`), &c)
		if (err != nil) != (want == "") || err == nil && c.Example.Value != want {
			t.Errorf("%s: got %+v, %v", sent, c.Example, err)
		}
	}
}
