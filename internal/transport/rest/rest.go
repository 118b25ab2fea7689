// Package rest serves every declared operation at its route.
package rest

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"errand/internal/base/memory"
	"errand/internal/core/op"
)

var wildcard = regexp.MustCompile(`\{(\w+)\}`)

// Wildcards names the input fields that a route's path fills.
func Wildcards(route string) (names []string) {
	for _, match := range wildcard.FindAllStringSubmatch(route, -1) {
		names = append(names, match[1])
	}
	return names
}

// Mount adds a route for each operation that has one, and the answer for all unknown routes.
func Mount(mux *http.ServeMux, gate *op.Gate, authenticate Authenticate) {
	for _, o := range gate.Ops() {
		if o.Route != "" {
			mux.Handle(o.Route, &route{gate, o, Wildcards(o.Route), authenticate})
		}
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { unknownRoute(mux, w, r) })
}

type route struct {
	gate         *op.Gate
	op           *op.Op
	wildcards    []string
	authenticate Authenticate
}

func (h *route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.op.Page != "" && r.Header.Get("Authorization") == "" && strings.Contains(r.Header.Get("Accept"), "text/html") {
		page := wildcard.ReplaceAllStringFunc(h.op.Page, func(name string) string { return url.PathEscape(r.PathValue(strings.Trim(name, "{}"))) })
		http.Redirect(w, r, page, http.StatusSeeOther)
		return
	}
	ctx := r.Context()
	request, err := Begin(w, r, op.ViaREST, h.authenticate)
	if err == nil {
		err = h.op.Authorize(request) // the gate will too; this saves reading the body of a call that it would refuse
	}
	if err == nil {
		var held *memory.Reservation
		held, err = h.readArguments(w, r, request)
		defer held.Release()
	}
	if err != nil {
		WriteError(w, h.gate.Refuse(ctx, h.op.Name, request, err))
		return
	}
	out, failure := h.gate.Call(ctx, h.op, request)
	if failure != nil {
		WriteError(w, failure)
		return
	}
	if d, ok := out.(op.Downloader); ok && d.Download() != nil {
		defer h.gate.Hold(request.Caller, h.op)()
		WriteDownload(w, d.Download())
	} else if err := writeResult(w, h.op, out); err != nil {
		WriteError(w, h.gate.Public(ctx, request, err))
	}
}

func (h *route) readArguments(w http.ResponseWriter, r *http.Request, request *op.Request) (held *memory.Reservation, err error) {
	if request.Params, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return nil, op.Invalid("The query string cannot be read: %v", err)
	}
	for _, name := range h.wildcards {
		request.Params.Add(name, r.PathValue(name))
	}
	limit := h.op.BodyLimit()
	if h.op.TakesUpload() && r.ContentLength <= limit {
		request.Upload = &op.Upload{URL: r.URL.RequestURI(), Header: r.Header, Body: http.MaxBytesReader(w, r.Body, limit)}
		return nil, nil
	}
	request.Input, held, err = ReadBody(h.gate.Bodies.For(r.Context(), int64(request.Caller.Space)), w, r, limit)
	return held, err
}

func unknownRoute(mux *http.ServeMux, w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		other := *r
		other.Method = method
		if _, pattern := mux.Handler(&other); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		WriteError(w, op.NotFound("There is no such route; /openapi.json lists them"))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	WriteErrorAs(w, http.StatusMethodNotAllowed, op.Invalid("This route takes %s", strings.Join(allowed, " or ")))
}
