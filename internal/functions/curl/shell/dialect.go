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

// detect names the dialect by the first sign that only one shell would write. Prompted is what the prompt suggests.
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
	c := cursor{text: text, onlyDoubleQuotes: !strings.Contains(text, " '") && !strings.Contains(text, "$")}
	for ; c.at < len(text); c.advance() {
		switch {
		case c.quote == singleQuoted || c.quote == dollarQuoted: // What stands there is data.
		case c.atPOSIXSign():
			return posix
		case c.atPowerShellSign():
			return powerShell
		case c.atCmdSign():
			return cmd
		case prompted == posix && c.atCmdHint(variables): // A later sign may still overrule it.
			prompted = cmd
		}
	}
	switch {
	case prompted != posix || !runsExe(text):
		return prompted
	case c.onlyDoubleQuotes:
		return cmd
	}
	return powerShell
}

func runsExe(command string) bool {
	program, _, _ := strings.Cut(command, " ")
	return strings.HasSuffix(strings.ToLower(strings.Trim(program, `"`)), ".exe")
}

type quoting uint8

const (
	unquoted quoting = iota
	doubleQuoted
	singleQuoted
	dollarQuoted // $'…', in which a backslash escapes
)

// cursor walks a command whose dialect is not known yet, following its quotes as a POSIX shell would.
type cursor struct {
	text  string
	at    int
	quote quoting
	// onlyDoubleQuotes is set for a command with no single quotes and no dollars, as those for cmd.exe are.
	onlyDoubleQuotes bool
}

func (c *cursor) advance() {
	switch char := c.text[c.at]; {
	case char == '\\' && c.quote != singleQuoted:
		c.at++
	case char == '"' && c.quote == unquoted:
		c.quote = doubleQuoted
	case char == '\'' && c.quote == unquoted && strings.HasSuffix(c.text[:c.at], "$"):
		c.quote = dollarQuoted
	case char == '\'' && c.quote == unquoted:
		c.quote = singleQuoted
	case char == '"' && c.quote == doubleQuoted, char == '\'' && c.quote != doubleQuoted:
		c.quote = unquoted
	}
	c.at++
}

func (c *cursor) rest() string { return c.text[c.at:] }

// continuesLine tells whether the cursor is at mark, with nothing after it on its line.
func (c *cursor) continuesLine(mark byte) bool {
	return c.text[c.at] == mark && lineEnd.MatchString(c.rest()[1:])
}

func (c *cursor) atPOSIXSign() bool {
	return c.quote == unquoted && (c.continuesLine('\\') || strings.HasPrefix(c.rest(), "<<"))
}

func (c *cursor) atPowerShellSign() bool {
	rest := c.rest()
	if hasPrefixFold(rest, "$env:") || hasPrefixFold(rest, "${env:") {
		return true
	}
	if c.quote == doubleQuoted {
		escapedTwice := startsWithAny(rest, "{[") && strings.HasPrefix(rest[1:], "\\`\"") // for PowerShell and for the runtime
		return escapedTwice || rest[0] == '`' && isBacktickEscape(c.text, c.at)
	}
	switch rest[0] {
	case '`':
		return c.continuesLine('`') || backtickedField.MatchString(rest)
	case '@':
		return hereStringStart.MatchString(rest)
	}
	return strings.HasPrefix(rest, "--% ")
}

func (c *cursor) atCmdSign() bool {
	if c.text[c.at] != '^' {
		return false
	}
	endsLine := c.continuesLine('^') && (c.quote == unquoted || c.onlyDoubleQuotes)
	escapes := c.quote == unquoted && startsWithAny(c.rest()[1:], `"&`)
	return endsLine || escapes || exportedCaret.MatchString(c.rest())
}

// atCmdHint finds what cmd.exe usually writes but another shell could: a doubled quote, or a %VARIABLE%.
func (c *cursor) atCmdHint(variables map[string]string) bool {
	switch rest := c.rest(); rest[0] {
	case '{', '[':
		return c.quote == doubleQuoted && doubledQuotes.MatchString(rest)
	case '"':
		return c.quote == doubleQuoted && c.onlyDoubleQuotes && strings.HasPrefix(rest, `""`)
	case '%':
		return isCmdVariable(rest, variables)
	}
	return false
}

// isBacktickEscape tells PowerShell's `" from the end of a POSIX `command`".
func isBacktickEscape(text string, i int) bool {
	const longestCommand = 200
	return startsWithAny(text[i+1:], `"$`) && !strings.Contains(text[max(0, i-longestCommand):i], "`")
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
