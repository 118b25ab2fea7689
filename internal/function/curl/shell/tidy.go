package shell

import (
	"strings"
)

type dialect int

const (
	posix dialect = iota
	cmd
	powerShell
)

var (
	comments = pattern(`(?m)^[ \t]*(?:#|//|::|(?i:rem) ).*$`)
	fence    = pattern("(?m)^[ \t]*(?:```|~~~)[^`\n]*(?:\n|$)")
	// opening matches the line where the commands begin: its prompt, then curl, an assignment or a pipe into curl.
	opening = pattern(`(?im)^[ \t\x{a0}]*` +
		`(?P<prompt>(?P<ps>PS(?: [^>\n]*)?>)|(?P<cmd>[a-z]:\\[^>\n]*>)|` +
		`(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[\w.-]+[^$#%\n]*|[\w.-]+-\d\.\d|~\S* ?)?[$%>❯λ»]|➜(?: +\S+(?: git:\S+)?(?: ✗)? )??|\[?\w+@[\w.-]+[^#\n]*#)?[ \t\x{a0}]*` +
		`(?P<command>(?:(?:sudo|time|env|&) +|!)?(?:['"][^'"\n]*[/\\]|[^\s'"]*[/\\])?curl(?:\.exe)?['"]?(?:[\s\x{a0}\\]|$)|` +
		`(?:export +|set +"?)?[a-z_]\w*=|\$(?:env:)?\w+ *=|(?:echo|printf|cat) |[^#\s].*\| *curl|@['"]\n)`)
	rootPrompt = pattern(`(?m)^[ \t]*# *(curl[ \t])`)
)

// tidy removes what surrounds a command on a page or in a terminal, leaves the rest to be scanned, and tells its dialect.
func (s *scanner) tidy(text string) dialect {
	text = strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff"))
	text = strings.TrimLeft(text, invisible)
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	text = s.unfence(text)
	at := opening().FindStringSubmatchIndex(text)
	if at == nil {
		if text = afterRootPrompt(text); !opening().MatchString(text) {
			return posix
		}
		at = opening().FindStringSubmatchIndex(text)
		s.warn(removedPrompt)
	}
	start := func(group string) int { return at[2*opening().SubexpIndex(group)] }
	if strings.TrimSpace(comments().ReplaceAllString(text[:at[0]], "")) != "" {
		s.warn(ignoredText)
	} else if strings.TrimSpace(text[:at[0]]) != "" {
		s.warn(removedComment)
	}
	s.rest = text[start("command"):]
	if start("prompt") >= 0 {
		s.warn(removedPrompt)
		s.rest = withoutPrompts(s.rest, text[start("prompt"):start("command")])
	}
	switch {
	case start("ps") >= 0:
		return detect(s.rest, powerShell, s.variables)
	case start("cmd") >= 0:
		return detect(s.rest, cmd, s.variables)
	}
	return detect(s.rest, posix, s.variables)
}

// afterRootPrompt reads "# curl" as a root prompt. It is tried last, since it is more often a comment.
func afterRootPrompt(text string) string {
	if at := rootPrompt().FindStringSubmatchIndex(text); at != nil {
		return text[at[2]:]
	}
	return text
}

const (
	removedPrompt  = "A shell prompt was removed."
	removedComment = "A comment was removed."
	removedFence   = "A Markdown code fence was removed."
)

// unfence removes Markdown's fences. One that comes after the start of an unfenced command is that command's data.
func (s *scanner) unfence(text string) string {
	if strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") && fence().FindStringIndex(text) == nil {
		s.warn(removedFence)
		return strings.Trim(text, "`")
	}
	fences := fence().FindAllStringIndex(text, -1)
	if len(fences) == 0 {
		return text
	}
	if command := opening().FindStringIndex(text); command != nil && command[0] < fences[0][0] {
		return text
	}
	s.warn(removedFence)
	if last := fences[len(fences)-1]; len(fences) > 1 {
		return text[fences[0][1]:last[0]]
	}
	return strings.TrimRight(text[fences[0][1]:], "`")
}

var continuationPrompt = pattern(`^(?:>>?|More\?|(?:d?quote|heredoc)>)(?: |$)`)

// withoutPrompts removes the prompt from later commands, and the terminal's continuation prompts.
func withoutPrompts(text, prompt string) string {
	lines := strings.Split(text, "\n")
	continued := true // A line without a prompt shows that a later ">" is data.
	for i := 1; i < len(lines); i++ {
		if mark := continuationPrompt().FindString(lines[i]); mark != "" && continued {
			lines[i] = lines[i][len(mark):]
			continue
		}
		if rest, ok := strings.CutPrefix(lines[i], prompt); ok && opening().MatchString(rest) {
			lines[i], continued = rest, true
			continue
		}
		continued = false
	}
	return strings.Join(lines, "\n")
}

var (
	lineEnd         = pattern(`^[ \t\x{a0}]*\n`)
	cmdStart        = pattern(`^(?i:set +"?\w+=)`)
	powerShellStart = pattern(`^(?:\$(?i:env:)?\w+ *=|& |@['"]\n)`)
	exportedCaret   = pattern(`^\^(?:\\\^"|&[\w.-]+=|%\^)`)
	doubledQuotes   = pattern(`^[{[] *""[^"\s,\]]`)
)

// detect names the dialect by the first sign that only one shell would write. What stands in single quotes is data.
func detect(text string, prompted dialect, variables map[string]string) dialect {
	switch {
	case cmdStart().MatchString(text):
		return cmd
	case powerShellStart().MatchString(text):
		return powerShell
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
		case quote == 0 && c == '\\' && lineEnd().MatchString(rest[1:]), quote == 0 && strings.HasPrefix(rest, "<<"):
			return posix
		case c == '\\':
			i++
		case c == '`' && (quote == 0 && lineEnd().MatchString(rest[1:]) || quote == '"' && isBacktickEscape(text, i)),
			hasPrefixFold(rest, "$env:"), hasPrefixFold(rest, "${env:"), quote == 0 && strings.HasPrefix(rest, "--% "):
			return powerShell
		case c == '^' && (quote == 0 && (lineEnd().MatchString(rest[1:]) || startsWithAny(rest[1:], `"&`)) || exportedCaret().MatchString(rest)):
			return cmd
		case prompted == posix && quote == '"' && (c == '{' || c == '[') && doubledQuotes().MatchString(rest),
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
	m := cmdVariable().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	_, known := variables[m[1]]
	return known || plainlyVariable().MatchString(m[1])
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
