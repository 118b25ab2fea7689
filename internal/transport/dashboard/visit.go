package dashboard

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/transport/rest"
)

// A handler answers one visit. An error that it returns is shown to the person.
type handler func(*visit) error

// A visit is one request. Templates see its exported fields and methods.
type visit struct {
	*Dashboard
	Caller *op.Caller
	// Base starts every link, and carries the mode. Path is the rest of the address.
	Base, Path string

	w http.ResponseWriter
	r *http.Request
	// failed is the first error of a load.
	failed error
	// probing finds out whether a page exists, without sending it.
	probing bool
	names   *names
	// headings are those that someone has given the columns of the page's run.
	headings map[string]string
}

// maxForm is room for a pasted OpenAPI document. Files are streamed, and have their operations' limits.
const maxForm = 32 << 20

// pathLetters are all that ids and names need. Pages build their forms' actions from the path, where an escape could aim one elsewhere.
const pathLetters = "/-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func (d *Dashboard) serve(base string, h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Dashboard: d, Base: base, Path: strings.TrimPrefix(r.URL.Path, base), w: w, r: r}
		err := v.identify()
		if err == nil && (r.URL.RawPath != "" || strings.Trim(r.URL.Path, pathLetters) != "") {
			err = errNoPage()
		}
		if err == nil {
			err = v.readForm()
		}
		if err == nil {
			err = h(v)
		}
		if err != nil {
			v.refuse(d.Gate.Public(r.Context(), &op.Request{}, err))
		}
	})
}

func (v *visit) readForm() error {
	if strings.HasPrefix(v.r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		limit := int64(maxForm)
		if !v.SignedIn() {
			limit = op.DefaultMaxBody
		}
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	}
	beside, err := v.fieldsBeforeFile()
	if err := cmp.Or(err, v.r.ParseForm()); err != nil {
		return op.Invalid("The form or address cannot be read: %v", err)
	}
	if v.r.Method == http.MethodPost {
		v.r.Form = maps.Clone(v.r.PostForm) // what a form does is never decided by a query, which a link can supply
	}
	maps.Copy(v.r.Form, beside)
	return nil
}

// fieldsBeforeFile reads the fields that the script puts in front of a chosen file, and leaves the file as the body.
func (v *visit) fieldsBeforeFile() (url.Values, error) {
	length, _ := strconv.ParseInt(v.r.Header.Get("Errand-Fields-Length"), 10, 64) // anything else is none
	encoded, err := io.ReadAll(io.LimitReader(v.r.Body, min(length, op.DefaultMaxBody)))
	if err != nil {
		return nil, err
	}
	return url.ParseQuery(string(encoded))
}

// scripted tells whether our script sent the request, and so shows the answer itself.
func (v *visit) scripted() bool { return v.r.Header.Get("Errand-Script") != "" }

func (v *visit) refuse(e *op.Error) {
	e = v.wordRefusal(e)
	if v.scripted() {
		rest.WriteError(v.w, e)
		return
	}
	rest.SetRetryAfter(v.w, e)
	if err := v.render(e.Code.Status(), "problem", "layout", http.StatusText(e.Code.Status()), e); err != nil {
		http.Error(v.w, e.Message, e.Code.Status())
	}
}

// Value is a wildcard of the path, or a field of the form or the query.
func (v *visit) Value(name string) string {
	return cmp.Or(v.r.PathValue(name), strings.TrimSpace(v.r.Form.Get(name)))
}

// Posted is a field of the form that was sent. A link cannot supply one.
func (v *visit) Posted(name string) string {
	if v.r.Method != http.MethodPost {
		return ""
	}
	return v.r.Form.Get(name)
}

// params gathers the named values that are not empty, as arguments for the gate to read.
func (v *visit) params(names ...string) url.Values {
	params := url.Values{}
	for _, name := range names {
		if given := v.r.Form[name]; len(given) > 1 {
			params[name] = given
		} else if text := v.Value(name); text != "" {
			params.Set(name, text)
		}
	}
	return params
}

// edited gathers those of the named fields that the person has changed, even to nothing, so that saving cannot
// undo someone else's change to the others. The script names them. Without it, all that were sent count.
func (v *visit) edited(names ...string) url.Values {
	changed := slices.Collect(maps.Keys(v.r.PostForm))
	if v.r.PostForm.Has("errand-edited") {
		changed = strings.Fields(v.Posted("errand-edited"))
	}
	params := url.Values{}
	for _, name := range names {
		if slices.Contains(changed, name) {
			params.Set(name, v.Value(name))
		}
	}
	return params
}

// lines reads a field of NAME=value lines. Its refusal does not quote the line, which may hold a secret.
func (v *visit) lines(field string) (map[string]string, error) {
	values := map[string]string{}
	for i, line := range strings.Split(v.r.Form.Get(field), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, _ := strings.Cut(line, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		isHeaderOrBase64 := strings.Contains(name, ": ") || strings.Trim(value, "=") == ""
		if name == "" || isHeaderOrBase64 {
			return nil, op.Invalid("Line %d must be a name, an equals sign and a value", i+1).With("field", field)
		}
		values[name] = value
	}
	return values, nil
}

// Origin is this server's address, as the browser spells it.
func (v *visit) Origin() string { return rest.Origin(v.PublicURL, v.r) }

// Kept is this page's query, back on the first page and without the named values.
func (v *visit) Kept(without ...string) url.Values {
	query := v.r.URL.Query()
	for _, name := range append(without, "cursor", "trail") {
		query.Del(name)
	}
	return query
}

// Only is the named part of this page's query. A form that changes something carries no more, since anyone can write a link.
func (v *visit) Only(names ...string) url.Values {
	query := v.r.URL.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool { return !slices.Contains(names, name) })
	return query
}

// With is this page's address with some of its query replaced.
func (v *visit) With(pairs ...string) string {
	query := v.Kept()
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return v.here(query)
}

func (v *visit) here(query url.Values) string {
	return (&url.URL{Path: v.Base + v.Path, RawQuery: query.Encode()}).String()
}

// goTo sends the browser to an address. The script navigates by itself, since it cannot see where a redirect leads.
func (v *visit) goTo(address string) error {
	v.w.Header().Set("Location", address)
	if v.scripted() {
		v.w.WriteHeader(http.StatusNoContent)
	} else {
		v.w.WriteHeader(http.StatusSeeOther)
	}
	return nil
}

// maxNoticeBytes keeps a notice, escaped, within the 4 KB of a cookie.
const maxNoticeBytes = 1200

// done leads to a path in this mode, where the notice is shown once, and apart from it any warnings.
func (v *visit) done(path, notice string, warnings ...string) error {
	lines, cut := fit.Bytes(strings.Join(append([]string{notice}, v.AllWorded(warnings)...), "\n"), maxNoticeBytes)
	if cut {
		lines += "…"
	}
	if lines != "" {
		v.setCookie(noticeCookie, url.QueryEscape(lines), noticeLife)
	}
	return v.goTo(v.Base + path)
}
