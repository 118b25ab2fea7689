package shell

import (
	"html"
	"strconv"
	"strings"
)

var (
	comments = pattern(`(?m)^[ \t]*(?:#|//|::|(?i:rem) ).*$`)
	fence    = pattern("(?m)^[ \t]*(?:```|~~~)[^`\n]*(?:\n|$)")
	// opening matches the line where the commands begin: its prompt, then curl, an assignment or a pipe into curl.
	opening = pattern(`(?im)^[ \t\x{a0}]*` +
		`(?P<prompt>(?P<ps>PS(?: [^>\n]*)?>)|(?P<cmd>[a-z]:\\[^>\n]*>)|` +
		`(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[\w.-]+[^$#%\n]*|[\w.-]+-\d\.\d|~\S* ?)?[$%>❯λ»]|(?:\([\w.-]+\) )?➜(?: +\S+(?: git:\S+)?(?: ✗)? )??|\[?\w+@[\w.-]+[^#\n]*#)?[ \t\x{a0}]*` +
		`(?P<command>(?:(?:sudo|time|timeout +\d\S*|env|&|cd +\S+ *(?:&&|;)|(?:if|until|while)(?: +!)?) +|[!(])?(?:['"][^'"\n]*[/\\]|[^\s'"]*[/\\])?curl(?:\.exe)?['"]?(?:[\s\x{a0}\\]|$)|` +
		`(?:export +|set +"?)?[a-z_]\w*=|\$(?:env:)?\w+ *=|(?:echo|printf|cat) |read +-|[^#\s].*\| *curl|@['"]\n)`)
	// leadIn is a root prompt, a label or a Dockerfile's RUN, and the command after it.
	leadIn = pattern(`(?m)^[ \t]*(?:#|[\w -]{1,40}:|RUN ) *(curl[ \t])`)
)

// tidy removes what surrounds a command on a page or in a terminal, leaves the rest to be scanned, and tells its dialect.
func (s *scanner) tidy(text string) dialect {
	text = strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff"))
	text = strings.TrimLeft(text, invisible)
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	text = s.unnumber(s.unfence(s.unescapeHTML(text)))
	at := opening().FindStringSubmatchIndex(text)
	if at == nil {
		if text = afterLeadIn(text); !opening().MatchString(text) {
			return posix
		}
		at = opening().FindStringSubmatchIndex(text)
		s.warnings.Addf("A prompt or other words before curl were removed.")
	}
	start := func(group string) int { return at[2*opening().SubexpIndex(group)] }
	if strings.TrimSpace(comments().ReplaceAllString(text[:at[0]], "")) != "" {
		s.warnings.Addf(ignoredText)
	} else if strings.TrimSpace(text[:at[0]]) != "" {
		s.warnings.Addf(removedComment)
	}
	s.rest = text[start("command"):]
	if start("prompt") >= 0 {
		s.warnings.Addf(removedPrompt)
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

// afterLeadIn finds a command that does not start its line. It is tried last, since "# curl" is more often a comment.
func afterLeadIn(text string) string {
	if at := leadIn().FindStringSubmatchIndex(text); at != nil {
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
		s.warnings.Addf(removedFence)
		return strings.Trim(text, "`")
	}
	fences := fence().FindAllStringIndex(text, -1)
	if len(fences) == 0 {
		return text
	}
	if command := opening().FindStringIndex(text); command != nil && command[0] < fences[0][0] {
		return text
	}
	s.warnings.Addf(removedFence)
	if last := fences[len(fences)-1]; len(fences) > 1 {
		return text[fences[0][1]:last[0]]
	}
	return strings.TrimRight(text[fences[0][1]:], "`")
}

var escapedQuote = pattern(` &(?:quot|apos|#0?3[49]|#x2[27]);`)

// unescapeHTML decodes a command that was copied from a page's source, where none of its quotes stands as itself.
func (s *scanner) unescapeHTML(text string) string {
	if strings.ContainsAny(text, `"'`) || !escapedQuote().MatchString(text) {
		return text
	}
	s.warnings.Addf("HTML's escapes were decoded.")
	return entity().ReplaceAllStringFunc(text, html.UnescapeString)
}

// entity needs its semicolon: &copy=1 is a field of a query.
var entity = pattern(`&#?\w+;`)

var afterNumber = pattern(`^[.:]?(?:[ \t]*[|│])?[ \t]?`)

// unnumber removes a listing's line numbers, if every line starts with its own.
func (s *scanner) unnumber(text string) string {
	var plain strings.Builder
	number := 0
	for line := range strings.Lines(strings.TrimSpace(text)) {
		number++
		rest, numbered := strings.CutPrefix(strings.TrimLeft(line, " \t"), strconv.Itoa(number))
		if !numbered {
			return text
		}
		plain.WriteString(rest[len(afterNumber().FindString(rest)):])
	}
	s.warnings.Addf("Line numbers were removed.")
	return plain.String()
}

var continuationPrompt = pattern(`^(?:>>?|More\?|(?:d?quote|heredoc)>)(?:[ \t]|$|([]}]))`)

// withoutPrompts removes the prompt from later commands, and the terminal's continuation prompts.
func withoutPrompts(text, prompt string) string {
	lines := strings.Split(text, "\n")
	continued := true // A line without a prompt shows that a later ">" is data.
	for i := 1; i < len(lines); i++ {
		if m := continuationPrompt().FindStringSubmatch(lines[i]); m != nil && continued {
			lines[i] = m[1] + lines[i][len(m[0]):]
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
