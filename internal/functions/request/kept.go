package request

import (
	"fmt"
	"slices"
	"strings"

	"errand/internal/core/secret"
)

// checkKept looks at the fields that errand has no use for. Those of other runtimes pass, but not a misplaced or
// misspelt one of ours: without its needs_approval or api_token, a function would quietly do something else.
func (f Function) checkKept(toolAt, requestAt string) error {
	for _, m := range f.kept {
		if !isEmpty(m.Value) && (slices.Contains(requestNames(), m.Name) || secret.IsCredential(m.Name)) {
			return fmt.Errorf("%s.%s belongs in the request, under value or tools_params", toolAt, m.Name)
		}
	}
	if err := checkSpelling(f.kept, toolNames(), toolAt); err != nil {
		return err
	}
	return checkSpelling(f.Value.kept, requestNames(), requestAt)
}

func checkSpelling(kept Object, names []string, where string) error {
	for _, m := range kept {
		i := slices.IndexFunc(names, func(name string) bool { return resembles(m.Name, name) })
		if i >= 0 && !isEmpty(m.Value) {
			return fmt.Errorf("%s.%.80s is unknown: the field is spelt %s", where, m.Name, names[i])
		}
	}
	return nil
}

// resembles tells whether written differs from name in one place, of two letters or in a short name of one.
// Case and the division into words do not count.
func resembles(written, name string) bool {
	a, b := strings.Join(secret.NameWords(written), ""), strings.Join(secret.NameWords(name), "")
	slip := min(2, len(b)/3)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= slip
}
