// Package openapi turns the operations of an OpenAPI 2.0, 3.0 or 3.1 document into functions. It fetches nothing.
//
// It reads the document itself, lazily and leniently, instead of loading it into a validating model: published documents
// are large and seldom wholly valid, and a fault should cost only the operations that depend on it.
// Start at [Import]. operation.go makes one function, with shape.go to merge schemas and schema.go to write them out.
package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"errand/internal/functions/draft"
	"errand/internal/functions/request"
)

const (
	// MaxBytes is the size of the largest document.
	MaxBytes = 48 << 20
	// maxOutput bounds the functions of one import, since every operation repeats the schemas that it shares.
	// It is what an agent holds.
	maxOutput = 32 << 20
	// maxOperations is above the largest published documents, such as Microsoft Graph's.
	maxOperations = 50_000
	// maxTime is many times what the largest real documents take.
	maxTime = 30 * time.Second
)

// Options narrows and completes an import.
type Options struct {
	// BaseURL replaces the document's server. A server that is only a path is resolved against it.
	BaseURL string
	// Operations chooses by operationId, function name, "METHOD /path" or tag. Empty means all.
	Operations []string
	// Credentials holds values by security scheme, or by the name of a parameter that is a credential.
	// "Authorization" is that header's whole value, for every operation.
	// client_id and client_secret are those of an OAuth scheme. A scheme with no value gets a stored credential.
	Credentials map[string]string
	// Credential names a stored credential for every function, in place of those that the document suggests.
	Credential string
	// Arguments names the fields that a model supplies although they are named like credentials.
	Arguments []string
}

// Result is an imported document.
type Result struct {
	Functions []request.Function
	// ToStore lists the stored credentials that the functions name.
	ToStore  []draft.Credential
	Skipped  []Skipped
	Warnings draft.Warnings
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
	ctx            context.Context
	credentialUsed map[string]bool
	drafts         map[string]*draft.Credential // by name

	// Operations share most of what they are made of, so these are worked out once.
	shapes   map[*node]shape
	heirs    func() map[*node][]*node
	chosen   map[*node]*node // the best of a list of security alternatives
	patterns map[string]bool // whether each compiles
}

// An OptionError is one that another value of an option would mend. Any other error is the document's.
type OptionError struct{ Option, Message string }

func (e OptionError) Error() string { return e.Message }

// Import reads a document in JSON or YAML. Every error but the end of ctx is the input's fault, and written for its author.
func Import(ctx context.Context, text string, options Options) (Result, error) {
	d, err := readDocument(text)
	if err != nil {
		return Result{}, err
	}
	if options.BaseURL != "" && !isServer(options.BaseURL) {
		return Result{}, OptionError{"base_url", "base_url must be an http(s) URL with no query and no password"}
	}
	operations, err := choose(d.operations(), options.Operations)
	if err != nil {
		return Result{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, errTooSlow)
	defer cancel()
	im := importer{
		document: d, Options: options, ctx: ctx, credentialUsed: map[string]bool{}, drafts: map[string]*draft.Credential{},
		shapes: map[*node]shape{}, heirs: sync.OnceValue(d.findHeirs), chosen: map[*node]*node{}, patterns: map[string]bool{},
	}
	if d.get("webhooks").list() != nil {
		im.Warnings.Addf("The document's webhooks are requests that the API sends, so they have no functions.")
	} else if operations == nil {
		return Result{}, errors.New("The document describes no operations")
	}
	if err := im.convertAll(operations); err != nil {
		return Result{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(im.drafts)) {
		im.ToStore = append(im.ToStore, *im.drafts[name])
	}
	return im.Result, im.checkCredentials()
}

var errTooSlow = fmt.Errorf("The document takes more than %s to read: choose some of it with operations", maxTime)

func isServer(address string) bool {
	u, err := url.Parse(address)
	return err == nil && isHTTP(address) && u.Host != "" && u.User == nil && u.RawQuery == ""
}

func (im *importer) convertAll(operations []operation) error {
	if len(operations) > maxOperations {
		return fmt.Errorf("The document has %d operations, and one import takes %d: choose some with operations", len(operations), maxOperations)
	}
	size, lackServer := 0, false
	for _, o := range operations {
		f, err := im.convert(o)
		if im.ctx.Err() != nil {
			return context.Cause(im.ctx)
		}
		if err != nil {
			lackServer = lackServer || errors.Is(err, errNoServer)
			im.Skipped = append(im.Skipped, Skipped{o.String(), err.Error()})
			continue
		}
		size += len(f.Parameters) + len(f.Description) + len(f.Value.URL) + len(f.Value.Headers) + len(f.Value.Query) + len(f.Value.Param)
		if size > maxOutput {
			return fmt.Errorf("The functions come to more than %d MB: choose some with operations", maxOutput>>20)
		}
		im.Functions = append(im.Functions, f)
	}
	if lackServer && im.Functions == nil {
		return OptionError{"base_url", "The document names no http(s) server: give base_url"}
	}
	return nil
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
			return nil, OptionError{"operations", fmt.Sprintf("The document has no operation %.100q: choose by operationId, tag, or method and path, such as %q",
				choice, all[max(0, slices.IndexFunc(all, func(o operation) bool { return o.fault == nil }))].String())}
		}
	}
	return chosen, nil
}
