// Package openapi turns the operations of an OpenAPI 2.0, 3.0 or 3.1 document into functions. It fetches nothing.
//
// It reads the document itself, lazily and leniently, instead of loading it into a validating model: published documents
// are large and seldom wholly valid, and a fault should cost only the operations that depend on it.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

const (
	// MaxBytes is the size of the largest document.
	MaxBytes = 48 << 20
	// maxOutput bounds the functions of one import, since every operation repeats the schemas that it shares.
	maxOutput = 64 << 20
)

// Options narrows and completes an import.
type Options struct {
	// BaseURL replaces the document's server. A server that is only a path is resolved against it.
	BaseURL string
	// Operations chooses by operationId, function name, "METHOD /path" or tag. Empty means all.
	Operations []string
	// Credentials holds values by security scheme, or by the name of a parameter that is a credential.
	// "Authorization" is that header's whole value, for every operation.
	Credentials map[string]string
	// Arguments names the fields that a model supplies although they are named like credentials.
	Arguments []string
}

// Result is an imported document.
type Result struct {
	Functions []request.Function
	Skipped   []Skipped
	Warnings  draft.Warnings
}

// Skipped is an operation that did not become a function.
type Skipped struct {
	Operation string `json:"operation"`
	Reason    string `json:"reason"`
}

// operation is a method of a path.
type operation struct {
	*node
	item         *node // the path's own object
	method, path string
	name         string
	fault        error // why it cannot be imported, if that is known from the start
}

func (o operation) String() string { return strings.TrimSpace(o.method + " " + o.path) }

type importer struct {
	document
	Options
	Result
	patterns       map[string]bool // whether each compiles
	credentialUsed map[string]bool
}

// Import reads a document in JSON or YAML. Every error is the input's fault, and written for its author.
func Import(text string, options Options) (Result, error) {
	d, err := readDocument(text)
	if err != nil {
		return Result{}, err
	}
	if u, err := url.Parse(options.BaseURL); options.BaseURL != "" && (err != nil || !isHTTP(options.BaseURL) || u.Host == "" || u.User != nil || u.RawQuery != "") {
		return Result{}, errors.New("base_url must be an http(s) URL with no query and no password")
	}
	operations, err := choose(d.operations(), options.Operations)
	if err != nil {
		return Result{}, err
	}
	im := importer{document: d, Options: options, patterns: map[string]bool{}, credentialUsed: map[string]bool{}}
	if d.get("webhooks").list() != nil {
		im.Warnings.Addf("The document's webhooks are requests that the API sends, so they have no functions.")
	} else if operations == nil {
		return Result{}, errors.New("The document describes no operations")
	}
	size, lackServer := 0, false
	for _, o := range operations {
		f, err := im.convert(o)
		if err != nil {
			lackServer = lackServer || errors.Is(err, errNoServer)
			im.Skipped = append(im.Skipped, Skipped{o.String(), err.Error()})
			continue
		}
		if size += len(f.Parameters) + len(f.Description); size > maxOutput {
			return Result{}, fmt.Errorf("The functions come to more than %d MB: choose some with operations", maxOutput>>20)
		}
		im.Functions = append(im.Functions, f)
	}
	if lackServer && im.Functions == nil {
		return Result{}, errors.New("The document names no http(s) server: give base_url")
	}
	return im.Result, im.checkCredentials()
}

var methods = []string{"get", "put", "post", "delete", "patch", "head", "options", "trace", "query"}

// operations lists everything that the document describes. Names are given here, so a choice does not change them.
func (d document) operations() []operation {
	var all []operation
	var names draft.Names
	for path, written := range d.get("paths").members() {
		item, err := d.resolve(written)
		if err != nil {
			all = append(all, operation{path: path, fault: err})
		}
		for method, n := range item.members() {
			if !slices.Contains(methods, strings.ToLower(method)) || !n.isObject() {
				continue
			}
			o := operation{node: n, item: item, method: strings.ToUpper(method), path: path}
			if slices.Contains(request.Methods, o.method) {
				described := draft.Words(method + " " + strings.ReplaceAll(path, "{", " by "))
				o.name = names.Take(cmp.Or(n.get("operationId").text(), described), method, request.ShortNameLength)
			} else {
				o.fault = fmt.Errorf("its method is %s, and a function uses %s", o.method, strings.Join(request.Methods, ", "))
			}
			all = append(all, o)
		}
	}
	return all
}

func choose(all []operation, wanted []string) ([]operation, error) {
	if len(wanted) == 0 || len(all) == 0 {
		return all, nil
	}
	matched := map[string]bool{}
	for _, choice := range wanted {
		matched[strings.ToLower(choice)] = false
	}
	var chosen []operation
	for _, o := range all {
		isChosen := false
		for _, label := range append(o.get("tags").texts(), o.get("operationId").text(), o.name, o.String()) {
			if _, ok := matched[strings.ToLower(label)]; ok && label != "" {
				matched[strings.ToLower(label)], isChosen = true, true
			}
		}
		if isChosen {
			chosen = append(chosen, o)
		}
	}
	for _, choice := range wanted {
		if !matched[strings.ToLower(choice)] {
			return nil, fmt.Errorf("The document has no operation %.100q: choose by operationId, tag, or method and path, such as %q",
				choice, all[max(0, slices.IndexFunc(all, func(o operation) bool { return o.fault == nil }))].String())
		}
	}
	return chosen, nil
}
