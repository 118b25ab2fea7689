package op

import (
	"bytes"
	"encoding/json"
)

// Marshal encodes a result. It leaves <, > and & alone: escapes would cost a model tokens.
func Marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// mustMarshal is for values of our own, which always encode.
func mustMarshal(v any) json.RawMessage {
	data, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
