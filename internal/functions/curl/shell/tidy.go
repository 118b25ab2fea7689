package shell

import (
	"html"
	"regexp"
	"strconv"
	"strings"
)

var (
	comments = regexp.MustCompile(`(?m)^[ \t]*(?:#|//|::|(?i:rem) ).*$`)
	fence    = regexp.MustCompile("(?m)^[ \t]*(?:```|~~~)[^`\n]*(?:\n|$)")
	// opening matches the line where the commands begin: its prompt, then curl, an assignment or a pipe into curl.
	opening = regexp.MustCompile(`(?im)^[ \t\x{a0}]*(?P<prompt>` + prompts + `)?[ \t\x{a0}]*(?P<command>` + curlCall + `|` + preparation + `)`)
	// leadIn is any other prompt, a label or a Dockerfile's RUN, and the command after it.
	leadIn = regexp.MustCompile(`(?m)^[ \t]*(?:[^'"\n]{0,200}?[$%>#:：]|RUN |(?i:call) |@) *(curl(?:\.exe)?[ \t])`)
	// promptedOption shows a terminal's continuation prompts, though the first prompt was not copied.
	promptedOption = regexp.MustCompile(`(?m)^>>? +--?[A-Za-z]`)
)

const (
	prompts = `(?:\([\w.-]+\) )?(?:(?P<ps>PS(?: [^>\n]*)?>)|(?P<cmd>[a-z]:\\[^>\n]*>)|` +
		`(?:\[?[\w.-]+@[\w.-]+[^$#%\n]*|[\w.-]+-\d\.\d|~\S* ?)?[$%>❯λ»]|➜(?: +\S+(?: git:\S+)?(?: ✗)? )??|\[?\w+@[\w.-]+[^#\n]*#)`
	curlCall = `(?:(?:sudo|time|timeout +\d\S*|env|&|cd +\S+ *(?:&&|;)|(?:if|until|while)(?: +!)?) +|[!(])?` +
		`(?:['"][^'"\n]*[/\\]|[^\s'"]*[/\\])?curl(?:\.exe)?['"]?(?:[\s\x{a0}\\]|$)`
	preparation = `(?:(?:export|local|readonly|declare)(?: -[a-z])? +|set +"?)?[a-z_]\w*=|\$(?:env:)?\w+ *=|` +
		`(?:echo|printf|cat) |read +-|[^#\s].*\| *curl|@['"]\n`
)

// tidy removes what a page or a listing puts around a command.
func (s *scanner) tidy(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff"))
	text = strings.TrimLeft(text, invisible)
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return s.unmargin(s.unnumber(s.unfence(s.unescapeHTML(text))))
}

// open moves to where the commands begin, past words and prompts, and tells their dialect.
func (s *scanner) open(text string) dialect {
	at := opening.FindStringSubmatchIndex(text)
	if at == nil {
		text = afterLeadIn(text)
		if !opening.MatchString(text) {
			return posix
		}
		at = opening.FindStringSubmatchIndex(text)
		s.warnings.Addf("A prompt or other words before curl were removed.")
	}
	start := func(group string) int { return at[2*opening.SubexpIndex(group)] }
	if strings.TrimSpace(comments.ReplaceAllString(text[:at[0]], "")) != "" {
		s.warnings.Addf(ignoredText)
	} else if strings.TrimSpace(text[:at[0]]) != "" {
		s.warnings.Addf(removedComment)
	}
	s.rest = text[start("command"):]
	if start("prompt") >= 0 || promptedOption.MatchString(s.rest) {
		s.warnings.Addf(removedPrompt)
		s.rest = withoutPrompts(s.rest, strings.TrimLeft(text[at[0]:start("command")], " \t"))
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
	if at := leadIn.FindStringSubmatchIndex(text); at != nil {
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
	if strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") && fence.FindStringIndex(text) == nil {
		s.warnings.Addf(removedFence)
		return strings.Trim(text, "`")
	}
	fences := fence.FindAllStringIndex(text, -1)
	if len(fences) == 0 {
		return text
	}
	if command := opening.FindStringIndex(text); command != nil && command[0] < fences[0][0] {
		return text
	}
	s.warnings.Addf(removedFence)
	if last := fences[len(fences)-1]; len(fences) > 1 {
		return text[fences[0][1]:last[0]]
	}
	return strings.TrimRight(text[fences[0][1]:], "`")
}

var escapedQuote = regexp.MustCompile(` &(?:quot|apos|#0?3[49]|#x2[27]);`)

// unescapeHTML decodes a command that was copied from a page's source, where none of its quotes stands as itself.
func (s *scanner) unescapeHTML(text string) string {
	if strings.ContainsAny(text, `"'`) || !escapedQuote.MatchString(text) {
		return text
	}
	s.warnings.Addf("HTML's escapes were decoded.")
	return entity.ReplaceAllStringFunc(text, html.UnescapeString)
}

// entity needs its semicolon: &copy=1 is a field of a query.
var entity = regexp.MustCompile(`&#?\w+;`)

var afterNumber = regexp.MustCompile(`^[.:]?(?:[ \t]*[|│])?[ \t]?`)

// unnumber removes a listing's line numbers, if every line starts with its own.
func (s *scanner) unnumber(text string) string {
	var plain strings.Builder
	for number, rest := 1, strings.TrimSpace(text); rest != ""; number++ {
		line, numbered := strings.CutPrefix(strings.TrimLeft(rest, " \t"), strconv.Itoa(number))
		if !numbered {
			return text
		}
		line = line[len(afterNumber.FindString(line)):]
		if !strings.HasPrefix(line, "\n"+strconv.Itoa(number+1)) { // Some pages give each number a line of its own.
			line = strings.TrimPrefix(line, "\n")
		}
		line, rest, _ = strings.Cut(line, "\n")
		plain.WriteString(line + "\n")
	}
	s.warnings.Addf("Line numbers were removed.")
	return strings.TrimSpace(plain.String())
}

var margin = regexp.MustCompile(`^[ \t]*(//+|#+|•|[-*] )`)

// unmargin removes the mark of a comment or a list, if every line starts with it.
func (s *scanner) unmargin(text string) string {
	m := margin.FindStringSubmatch(text)
	if m == nil {
		return text
	}
	var plain strings.Builder
	for line := range strings.Lines(text) {
		rest, marked := strings.CutPrefix(strings.TrimLeft(line, " \t"), m[1])
		if !marked && strings.TrimSpace(line) != "" {
			return text
		}
		plain.WriteString(strings.TrimPrefix(rest, " "))
	}
	s.warnings.Addf("The %s at the start of each line was removed.", strings.TrimSpace(m[1]))
	return plain.String()
}

var continuationPrompt = regexp.MustCompile(`^(?:>>?|More\?|(?:d?quote|heredoc)>)(?:[ \t]|$|([]}]))`)

// withoutPrompts removes the prompt from later commands, and the terminal's continuation prompts.
func withoutPrompts(text, prompt string) string {
	lines := strings.Split(text, "\n")
	continued := true // A line without a prompt shows that a later ">" is data.
	for i := 1; i < len(lines); i++ {
		if m := continuationPrompt.FindStringSubmatch(lines[i]); m != nil && continued {
			lines[i] = m[1] + lines[i][len(m[0]):]
			continue
		}
		if rest, ok := strings.CutPrefix(lines[i], prompt); ok && opening.MatchString(rest) {
			lines[i], continued = rest, true
			continue
		}
		continued = false
	}
	return strings.Join(lines, "\n")
}
