package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"errand/internal/base/filter"
	"errand/internal/base/fit"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"asset":        assetURL,
		"list":         func(items ...any) []any { return items },
		"join":         strings.Join,
		"words":        strings.Fields,
		"has":          slices.Contains[[]string],
		"label":        label,
		"fieldLabel":   fieldLabel,
		"tone":         tone,
		"number":       number,
		"count":        count,
		"text":         text,
		"unmasked":     unmasked,
		"clip":         clip,
		"json":         indentJSON,
		"ago":          func(t store.Time) string { return relative(t.Time, time.Now()) },
		"webLink":      isWebLink,
		"shortURL":     shortURL,
		"body":         func(raw json.RawMessage) string { return fieldText(gjson.ParseBytes(raw)) },
		"setting":      settingText,
		"host":         host,
		"scopes":       scopeChoices,
		"snippets":     snippets,
		"snippetsFor":  snippetsFor,
		"changedField": changedField,
		"changes":      fieldChanges,
		"operators":    filter.Operators,
		"worded":       worded,
		"amount":       amount,
		"cardTitle":    cardTitle,
		"monogram":     monogramOf,
		"recordAt":     recordPath,
	}
}

// label makes words of a name such as annual_revenue.
func label(name any) string { return capital(spaced(fmt.Sprint(name))) }

func spaced(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		switch word {
		case "ok", "id", "url", "mcp", "rest", "cli", "sms", "api", "sid", "sso", "sku":
			words[i] = strings.ToUpper(word)
		case "linkedin":
			words[i] = "LinkedIn"
		}
	}
	return strings.Join(words, " ")
}

func capital(words string) string {
	letters := []rune(words)
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

// tone is the colour of a status, whichever feature it comes from.
func tone(status any) string {
	switch fmt.Sprint(status) {
	case "ok", "active", "answered", "approved", "delivered", "yes", "won", "grant", "create", "added", "qualified", "sent":
		return "good"
	case "pending", "partial", "unknown", "unchecked", "stale", "paused", "skipped_budget", "abstained", "invited", "changed":
		return "warn"
	case "failed", "blocked", "robots_denied", "rejected", "lost", "delete", "removed":
		return "bad"
	case "running", "open", "update":
		return "info"
	}
	return ""
}

// number groups the digits of an integer.
func number(n any) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// amount groups the digits of a quantity, and keeps all its decimals.
func amount(value any) string {
	whole, fraction, found := strings.Cut(text(value), ".")
	if found {
		return number(whole) + "." + fraction
	}
	return number(whole)
}

// count is "1 row" or "2 rows". An irregular plural follows its singular.
func count(n any, singular string, plural ...string) string {
	switch digits := number(n); {
	case digits == "1":
		return "1 " + singular
	case len(plural) > 0:
		return digits + " " + plural[0]
	default:
		return digits + " " + singular + "s"
	}
}

// text words a value of a user's record or row.
func text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		if value {
			return "Yes"
		}
		return "No"
	case fmt.Stringer:
		return value.String()
	}
	data, _ := op.Marshal(value) // it was JSON before
	return string(data)
}

// unmasked spells out the characters that would hide text, or reverse it, before someone who must judge it.
// One joiner, direction mark or emoji selector after a visible character stays, since ordinary text needs those.
func unmasked(s string) string {
	var shown strings.Builder
	var previous rune
	for _, r := range s {
		ordinary := strings.ContainsRune("\u061c\u200c\u200d\u200e\u200f\ufe0f", r) && !invisible(previous) || previous == '\ufe0f' && r == '\u200d'
		if previous = r; invisible(r) && !ordinary {
			fmt.Fprintf(&shown, "‹%U›", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func invisible(r rune) bool {
	return !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func clip(most int, s string) string {
	if kept, cut := fit.Text(s, most); cut {
		return strings.TrimSuffix(kept, "…") + "…"
	}
	return s
}

// indentJSON lays a value out for reading, keeping its order and digits. An absent one is empty.
func indentJSON(value any) (string, error) {
	if raw, ok := value.(json.RawMessage); ok && len(raw) == 0 {
		return "", nil
	}
	data, err := op.Marshal(value)
	if err != nil || string(data) == "null" {
		return "", err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, data, "", "  ")
	return indented.String(), err
}

func relative(t, now time.Time) string {
	distance := now.Sub(t).Abs()
	var span string
	switch {
	case distance < time.Minute && t.After(now):
		return "in a moment"
	case distance < time.Minute:
		return "just now"
	case distance < time.Hour:
		span = fmt.Sprintf("%.0f min", distance.Minutes())
	case distance < 24*time.Hour:
		span = count(int(distance.Round(time.Hour).Hours()), "hour")
	case distance < 14*24*time.Hour:
		span = count(int(distance.Hours()/24+0.5), "day")
	default:
		return t.UTC().Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

// isWebLink tells whether text from a page or a file may become a link.
func isWebLink(address string) bool {
	u, err := url.Parse(address)
	plain := !strings.ContainsFunc(address, func(r rune) bool { return unicode.IsSpace(r) || invisible(r) })
	return err == nil && plain && u.Host != "" && u.User == nil && (u.Scheme == "http" || u.Scheme == "https")
}

func shortURL(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	return clip(80, strings.TrimSuffix(strings.TrimPrefix(rest, "www."), "/"))
}

func host(address string) string {
	name, _, _ := strings.Cut(shortURL(address), "/")
	return name
}
