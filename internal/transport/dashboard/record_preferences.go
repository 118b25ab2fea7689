package dashboard

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"errand/internal/core/op"
)

// A preference is a list that one browser keeps for a workspace and mode, such as the columns of a table.
// Its value says what the list is for.
type preference string

const (
	preferenceLife = 365 * 24 * time.Hour
	// maxPreferenceBytes leaves room for a cookie's name and attributes in its 4 KB.
	maxPreferenceBytes = 3500
)

func (p preference) cookie(v *visit) string {
	return fmt.Sprintf("errand_view_%.6x", sha256.Sum256(fmt.Append(nil, v.Caller.Space, p)))
}

func (p preference) read(v *visit) []string {
	lines, _ := url.QueryUnescape(v.readCookie(p.cookie(v))) // a damaged one is none
	return filledLines(lines)
}

func (p preference) save(v *visit, items []string) error {
	encoded := url.QueryEscape(strings.Join(items, "\n"))
	if len(encoded) > maxPreferenceBytes {
		return op.Invalid("That is more than a browser can remember. Choose fewer.")
	}
	v.setCookie(p.cookie(v), encoded, preferenceLife)
	return nil
}

// filledLines reads a list that has one item on each line.
func filledLines(text string) (items []string) {
	for line := range strings.Lines(text) {
		if item := strings.TrimSpace(line); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}
