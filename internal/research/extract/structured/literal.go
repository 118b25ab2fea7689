package structured

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// minLiteral is the length under which a literal cannot hold a list worth having.
const minLiteral = 60

// literalsIn returns the object and array literals that a script assigns or
// passes, each under the name before it. No script is run.
func literalsIn(source string) (blobs []blob) {
	// A literal that fails halfway is read again from inside; the allowance keeps that linear.
	allowance := 3 * len(source)
	for i := 0; allowance > 0; i++ {
		step := strings.IndexAny(source[min(i, len(source)):], "{[")
		if step < 0 {
			break
		}
		i += step
		before := strings.TrimRight(source[max(i-80, 0):i], " \t\r\n")
		text, end, ok := "", i, false
		switch {
		case strings.HasSuffix(strings.TrimRight(before, "'\"`"), "JSON.parse(") && source[i-1] != '(':
			text, end = readString(source, i-1)
			before, ok = before[:strings.LastIndex(before, "JSON.parse(")], json.Valid([]byte(text))
		case before != "" && strings.ContainsAny(before[len(before)-1:], "=(,:"):
			text, end, ok = readLiteral(source, i)
		}
		if !ok {
			allowance -= end - i
			continue
		}
		if len(text) >= minLiteral {
			blobs = append(blobs, blob{nameBefore(before), gjson.Parse(text)})
		}
		i = end - 1
	}
	return blobs
}

// nameBefore returns the "state" of `window["state"] =`.
func nameBefore(code string) string {
	code = strings.TrimRight(code, "=(,:]'\" \t\r\n")
	start := len(code)
	for start > 0 && isNameByte(code[start-1]) {
		start--
	}
	return cmp.Or(code[start:], "script")
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// readLiteral turns the JavaScript literal at source[start] into JSON. It takes
// bare keys, single quotes, comments and trailing commas, and stops at code.
func readLiteral(source string, start int) (text string, end int, ok bool) {
	var out []byte
	depth := 0
	for i := start; i < len(source); {
		switch c := source[i]; {
		case c <= ' ':
			i++
		case c == '{' || c == '[':
			out, i, depth = append(out, c), i+1, depth+1
		case c == ',' || c == ':':
			out, i = append(out, c), i+1
		case c == '}' || c == ']':
			if out[len(out)-1] == ',' {
				out = out[:len(out)-1]
			}
			out, i, depth = append(out, c), i+1, depth-1
			if depth == 0 {
				return string(out), i, json.Valid(out)
			}
		case c == '"' || c == '\'' || c == '`':
			var s string
			s, i = readString(source, i)
			out = gjson.AppendJSONString(out, s)
		case strings.HasPrefix(source[i:], "//"):
			comment, _, _ := strings.Cut(source[i:], "\n")
			i += len(comment)
		case strings.HasPrefix(source[i:], "/*"):
			comment, _, _ := strings.Cut(source[i:], "*/")
			i += len(comment) + 2
		default:
			j := i
			for j < len(source) && (isNameByte(source[j]) || strings.IndexByte(".+-!", source[j]) >= 0) {
				j++
			}
			word := spellWord(source[i:j], strings.HasPrefix(strings.TrimLeft(source[j:], " "), ":"))
			if word == "" {
				return "", j, false
			}
			out, i = append(out, word...), j
		}
	}
	return "", len(source), false
}

// spellWord returns a bare word as JSON, or "" if it is code.
func spellWord(word string, isKey bool) string {
	switch {
	case word == "":
		return ""
	case isKey:
		return `"` + word + `"`
	case word == "true" || word == "!0":
		return "true"
	case word == "false" || word == "!1":
		return "false"
	case word == "null" || word == "undefined" || word == "NaN":
		return "null"
	case word[0] == '.':
		return "0" + word
	case word[0] == '-' || '0' <= word[0] && word[0] <= '9':
		return word
	}
	return ""
}

// readString reads the JavaScript string whose opening quote is at source[start].
func readString(source string, start int) (text string, end int) {
	quote := source[start]
	var out []byte
	for i := start + 1; i < len(source); {
		run := i
		for i < len(source) && source[i] != quote && source[i] != '\\' {
			i++
		}
		if i < len(source) && source[i] == quote && out == nil {
			return source[run:i], i + 1
		}
		out = append(out, source[run:i]...)
		if i >= len(source)-1 || source[i] == quote {
			return string(out), min(i+1, len(source))
		}
		r, width := readEscape(source[i:])
		if utf16.IsSurrogate(r) && strings.HasPrefix(source[i+width:], `\u`) {
			low, more := readEscape(source[i+width:])
			r, width = utf16.DecodeRune(r, low), width+more
		}
		out, i = utf8.AppendRune(out, r), i+width
	}
	return string(out), len(source)
}

// readEscape reads the escape at the start of s, which is a backslash and at least one more byte.
func readEscape(s string) (r rune, width int) {
	digits := 0
	switch s[1] {
	case 'u':
		digits = 4
	case 'x':
		digits = 2
	}
	if digits > 0 && 2+digits <= len(s) {
		if code, err := strconv.ParseUint(s[2:2+digits], 16, 16); err == nil {
			return rune(code), 2 + digits
		}
	}
	if i := strings.IndexByte("nrtbf", s[1]); i >= 0 {
		return rune("\n\r\t\b\f"[i]), 2
	}
	r, width = utf8.DecodeRuneInString(s[1:])
	return r, 1 + width
}
