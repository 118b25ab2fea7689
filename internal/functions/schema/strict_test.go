package schema_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"errand/internal/functions/schema"
)

func TestStrict(t *testing.T) {
	for written, want := range map[string]string{
		`{ "type": "string", "default": {"type": "array"} }`: "",
		`{"properties": {"nullable": {"type": "string"}}}`:   "",
		`{"type":"array"}`: `{"type":"array","items":{}}`,
		`{"type":["array","null"],"items":{"type":"array"}}`:       `{"type":["array","null"],"items":{"type":"array","items":{}}}`,
		`{"type":"array","items":[{"type":"string"},true]}`:        `{"type":"array","items":{"anyOf":[{"type":"string"},{}]}}`,
		`{"type":"string","nullable":true,"enum":["a","a"]}`:       `{"type":["string","null"],"enum":["a",null]}`,
		`{"minimum":1,"exclusiveMinimum":true}`:                    `{"minimum":1,"exclusiveMinimum":1}`,
		`{"maximum":1,"exclusiveMaximum":false,"examples":"x"}`:    `{"maximum":1,"examples":["x"]}`,
		`{"anyOf":[{"type":"array"}],"additionalProperties":true}`: `{"anyOf":[{"type":"array","items":{}}],"additionalProperties":true}`,
	} {
		if want == "" {
			want = written
		}
		if got := schema.Strict([]byte(`{"properties":{"a":` + written + `}}`)); string(got) != `{"properties":{"a":`+want+`}}` {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	const top = `{"$schema":"http://json-schema.org/draft-04/schema#","type":"object","oneOf":[{"required":["a"]}],"required":["a","a"]}`
	if got := schema.Strict([]byte(top)); string(got) != `{"type":"object","required":["a"]}` {
		t.Errorf("got %s", got)
	}
}

// FuzzStrict holds that a schema which can be saved is served as valid JSON with nothing left to mend.
func FuzzStrict(f *testing.F) {
	f.Add(`{"properties":{"a":{"type":"array","nullable":true,"items":[true,{"enum":[1,1],"minimum":1,"exclusiveMinimum":true}]}},"anyOf":[]}`)
	f.Add(`{"properties":{"a":{"$ref":"#/$defs/b"}},"$defs":{"b":{"type":["array"],"examples":1,"not":{"oneOf":[false]}}}}`)
	f.Fuzz(func(t *testing.T, written string) {
		if !json.Valid([]byte(written)) {
			return
		}
		if _, err := schema.Parse([]byte(written), "parameters"); err != nil {
			return
		}
		served := schema.Strict([]byte(written))
		if again := schema.Strict(served); !json.Valid(served) || !bytes.Equal(again, served) {
			t.Fatalf("%s became %s, then %s", written, served, again)
		}
	})
}
