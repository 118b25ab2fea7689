package scrub

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"errand/internal/core/secret"
)

// needle is text to mask, however JSON, a URL or HTML may escape it.
type needle struct {
	text string
	// anchor is a part of the text that no escaping changes. Replies without it need no closer look.
	anchor []byte
	// hint is the anchor from its rarest byte on, which is quicker to rule out: a search skips to its first byte.
	hint    []byte
	pattern func() *regexp.Regexp
	// wholeWord is set for text so short that it could be part of another word.
	wholeWord bool
}

// newNeedle finds the pattern in replies that hold the anchor of part.
func newNeedle(text, part string, source func() string) needle {
	anchor, hint := anchorOf(part)
	return needle{text: text, anchor: anchor, hint: hint, pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source()) })}
}

func (n needle) mask(b []byte) []byte {
	if !bytes.Contains(b, n.hint) || !bytes.Contains(b, n.anchor) {
		return b
	}
	var masked []byte
	end := 0
	for _, at := range n.pattern().FindAllIndex(b, -1) {
		if !n.wholeWord || beforeWord.Match(b[max(0, at[0]-len(`\u0000`)):at[0]]) {
			masked, end = append(append(masked, b[end:at[0]]...), secret.Mask...), at[1]
		}
	}
	if end == 0 {
		return b
	}
	return append(masked, b[end:]...)
}

// beforeWord matches what a word can follow, which may be an escape that ends in a letter or digit.
// At the start of a needle's pattern it would keep the search from skipping ahead.
var beforeWord = regexp.MustCompile(`(?i)(?:^|\W|%(?:25)?[0-9A-F]{2}|\\u[0-9A-F]{4}|\\[nrt])$`)

func textNeedle(text string) needle {
	wholeWord := len(text) < DistinctiveLength && isAlphanumeric(rune(text[0])) && isAlphanumeric(rune(text[len(text)-1]))
	n := newNeedle(text, text, func() string {
		var source strings.Builder
		for _, r := range text {
			source.WriteString(spellings(r))
		}
		if wholeWord {
			source.WriteString(`\b`)
		}
		return source.String()
	})
	n.wholeWord = wholeWord
	return n
}

// base64Needles find text inside longer Base64, where it is spelt in one of three ways, by its offset.
func base64Needles(text string) (needles []needle) {
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), text...))
		// The characters at either end may depend on the bytes around the text.
		own := encoded[(offset*8+5)/6 : (offset+len(text))*8/6]
		source := func() string { return base64Spellings(own, (offset+len(text))%3 != 0) }
		// A line break can divide only one of two neighbouring parts.
		if half := min(len(own), shortestBase64Line) / 2; len(own) >= DistinctiveLength {
			needles = append(needles, newNeedle(own, own[:half], source), newNeedle(own, own[half:2*half], source))
		}
	}
	return needles
}

const shortestBase64Line = 60

// base64Spellings is a pattern for Base64 in either alphabet, on one line or several.
func base64Spellings(encoded string, unfinished bool) string {
	characters := make([]string, len(encoded))
	for i, r := range encoded {
		characters[i] = spellings(r)
		if !isAlphanumeric(r) {
			characters[i] = "(?:" + characters[i] + "|[-_])"
		}
	}
	source := strings.Join(characters, `(?:\r?\n|(?:\\r)?\\n)?`)
	if unfinished {
		source += `[\w+/-]?={0,2}`
	}
	return source
}

var shortSpellings = map[rune]string{' ': `|\+|%2[Bb]`, '\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`}

// spellings is a pattern for a character, which may be escaped unless it is a letter or digit.
func spellings(r rune) string {
	if isAlphanumeric(r) {
		return string(r)
	}
	// Escapes nest: JSON in a URL, HTML in JSON.
	const backslash, entity = `(?:\\|%5[Cc])`, `(?:&|\\+u0026)(?:amp;)?#?\w+;`
	var octets, units string
	for _, c := range []byte(string(r)) {
		octets += fmt.Sprintf(`(?:%%(?:25)*|\\+x)%02X`, c)
	}
	for _, unit := range utf16.Encode([]rune{r}) {
		units += fmt.Sprintf(`%s+u%04X`, backslash, unit)
	}
	return fmt.Sprintf(`(?:%s|%s*(?:(?i:%s|%s)|%s)%s)`, entity, backslash, octets, units, regexp.QuoteMeta(string(r)), shortSpellings[r])
}

func isAlphanumeric(r rune) bool {
	return '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// anchorOf takes the longest run of letters and digits.
func anchorOf(text string) (anchor, hint []byte) {
	var run string
	for other := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(other) > len(run) {
			run = other
		}
	}
	const rarestFirst = "QXJKVWYZHGUqzjxBFDEILMNOPRTCASkvwyfbgh9876543pmu210cdlnsoirtae"
	start := 0
	for i := range len(run) - 1 {
		if strings.IndexByte(rarestFirst, run[i]) < strings.IndexByte(rarestFirst, run[start]) {
			start = i
		}
	}
	return []byte(run), []byte(run[start:])
}

// numericEscapes write a character by its code. One with no suffix has two digits.
var numericEscapes = []struct {
	prefix, suffix string
	base           int
}{{`\u00`, "", 16}, {"%", "", 16}, {"&#x", ";", 16}, {"&#", ";", 10}}

// unescapeAlphanumerics undoes the escaping of letters and digits, which few encoders do and no needle expects.
func unescapeAlphanumerics(b []byte) []byte {
	for _, escape := range numericEscapes {
		var unescaped []byte
		copied := 0
		for at := 0; ; {
			found := bytes.Index(b[at:], []byte(escape.prefix))
			if found < 0 {
				break
			}
			start := at + found
			at = start + len(escape.prefix)
			digits := b[at:min(at+2, len(b))]
			if escape.suffix != "" {
				digits, _, _ = bytes.Cut(b[at:min(at+5, len(b))], []byte(escape.suffix))
			}
			if code, err := strconv.ParseUint(string(digits), escape.base, 8); err == nil && isAlphanumeric(rune(code)) {
				unescaped = append(append(unescaped, b[copied:start]...), byte(code))
				at = min(at+len(digits)+len(escape.suffix), len(b))
				copied = at
			}
		}
		if copied > 0 {
			b = append(unescaped, b[copied:]...)
		}
	}
	return b
}
