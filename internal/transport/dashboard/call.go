package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"errand/internal/core/op"
	"errand/internal/transport/rest"
)

// call runs an operation as the person. Its input is url.Values, or anything that encodes to the arguments.
func call[Out any](v *visit, operation op.Handle[Out], in any) (Out, error) {
	if params, ok := in.(url.Values); ok {
		return send(v, operation, &op.Request{Params: params})
	}
	return op.Do(v.r.Context(), v.Gate, v.Caller, op.ViaDashboard, operation, in)
}

// callWith adds the named values to an input, for the gate to read as their types.
func callWith[Out any](v *visit, operation op.Handle[Out], in any, fields ...string) (out Out, err error) {
	input, err := op.Marshal(in)
	if err != nil {
		return out, err
	}
	return send(v, operation, &op.Request{Input: input, Params: v.params(fields...)})
}

func send[Out any](v *visit, operation op.Handle[Out], r *op.Request) (Out, error) {
	r.Caller, r.Via = v.Caller, op.ViaDashboard
	return op.Send(v.r.Context(), v.Gate, operation, r)
}

// load is call for the parts of a page: after a failure it does nothing, and the page shows that failure.
func load[Out any](v *visit, operation op.Handle[Out], in any) (out Out) {
	if v.failed == nil {
		out, v.failed = call(v, operation, in)
	}
	return out
}

// loadIfAllowed is load for a part that the page can do without.
func loadIfAllowed[Out any](v *visit, operation op.Handle[Out], in any) (out Out) {
	if !may(v, operation) {
		return out
	}
	return load(v, operation, in)
}

// callIfAllowed does not ask for what would be refused, since the log would show that as the person's attempt.
func callIfAllowed[Out any](v *visit, operation op.Handle[Out], in any) (out Out, err error) {
	if err := need(v, operation); err != nil {
		return out, err
	}
	return call(v, operation, in)
}

// need refuses a person who lacks the scopes of an operation.
func need[Out any](v *visit, operation op.Handle[Out]) error {
	o := v.Gate.Find(string(operation))
	if o == nil {
		return fmt.Errorf("no operation is named %s", operation)
	}
	return v.Caller.Need(o.Scopes)
}

func may[Out any](v *visit, operation op.Handle[Out]) bool { return need(v, operation) == nil }

// May is may for templates, which have only an operation's name. A wrong name fails the page, and so its tests.
func (v *visit) May(operation string) (bool, error) {
	err := need(v, op.Handle[any](operation))
	if op.CodeOf(err) == op.CodeInsufficientScope {
		return false, nil
	}
	return err == nil, err
}

// show is a page that shows the result of one operation, called with the named values.
func show[Out any](page, title string, operation op.Handle[Out], fields ...string) handler {
	return func(v *visit) error { return v.page(page, title, load(v, operation, v.params(fields...))) }
}

// action is a form that calls one operation with the fields that it lists, and then leads
// to the path then, in which {name} stands for a field's or a wildcard's value.
func action[Out any](operation op.Handle[Out], fields, then, notice string) handler {
	return func(v *visit) error {
		if _, err := call(v, operation, v.params(strings.Fields(fields)...)); err != nil {
			return err
		}
		steps := strings.Split(then, "/")
		for i, step := range steps {
			if strings.HasPrefix(step, "{") {
				steps[i] = url.PathEscape(v.Value(strings.Trim(step, "{}")))
			}
		}
		return v.done(strings.Join(steps, "/"), notice)
	}
}

// reveal is a form whose result is shown in place and never again, as a secret must be.
func reveal[Out any](page, block string, operation op.Handle[Out], fields ...string) handler {
	return func(v *visit) error { return v.fragment(page, block, load(v, operation, v.params(fields...))) }
}

// download streams the file that an operation answers with.
func download[Out op.Downloader](v *visit, operation op.Handle[Out], in any) error {
	out, err := call(v, operation, in)
	if err != nil {
		return err
	}
	file := out.Download()
	if file == nil {
		return op.Invalid("Choose a format to export")
	}
	file.Filename = cmp.Or(file.Filename, "export")
	rest.WriteDownload(v.w, file)
	return nil
}

// eitherMode leads a link that names no mode to test mode, if that holds what it is about.
func eitherMode(h handler) handler {
	return func(v *visit) error {
		err := h(v)
		if op.CodeOf(err) != op.CodeNotFound || v.Test() {
			return err
		}
		test := *v
		test.Caller, test.Base, test.failed, test.names, test.probing = v.Caller.InMode(true), testBase, nil, nil, true
		if h(&test) != nil {
			return err
		}
		return v.goTo(test.here(v.r.URL.Query()))
	}
}
