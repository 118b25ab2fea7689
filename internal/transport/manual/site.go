// Package manual serves the docs to people as HTML, and to agents as Markdown, /llms.txt and /openapi.json.
package manual

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"errand/docs"
	"errand/internal/core/op"
	"errand/internal/transport/manual/reference"
	"errand/internal/transport/rest"
)

//go:embed page.html manual.css manual.js
var assets embed.FS

var layout = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(assets, "page.html")) })

// Site is the manual of one server. None of it needs a key.
type Site struct {
	Gate               *op.Gate
	PublicURL, Version string
}

// Mount adds the routes.
func (s *Site) Mount(mux *http.ServeMux) {
	openAPI := sync.OnceValues(func() ([]byte, error) { return reference.OpenAPI(s.Gate.Ops(), s.PublicURL, s.Version) })
	mux.Handle("GET /openapi.json", s.serve("application/json", func(*http.Request) ([]byte, error) { return openAPI() }))
	mux.Handle("GET /llms.txt", s.serve("text/plain; charset=utf-8", s.llmsText))
	mux.Handle("GET /docs/manual.css", s.serve("text/css", func(*http.Request) ([]byte, error) { return assets.ReadFile("manual.css") }))
	mux.Handle("GET /docs/manual.js", s.serve("text/javascript", func(*http.Request) ([]byte, error) { return assets.ReadFile("manual.js") }))
	mux.Handle("GET /docs/search", s.serve("text/html; charset=utf-8", s.searchPage))
	byExtension := map[string]http.Handler{
		".md":  s.serve("text/markdown; charset=utf-8", readFile),
		".png": s.serve("image/png", readFile),
	}
	html := s.serve("text/html; charset=utf-8", s.renderPage)
	mux.Handle("GET /docs", html)
	mux.Handle("GET /docs/{$}", html)
	mux.HandleFunc("GET /docs/{page}", func(w http.ResponseWriter, r *http.Request) {
		cmp.Or(byExtension[path.Ext(r.PathValue("page"))], html).ServeHTTP(w, r)
	})
	mux.Handle("GET /docs.md", http.RedirectHandler("/docs/"+indexPage+".md", http.StatusFound))
}

func (s *Site) serve(contentType string, content func(*http.Request) ([]byte, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := content(r)
		status := http.StatusOK
		if errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(contentType, "text/html") {
			status = http.StatusNotFound
			body, err = missingPage.render()
		} else if errors.Is(err, fs.ErrNotExist) {
			err = op.NotFound("There is no such page; /docs lists them")
		}
		if err != nil {
			rest.WriteError(w, s.Gate.Public(r.Context(), new(op.Request), err))
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'")
		w.WriteHeader(status)
		_, _ = w.Write(body) // the client has gone
	})
}

func readFile(r *http.Request) ([]byte, error) { return docs.Files.ReadFile(r.PathValue("page")) }

// exampleAddress is the server that the pages are written for.
const exampleAddress = "http://127.0.0.1:8420"

func (s *Site) renderPage(r *http.Request) ([]byte, error) {
	p, err := readPage(cmp.Or(r.PathValue("page"), indexPage))
	if err != nil {
		return nil, err
	}
	if public, err := url.Parse(s.PublicURL); err == nil {
		p.markdown = bytes.ReplaceAll(p.markdown, []byte(exampleAddress), []byte(rest.Origin(public, r)))
	}
	return p.render()
}

var missingPage = page{Name: indexPage, Title: "No such page", markdown: []byte("# No such page\n\nThe [contents](README.md) list them all.")}

func (p page) render() ([]byte, error) {
	body, err := p.html()
	if err != nil {
		return nil, err
	}
	return render(view{Page: p, Body: body})
}

// view is what page.html shows: a page, or the results of a search.
type view struct {
	Page     page
	Body     template.HTML
	Searched bool
	Query    string
	Hits     []hit
	Sections []section
}

func render(v view) (_ []byte, err error) {
	if v.Sections, err = contents(); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout().Execute(&out, v)
	return out.Bytes(), err
}

func (s *Site) llmsText(*http.Request) ([]byte, error) {
	index, err := readPage(indexPage)
	if err != nil {
		return nil, err
	}
	sections, err := contents()
	var out strings.Builder
	fmt.Fprintf(&out, "# errand\n\n> %s\n\nMCP is at %s/mcp, and REST is described by %[2]s/openapi.json.\n", index.Summary, s.PublicURL)
	for _, section := range sections {
		fmt.Fprintf(&out, "\n## %s\n\n", section.Title)
		for _, p := range section.Pages {
			fmt.Fprintf(&out, "- [%s](%s/docs/%s.md): %s\n", p.Title, s.PublicURL, p.Name, p.Summary)
		}
	}
	return []byte(out.String()), err
}
