package curl_test

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"errand/internal/functions/curl"
)

var (
	chromeSpecial = regexp.MustCompile("[^a-zA-Z0-9\\s_:=+~'/.,?;()*`-]")
	chromePercent = regexp.MustCompile(`%(\w)`)
)

// exporters write a word as each shell's users, or their browsers, do.
var exporters = map[string]struct {
	separator string
	quote     func(string) string
}{
	"single quotes": {" \\\n  ", func(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }},
	"double quotes": {" \\\n", func(s string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(s) + `"`
	}},
	"ANSI-C quotes": {" ", func(s string) string {
		return "$'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "!", `\u0021`, "é", `\xc3\xa9`).Replace(s) + "'"
	}},
	"Chrome for cmd": {" ^\n  ", func(s string) string {
		s = chromeSpecial.ReplaceAllString(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s), "^$0")
		return `^"` + strings.ReplaceAll(chromePercent.ReplaceAllString(s, "%^$1"), "\n", "^\n\n") + `^"`
	}},
	"PowerShell": {" `\n  ", func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }},
}

var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a", "B", "7", " ", "\n", `"`, "'", `\`, "$x", "`", "%", "%(a)s", "%20", "&", "=", "+", "#", "^", "!", "|", ";", "<b>", "{", "}", "[", "]",
	"é", "東", "😀", "“", "’", "–", "@", "$(", "*", "?",
}), 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })

func jsonValue(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{
		awkwardText.AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(-1e9, 1e9).AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil),
	}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(jsonValue(depth-1), 0, 3).AsAny(), rapid.MapOfN(awkwardText, jsonValue(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(kinds...)
}

// TestRoundTrip writes a random request as a command, imports it, and expects the function to send that request.
func TestRoundTrip(t *testing.T) {
	formValues := rapid.MapOfN(rapid.Map(awkwardText, func(s string) string { return "f" + s }), rapid.SliceOfN(awkwardText, 1, 2), 1, 3)
	for name, exporter := range exporters {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			want := wire{
				Method: rapid.SampledFrom([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}).Draw(t, "method"),
				Origin: "https://api.example.test",
				Path:   []string{"v1", "s" + awkwardText.Draw(t, "segment")},
				Query:  formValues.Draw(t, "query"),
			}
			note := "n" + strings.ReplaceAll(awkwardText.Draw(t, "header"), "\n", "") + "n"
			want.Headers = map[string]string{"x-note": note}
			words := []string{want.Origin + "/v1/" + url.PathEscape(want.Path[1]) + "?" + want.Query.Encode(), "-X", want.Method, "-H", "X-Note: " + note}
			switch rapid.SampledFrom([]string{"none", "json", "form", "text"}).Draw(t, "body") {
			case "json":
				body, _ := json.Marshal(rapid.MapOfN(awkwardText, jsonValue(2), 0, 4).Draw(t, "json"))
				want.Body, want.Headers["content-type"] = compact(gjson.ParseBytes(body)), "application/json"
				words = append(words, "-H", "Content-Type: application/json", "--data-raw", string(body))
			case "form":
				want.Form, want.Headers["content-type"] = formValues.Draw(t, "form"), "application/x-www-form-urlencoded"
				words = append(words, "-d", want.Form.Encode())
			case "text":
				want.Body, want.Headers["content-type"] = "t"+awkwardText.Draw(t, "text"), "text/plain"
				words = append(words, "-H", "Content-Type: text/plain", "--data-raw", want.Body)
			}
			command := "curl"
			for _, word := range words {
				// Only a PowerShell that keeps quotes is written for; the older one's escapes look the same.
				if name == "PowerShell" && strings.Contains(word, `\"`) && !json.Valid([]byte(word)) {
					t.Skip()
				}
				command += exporter.separator + exporter.quote(word)
			}
			result, err := curl.Import(command, nil)
			if err != nil {
				t.Fatalf("%v\n%s", err, command)
			}
			if diff := cmp.Diff(want, sent(t, result)); diff != "" {
				t.Fatalf("%s\n%s", command, diff)
			}
		}))
	}
}

// FuzzImport holds that any text is refused, or becomes a function that accepts its own sample arguments.
func FuzzImport(f *testing.F) {
	for i, p := range corpus(f) {
		if i%4 == 0 {
			f.Add(p.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if result, err := curl.Import(text, map[string]string{"TOKEN": "dummy", "EMPTY": ""}); err == nil {
			sent(t, result)
		}
	})
}

func TestLimits(t *testing.T) {
	const start = "curl https://api.example.test "
	for want, command := range map[string]string{
		"longer than 256 KB": start + strings.Repeat("-s ", curl.MaxBytes/3),
		"1000 words":         start + strings.Repeat("-s ", 1000),
		"longer than 32 KB":  strings.TrimSpace(start) + strings.Repeat("/a", 20_000),
		"more than 1 MB":     "A=0123456789\n" + strings.Repeat("A=$A$A\n", 40) + start + "-d $A",
		"command (date)":     strings.Repeat("A=$(date)\n", 100) + start,
		"another command":    start + "-d " + strings.Repeat("$(cat <<A ", 50),
	} {
		if _, err := curl.Import(command, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func BenchmarkImport(b *testing.B) {
	const start = "curl https://api.example.test/v1/items -H 'Authorization: Bearer token' "
	rows := func(n int) string {
		return start + `--json '{"rows":[` + strings.Repeat(`{"name":"Blue Mug","price":12.99},`, n) + `{}]}'`
	}
	for name, command := range map[string]string{"usual": rows(3), "25KB": rows(700), "250KB": rows(7000)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := curl.Import(command, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line, which is parsed later, may choose another.
	os.Exit(m.Run())
}
