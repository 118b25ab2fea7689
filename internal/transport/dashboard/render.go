package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

var (
	//go:embed templates
	templateFiles embed.FS
	//go:embed static
	staticFiles embed.FS

	// parsed holds each page's templates from its first use, so that an unvisited dashboard costs no memory.
	parsed sync.Map
)

func pageTemplates(page string) (*template.Template, error) {
	if t, ok := parsed.Load(page); ok {
		return t.(*template.Template), nil
	}
	t, err := template.New(page).Funcs(templateFuncs()).ParseFS(templateFiles, "templates/shared/*.html", "templates/"+page+".*html")
	if err == nil {
		parsed.Store(page, t)
	}
	return t, err
}

// view is what a template is given.
type view struct {
	*visit
	Title, Notice string
	Warnings      []string
	Data          any
}

// page shows templates/NAME.html, with its parts NAME.*.html, in the layout, unless a load has failed.
func (v *visit) page(name, title string, data any) error {
	if v.failed != nil || v.probing {
		return v.failed
	}
	return v.render(http.StatusOK, name, "layout", title, data)
}

// fragment sends one block of a page, for the script to put in place.
func (v *visit) fragment(page, block string, data any) error {
	if v.failed != nil {
		return v.failed
	}
	return v.render(http.StatusOK, page, block, "", data)
}

func (v *visit) render(status int, page, block, title string, data any) error {
	t, err := pageTemplates(page)
	if err != nil {
		return err
	}
	shown := view{visit: v, Title: title, Data: data}
	if !v.scripted() {
		lines := strings.Split(v.takeNotice(), "\n")
		shown.Notice, shown.Warnings = lines[0], lines[1:]
	}
	var html bytes.Buffer
	if err := t.ExecuteTemplate(&html, block, shown); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // the browser has gone
	return nil
}

// assetVersion changes with any static file, which lets browsers keep them for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(staticFiles, "static/*") // embedded files cannot fail
	for _, name := range names {
		data, _ := staticFiles.ReadFile(name)
		sum.Write(data)
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

func assetURL(name string) string { return liveBase + "/static/" + name + "?v=" + assetVersion() }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, staticFiles, "static/"+r.PathValue("file"))
}
