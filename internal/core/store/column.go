package store

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"errand/internal/core/op"
)

// Time is an instant: milliseconds in a BIGINT column, RFC 3339 in JSON. The zero Time is NULL and null.
type Time struct{ time.Time }

// Now is the present, as precisely as it is stored.
func Now() Time { return At(time.Now()) }

// At rounds t down to what is stored.
func At(t time.Time) Time { return Time{t.UTC().Truncate(time.Millisecond)} }

// In is the instant d from now.
func In(d time.Duration) Time { return At(time.Now().Add(d)) }

// Passed tells whether t is set and not in the future.
func (t Time) Passed() bool { return !t.IsZero() && !t.After(time.Now()) }

func (t Time) Value() (driver.Value, error) {
	if t.IsZero() {
		return nil, nil
	}
	return t.UnixMilli(), nil
}

func (t *Time) Scan(src any) error {
	var ms sql.NullInt64
	err := ms.Scan(src)
	if *t = (Time{}); ms.Valid {
		t.Time = time.UnixMilli(ms.Int64).UTC()
	}
	return err
}

func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.Time.MarshalJSON()
}

func (t *Time) UnmarshalJSON(data []byte) error {
	if t.Time.UnmarshalJSON(data) != nil {
		return fmt.Errorf("must be a time such as %q", "2030-01-31T09:00:00Z")
	}
	return nil
}

func (Time) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Types: []string{"string", "null"}, Format: "date-time"}
}

// JSON stores *v in a TEXT column, as an argument or as a scan's target. Numbers
// in untyped places are read as json.Number, which keeps every digit.
func JSON[T any](v *T) JSONColumn[T] { return JSONColumn[T]{v} }

// JSONColumn is what JSON returns.
type JSONColumn[T any] struct{ v *T }

func (c JSONColumn[T]) Value() (driver.Value, error) {
	data, err := op.Marshal(c.v)
	return string(data), err
}

func (c JSONColumn[T]) Scan(src any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(src); err != nil || !text.Valid {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text.V))
	decoder.UseNumber()
	return decoder.Decode(c.v)
}

// JSONB marks the JSON that Insert puts in a JSONB column, which SQLite would otherwise keep as text.
type JSONB struct{ driver.Valuer }
