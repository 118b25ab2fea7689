package secret

import (
	"regexp"
	"slices"
	"strings"
)

var keyShape = regexp.MustCompile(`^[\w-]{16,}$`)

// LooksGenerated tells a generated value from words that are joined by hyphens, and from a number.
func LooksGenerated(segment string) bool {
	const shortestRun = 12 // the last group of a UUID
	isGenerated := func(run string) bool { return len(run) >= shortestRun && strings.ContainsAny(run, "0123456789") }
	runs := strings.FieldsFunc(segment, func(r rune) bool { return r == '-' || r == '_' })
	return keyShape.MatchString(segment) && len(NameWords(segment)) > 0 && slices.ContainsFunc(runs, isGenerated)
}

var addressPart = regexp.MustCompile(`[/=:][\w-]+`)

// MaskGenerated masks every part of an address's path and query that could be a key, although most are only ids.
func MaskGenerated(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	hostLength := strings.IndexAny(rest, "/?")
	if hostLength < 0 {
		return address
	}
	return scheme + "://" + rest[:hostLength] + addressPart.ReplaceAllStringFunc(rest[hostLength:], func(part string) string {
		if LooksGenerated(part[1:]) {
			return part[:1] + Mask
		}
		return part
	})
}
