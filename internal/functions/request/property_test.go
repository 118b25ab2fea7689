package request_test

import (
	"encoding/json"
	"encoding/xml"
	"flag"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"errand/internal/functions/request"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, may choose another
}

// hostile makes strings of what templates, URLs, JSON and XML treat specially.
var hostile = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"%", "%%", "%(", ")s", "%(t)s", "%2F", `"`, `\`, "/", "..", "?", "#", "&", "=", "+", " ", "\n", "<", "]]>", "é", "😀", "a", "$var", "*"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), "")
})

// Whatever the constant and the argument, the server reads back exactly the two, wherever they travel.
func TestValuesArriveAsTheyWere(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		constant, argument, number := hostile.Draw(r, "constant"), hostile.Draw(r, "argument"), rapid.Int64().Draw(r, "number")
		arguments, _ := json.Marshal(map[string]any{"t": argument, "n": number})
		field := request.Escape(constant) + "_"
		param := request.Object{{Name: field, Value: request.String(request.Escape(constant) + "%(t)s")}, {Name: "n", Value: request.String("%(n)i")}}
		build := func(members string) *request.Outgoing {
			out, err := compile(t, `{"method": "POST", "url": "https://a.test/x%(t)s/end", `+members+`}`).Build(arguments, nil)
			if err != nil {
				r.Fatal(err)
			}
			return out
		}
		same := func(where string, got, want any) {
			if !reflect.DeepEqual(got, want) {
				r.Fatalf("%s: got %q, want %q", where, got, want)
			}
		}
		fields := url.Values{constant + "_": {constant + argument}, "n": {strconv.FormatInt(number, 10)}}

		out := build(`"param": ` + string(param.JSON()) + `, "query": ` + string(param.JSON()))
		var body map[string]any
		decoder := json.NewDecoder(strings.NewReader(string(out.Body)))
		decoder.UseNumber()
		same("decoding", decoder.Decode(&body), nil)
		same("JSON", body, map[string]any{constant + "_": constant + argument, "n": json.Number(fields.Get("n"))})

		target, err := url.Parse(out.URL)
		same("parsing", err, nil)
		same("origin, path and segments", []any{target.Host, target.Path, strings.Count(target.EscapedPath(), "/")}, []any{"a.test", "/x" + argument + "/end", 2})
		same("query", target.Query(), fields)

		form, _ := url.ParseQuery(string(build(`"body_type": "form", "param": ` + string(param.JSON())).Body))
		same("form", form, fields)

		var element struct {
			Attribute string `xml:"b,attr"`
			Text      string `xml:",chardata"`
		}
		same("decoding XML", xml.Unmarshal(build(`"body_type": "xml", "param": "<a b='%(t)s'>%(t)s<![CDATA[%(t)s]]></a>"`).Body, &element), nil)
		same("XML", []string{element.Attribute, element.Text}, []string{argument, argument + argument})
	})
}

// A credential that is masked and restored is the same, and however a reply spells it, no model reads it.
func TestCredentialsSurviveMaskingAndNeverLeak(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		credential := "hush" + hostile.Draw(r, "credential") + "hush"
		f := parse(t, post(`"param": {"password": `+string(request.String(request.Escape(credential)))+`}`))
		restored, _, err := request.Set{f.Masked()}.Restore(request.Set{f})
		if err != nil || !reflect.DeepEqual(restored[0].Value.Credentials(), f.Value.Credentials()) {
			r.Fatalf("restored %+v, %v", restored, err)
		}
		quoted, _ := json.Marshal(credential)
		spelling := rapid.SampledFrom([]string{credential, string(quoted), url.QueryEscape(credential), url.PathEscape(credential)}).Draw(r, "spelling")
		reply := exchange(t, `"param": `+string(f.Value.Param), answer(200, "text/plain", "got "+spelling))
		if strings.Contains(string(reply.Body), "hush") {
			r.Fatalf("the reply is %q", reply.Body)
		}
	})
}

// FuzzTemplate requires any valid function to come back as written, to mask, and to stay on its host with a well-formed body.
func FuzzTemplate(f *testing.F) {
	f.Add("/a/%(s)s?b=%(n)i&token=x", `{"a": "%(s)s!", "b": [{"$var": "list"}, "%(x).2f"], "password": 1234}`, "", `{"s": "..", "n": 1, "x": 1e3, "list": []}`)
	f.Add("/%%/%zz", `"{\"n\": %(n)05d, \"s\": \"%(s)s\"}"`, "form", `{"s": "\ud800", "n": -0.0}`)
	f.Add("", `"<a>%(any)s</a>"`, "xml", `{"any": {"a": [null]}}`)
	f.Fuzz(func(t *testing.T, target, param, bodyType, arguments string) {
		if !json.Valid([]byte(param)) {
			return
		}
		written := parse(t, post(`"param": null`))
		written.Value.URL += "/" + target
		written.Value.Param, written.Value.BodyType = json.RawMessage(param), request.BodyType(bodyType)
		c, err := request.Compile(written)
		if err != nil {
			return
		}
		var reread request.Function
		if encoded, err := json.Marshal(written.Masked()); err != nil || json.Unmarshal(encoded, &reread) != nil || reread.Validate("masked") != nil {
			t.Fatalf("masked, it is %s: %v, %v", encoded, err, reread.Validate("masked"))
		}
		out, err := c.Build(json.RawMessage(arguments), nil)
		if err != nil {
			return
		}
		if u, err := url.Parse(out.URL); err != nil || u.Host != "a.test" || u.Fragment != "" {
			t.Fatalf("the URL is %q: %v", out.URL, err)
		}
		if bodyType == "" && len(out.Body) > 0 && !json.Valid(out.Body) {
			t.Fatalf("the body is %q", out.Body)
		}
	})
}
