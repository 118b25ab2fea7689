package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"errand/docs"
	"errand/internal/app"
	"errand/internal/app/proctest"
	"errand/internal/core/store/storetest"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")

// strictShell makes any failed command, or any HTTP error, end the script.
const strictShell = `set -euo pipefail
curl() { command curl --silent --show-error --fail-with-body "$@"; }
`

// TestExamples runs the sh blocks of each page, in order, in test mode on a new server.
func TestExamples(t *testing.T) {
	for _, tool := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "" {
			t.Skip("the examples need ", tool)
		}
	}
	pages, _ := fs.Glob(docs.Files, "*.md")
	for _, page := range pages {
		text, _ := docs.Files.ReadFile(page)
		var script string
		for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
			script += block[1]
		}
		if script != "" {
			t.Run(strings.TrimSuffix(page, ".md"), func(t *testing.T) { runExamples(t, script) })
		}
	}
}

func runExamples(t *testing.T, script string) {
	t.Parallel()
	installation := proctest.Install(t, storetest.SQLite(t))
	server := installation.Serve()
	server.Client("").Get("/healthz").OK()
	installation.Env = append(installation.Env, "ERRAND_TEST=true")
	shell := exec.CommandContext(t.Context(), "bash", "-c", strictShell+strings.ReplaceAll(script, app.DefaultAddr, server.Addr))
	shell.Dir = t.TempDir()
	shell.Env = append(installation.Env,
		"PATH="+filepath.Dir(installation.Program)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"ERRAND_KEY="+installation.AdminKey(), "ERRAND_URL=http://"+server.Addr,
		// A dead proxy stops an example that names a real host by mistake.
		"http_proxy=http://127.0.0.1:1", "https_proxy=http://127.0.0.1:1", "no_proxy=127.0.0.1",
		"HTTP_PROXY=http://127.0.0.1:1", "HTTPS_PROXY=http://127.0.0.1:1", "NO_PROXY=127.0.0.1")
	if output, err := shell.CombinedOutput(); err != nil {
		t.Errorf("%v, after:\n%s", err, output[max(0, len(output)-1500):])
	}
}
