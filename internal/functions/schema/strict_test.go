package schema_test

import (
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
