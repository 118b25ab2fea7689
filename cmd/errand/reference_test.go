package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"errand/docs"
	"errand/internal/app/apptest"
	"errand/internal/core/store/storetest"
	"errand/internal/transport/manual/reference"
)

var update = flag.Bool("update", false, "rewrite the generated pages under docs/")

func TestReferencePagesMatchTheDeclarations(t *testing.T) {
	ops := apptest.Start(t, storetest.SQLite(t)).Gate.Ops()
	for page, want := range map[string]string{
		"tools.md":         reference.Tools(ops),
		"rest.md":          reference.Routes(ops),
		"configuration.md": configurationPage(newParser().Model),
	} {
		if *update {
			if err := os.WriteFile(filepath.Join("..", "..", "docs", page), []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got, _ := docs.Files.ReadFile(page); string(got) != want {
			t.Errorf("docs/%s is out of date; run: go test ./cmd/errand -run Reference -update", page)
		}
	}
}

// configurationPage lists each command with its flags. Those of stored data, which many share, stand once.
func configurationPage(cli *kong.Application) string {
	var page strings.Builder
	page.WriteString("# Configuration\n\nEvery command and flag, generated from the command line's declaration.\n\n" +
		"Each flag is also a variable: `--public-url` is `ERRAND_PUBLIC_URL`. Results go to stdout, progress and logs to stderr,\n" +
		"and a failure exits non-zero.\n\n## Stored data\n\n" +
		"Commands that use stored data take these. They work on an empty directory, and before or while `serve` runs.\n")
	shared := kong.Must(new(stored)).Model.Flags[1:] // after --help
	writeFlags(&page, shared)
	for _, command := range cli.Leaves(true) {
		fmt.Fprintf(&page, "\n## %s\n\n`errand %s`\n\n%s\n", command.Path(), strings.TrimSuffix(command.Summary(), " [flags]"), command.Help)
		writeFlags(&page, slices.DeleteFunc(slices.Clone(command.Flags), func(f *kong.Flag) bool {
			return f.Hidden || slices.ContainsFunc(shared, func(s *kong.Flag) bool { return s.Help == f.Help })
		}))
	}
	return page.String()
}

func writeFlags(page *strings.Builder, flags []*kong.Flag) {
	if len(flags) > 0 {
		page.WriteString("\n| Flag | Default | Meaning |\n|---|---|---|\n")
	}
	for _, f := range flags {
		fmt.Fprintf(page, "| `--%s` | %s | %s |\n", f.Name, f.Default, strings.ReplaceAll(f.Help, "|", `\|`))
	}
}

func TestEveryPageIsListedAndEveryLinkLeadsSomewhere(t *testing.T) {
	site := apptest.Start(t, storetest.SQLite(t)).As("")
	listed := site.Get("/llms.txt").OK().Body
	pages, _ := fs.Glob(docs.Files, "*.md")
	for _, page := range pages {
		if page != "README.md" && !strings.Contains(listed, "/docs/"+page+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
		markdown := site.Get("/docs/" + page).OK().Body
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*?)(\.md)?(#[\w-]+)?\)`).FindAllStringSubmatch(markdown, -1) {
			target := "/docs/" + link[1]
			if link[1] == "" {
				target += strings.TrimSuffix(page, ".md")
			}
			reply := site.Get(target)
			if reply.Status != 200 || link[3] != "" && !strings.Contains(reply.Body, `id="`+link[3][1:]+`"`) {
				t.Errorf("%s links to %s, which is not there", page, link[0][1:])
			}
		}
	}
}
