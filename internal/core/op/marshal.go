package op

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"
)

// Encoder is a result that encodes itself. Unlike a json.Marshaler's, its output is trusted and not scanned again.
type Encoder interface {
	EncodeJSON() ([]byte, error)
}

// Marshal encodes a result. It leaves <, > and & alone: escapes would cost a model tokens.
func Marshal(v any) ([]byte, error) {
	if self, ok := v.(Encoder); ok {
		return self.EncodeJSON()
	}
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// MergeObjects joins valid JSON objects; later members win. Anything but an object adds nothing.
func MergeObjects(objects ...json.RawMessage) json.RawMessage {
	merged := map[string]json.RawMessage{}
	for _, object := range objects {
		if v := gjson.ParseBytes(object); v.IsObject() && json.Valid(object) {
			for name, value := range v.ForEach {
				merged[name.Str] = json.RawMessage(value.Raw)
			}
		}
	}
	encoded, _ := Marshal(merged) // each value was JSON a moment ago
	return encoded
}

// mustMarshal is for values of our own, which always encode.
func mustMarshal(v any) json.RawMessage {
	data, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
