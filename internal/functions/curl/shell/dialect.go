package shell

import (
	"regexp"
	"strings"
)

type dialect int

const (
	posix dialect = iota
	cmd
	powerShell
)

var (
	lineEnd         = regexp.MustCompile(`^[ \t\x{a0}]*\n`)
	curlLine        = regexp.MustCompile(`(?m)^[ \t]*curl\b`)
	cmdStart        = regexp.MustCompile(`^(?i:set +"?\w+=)`)
	powerShellStart = regexp.MustCompile(`^(?:\$(?i:env:)?\w+ *=|& |@['"]\n)`)
	hereStringStart = regexp.MustCompile(`^@['"][ \t]*\n`)
	exportedCaret   = regexp.MustCompile(`^\^(?:\\\^"|&[\w.-]+=|%\^)`)
	backtickedField = regexp.MustCompile("^`&[\\w.-]+=")
	doubledQuotes   = regexp.MustCompile(`^[{[] *""[^"\s,\]]`)
)

// detect names the dialect by the first sign that only one shell would write. What stands in single quotes is data.
func detect(text string, prompted dialect, variables map[string]string) dialect {
	switch {
	case cmdStart.MatchString(text):
		return cmd
	case powerShellStart.MatchString(text):
		return powerShell
	case assignments[posix].MatchString(text):
		return posix
	}
	if at := curlLine.FindStringIndex(text); at != nil { // What is echoed before it may have stray quotes.
		text = strings.TrimSpace(text[at[0]:])
	}
	onlyDoubleQuotes := !strings.Contains(text, " '") && !strings.Contains(text, "$")
	var quote byte
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i:]
		switch {
		case quote == '\'' || quote == '$':
			if c == '\'' {
				quote = 0
			} else if c == '\\' && quote == '$' {
				i++
			}
		case quote == 0 && c == '\\' && lineEnd.MatchString(rest[1:]), quote == 0 && strings.HasPrefix(rest, "<<"):
			return posix
		case quote == '"' && startsWithAny(rest, "{[") && strings.HasPrefix(rest[1:], "\\`\""): // Escaped for PowerShell and the runtime.
			return powerShell
		case c == '\\':
			i++
		case c == '`' && (quote == 0 && (lineEnd.MatchString(rest[1:]) || backtickedField.MatchString(rest)) || quote == '"' && isBacktickEscape(text, i)),
			hasPrefixFold(rest, "$env:"), hasPrefixFold(rest, "${env:"), quote == 0 && strings.HasPrefix(rest, "--% "),
			quote == 0 && c == '@' && hereStringStart.MatchString(rest):
			return powerShell
		case c == '^' && ((quote == 0 || onlyDoubleQuotes) && lineEnd.MatchString(rest[1:]) || quote == 0 && startsWithAny(rest[1:], `"&`) ||
			exportedCaret.MatchString(rest)):
			return cmd
		case prompted == posix && quote == '"' && (c == '{' || c == '[') && doubledQuotes.MatchString(rest),
			prompted == posix && quote == '"' && strings.HasPrefix(rest, `""`) && onlyDoubleQuotes,
			prompted == posix && c == '%' && isCmdVariable(rest, variables):
			prompted = cmd
			if c == '"' {
				i++
			}
		case c == '"':
			quote ^= '"'
		case c == '\'' && quote == 0:
			if quote = '\''; i > 0 && text[i-1] == '$' {
				quote = '$'
			}
		}
	}
	if program, _, _ := strings.Cut(text, " "); prompted == posix && strings.HasSuffix(strings.ToLower(strings.Trim(program, `"`)), ".exe") {
		if onlyDoubleQuotes {
			return cmd
		}
		return powerShell
	}
	return prompted
}

// isBacktickEscape tells PowerShell's `" from the end of a POSIX `command`".
func isBacktickEscape(text string, i int) bool {
	return startsWithAny(text[i+1:], `"$`) && !strings.Contains(text[max(0, i-200):i], "`")
}

// isCmdVariable reports whether text starts with a %NAME% that is known, or that no percent-encoding would spell.
func isCmdVariable(text string, variables map[string]string) bool {
	m := cmdVariable.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	_, known := variables[m[1]]
	return known || plainlyVariable.MatchString(m[1])
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
