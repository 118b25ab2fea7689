package openapi_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"errand/internal/functions/openapi"
)

const payments = header + `
paths:
  /payments:
    post:
      parameters: [{name: Idempotency-Key, in: header, required: true, schema: {type: string}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Payment"}}}}
    put: {requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Cash"}}}}}
    delete: {}
    patch:
      requestBody:
        content:
          application/json:
            schema:
              properties:
                priority: {type: string, enum: [low, high], nullable: true}
                size: {type: string, enum: [S, null]}
                owner: {nullable: true, oneOf: [{type: string}, {type: integer}]}
                limit: {type: integer, maximum: "100", minimum: "few", default: "10", enum: ["10", "200"]}
  /receipts: {put: {requestBody: {content: {image/png: {}, image/jpeg: {}}}}}
components:
  schemas:
    Payment:
      required: [kind]
      properties: {kind: {type: string}}
      discriminator: {propertyName: kind, mapping: {bank: "#/components/schemas/Bank"}}
    Bank: {allOf: [{$ref: "#/components/schemas/Payment"}, {required: [branch], properties: {branch: {type: string}, ref: {type: string}}}]}
    Cash: {allOf: [{$ref: "#/components/schemas/Payment"}, {properties: {till: {type: string}, ref: {type: integer}}}]}
    Coins: {allOf: [{$ref: "#/components/schemas/Cash"}, {properties: {weight: {type: number}}}]}
`

func TestWhatAnImportedFunctionSends(t *testing.T) {
	functions, _ := imported(t, "Our API:\n\n```sh\ncurl https://api.example.test\n```\n\n```yaml\n"+payments+"```\nEnjoy.", openapi.Options{})
	for _, c := range []struct{ function, arguments, want string }{
		{"post_payments", `{"kind":"bank","branch":"Leeds","ref":"a"}`, `application/json {"kind":"bank","branch":"Leeds","ref":"a"}`},
		{"post_payments", `{"kind":"Coins","ref":7,"weight":2}`, `application/json {"kind":"Coins","ref":7,"weight":2}`},
		{"put_payments", `{"kind":"Cash","branch":"Leeds"}`, "arguments.branch is not a parameter"},
		{"patch_payments", `{"priority":null,"size":null,"owner":null}`, `application/json {"priority":null,"size":null,"owner":null}`},
		{"patch_payments", `{"limit":200}`, "arguments.limit must be at most 100"},
		{"put_receipts", `{"body":"data:image/jpeg;base64,AAEC"}`, "image/jpeg \x00\x01\x02"},
	} {
		out, err := build(functions[c.function], json.RawMessage(c.arguments))
		if err != nil && !strings.HasPrefix(err.Error(), c.want) || err == nil && out.Header.Get("Content-Type")+" "+string(out.Body) != c.want {
			t.Errorf("%s with %s: got %+v, %v", c.function, c.arguments, out, err)
		}
	}
	if out, _ := build(functions["delete_payments"], nil); len(out.Header) > 0 {
		t.Errorf("a request with no body has %v", out.Header)
	}
	all, _ := json.Marshal(functions)
	for path, want := range map[string]string{
		"post_payments.parameters.properties.kind.description": `"One of bank, Cash, Coins."`,
		"post_payments.parameters.properties.till.description": `"Only when kind is Cash or Coins."`,
		"post_payments.parameters.required":                    `["kind"]`,
		"post_payments.value.headers":                          `{"Idempotency-Key":"%($uuid)s"}`,
		"patch_payments.parameters.properties.limit":           `{"type":"integer","enum":[10,200],"default":10,"maximum":100}`,
	} {
		if got := gjson.GetBytes(all, path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestAnImportStopsWhenItsCallerLeaves(t *testing.T) {
	left, leave := context.WithCancel(t.Context())
	leave()
	if result, err := openapi.Import(left, payments, openapi.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %d functions, %v", len(result.Functions), err)
	}
}
