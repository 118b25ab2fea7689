package curl_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"errand/internal/functions/curl"
)

var record = flag.Bool("record", false, "run the corpus with bash and curl on loopback, and rewrite "+recordedFile)

const recordedFile = "testdata/recorded.jsonl"

// A paste is one case of testdata/*.txt: "### name", the command, then any of these sections.
//
//	--- variables JSON   their values
//	--- means            on the lines below, the bash command to record in its place
//	--- refused TEXT     part of the error
//	--- warns TEXT       part of a warning
//	--- samples JSON     the sample arguments, exactly
//	--- named NAME       the function's name
//	--- url URL          its url
//	--- describes TEXT   part of its description
//
// Whatever holds the word "dummy" is a credential.
type paste struct {
	name, text string
	sections   map[string]string
	variables  map[string]string
}

func corpus(tb testing.TB) []paste {
	tb.Helper()
	files, _ := filepath.Glob("testdata/*.txt")
	var pastes []paste
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			tb.Fatal(err)
		}
		for _, block := range strings.Split(string(text), "\n### ")[1:] {
			sections := strings.Split(strings.TrimSuffix(block, "\n"), "\n--- ")
			p := paste{sections: map[string]string{"variables": "{}"}}
			p.name, p.text, _ = strings.Cut(sections[0], "\n")
			for _, section := range sections[1:] {
				end := strings.IndexAny(section, " \n")
				p.sections[section[:end]] = section[end+1:]
			}
			if err := json.Unmarshal([]byte(p.sections["variables"]), &p.variables); err != nil {
				tb.Fatal(p.name, err)
			}
			pastes = append(pastes, p)
		}
	}
	return pastes
}

// TestCorpus compares what each function sends with what curl sent.
func TestCorpus(t *testing.T) {
	pastes := corpus(t)
	if *record {
		recordAll(t, pastes)
	}
	recorded := readRecorded(t)
	for _, p := range pastes {
		t.Run(p.name, func(t *testing.T) {
			result, err := curl.Import(p.text, p.variables)
			if cause, refused := p.sections["refused"]; refused {
				if err == nil || !strings.Contains(err.Error(), cause) {
					t.Fatalf("got %v, want a refusal with %q", err, cause)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(recorded[p.name], sent(t, result)); diff != "" {
				t.Errorf("curl (-) and the function (+) differ:\n%s", diff)
			}
			p.checkResult(t, result)

			fromWindows, err := curl.Import(strings.ReplaceAll(p.text, "\n", "\r\n"), p.variables)
			if err != nil || !cmp.Equal(recorded[p.name], sent(t, fromWindows)) {
				t.Errorf("CRLF changes the request: %v", err)
			}
		})
	}
	if len(recorded) < 200 {
		t.Errorf("only %d recordings: %v", len(recorded), slices.Sorted(maps.Keys(recorded)))
	}
}

func (p paste) checkResult(t *testing.T, result curl.Result) {
	t.Helper()
	tool, _ := json.Marshal(result.Function.Tool)
	if shown := string(tool) + string(result.SampleArguments) + strings.Join(result.Warnings, " "); strings.Contains(shown, "dummy") {
		t.Errorf("a credential is shown: %s", shown)
	}
	if stored, _ := json.Marshal(result.Function.Masked()); strings.Contains(string(stored), "dummy") {
		t.Errorf("a credential is not masked: %s", stored)
	}
	if want := p.sections["warns"]; !strings.Contains(strings.Join(result.Warnings, "\n"), want) {
		t.Errorf("no warning with %q in %q", want, result.Warnings)
	}
	if want, ok := p.sections["samples"]; ok && want != string(result.SampleArguments) {
		t.Errorf("samples are %s, want %s", result.SampleArguments, want)
	}
	if want := p.sections["describes"]; !strings.Contains(result.Function.Description, want) {
		t.Errorf("no %q in %q", want, result.Function.Description)
	}
	if want, ok := p.sections["url"]; ok && want != result.Function.Value.URL {
		t.Errorf("the url is %s, want %s", result.Function.Value.URL, want)
	}
	if want, ok := p.sections["named"]; ok && want != result.Function.Name {
		t.Errorf("named %s, want %s", result.Function.Name, want)
	}
}
