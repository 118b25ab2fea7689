package mcpserver

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzQuotingAgreesWithTheLibrary(f *testing.F) {
	for _, text := range []string{"", `{"a": "Zürich \\ <b>"}`, "\x00\x01\x1f", "\t\n\x7f\u2028", "half \xc3"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		want, _ := jsontext.AppendQuote([]byte("["), text)
		if got := appendQuoted([]byte("["), text); !bytes.Equal(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
