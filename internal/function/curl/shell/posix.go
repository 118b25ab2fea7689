package shell

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

func (s *scanner) posixWord() error {
	for !s.endsWord() {
		var err error
		switch {
		case s.take("'"):
			err = s.singleQuoted()
		case s.take(`"`), s.take(`$"`):
			err = s.expanding(`"`, "$`\"\\")
		case s.take("$'"):
			err = s.ansiQuoted()
		case s.rest[0] == '\\' && gluedContinuation().MatchString(s.rest):
			return nil
		case s.take("\\\n"):
		case s.take(`\`):
			s.copyRune()
		case s.rest[0] == '$' || s.rest[0] == '`':
			err = s.dollar()
		default:
			err = s.unquoted()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gluedContinuation is a backslash that ends a word, with no space before it, and is followed by an option.
var gluedContinuation = pattern(`^\\(?:[ \t]+(?:\n|$)|\s+--?[A-Za-z])`)

func (s *scanner) singleQuoted() error {
	text, rest, closed := strings.Cut(s.rest, "'")
	if !closed {
		return errUnclosed
	}
	s.word.WriteString(text)
	s.rest = rest
	return nil
}

// expanding reads text in which variables count, up to the closing quote or, with none, the end.
func (s *scanner) expanding(closer, escapable string) error {
	for closer == "" || !s.take(closer) {
		switch {
		case s.rest == "" && closer == "":
			return nil
		case s.rest == "":
			return errUnclosed
		case s.take("\\\n"):
		case s.rest[0] == '\\' && len(s.rest) > 1 && strings.IndexByte(escapable, s.rest[1]) >= 0:
			s.rest = s.rest[1:]
			s.copyRune()
		case s.rest[0] == '$' || s.rest[0] == '`':
			if err := s.dollar(); err != nil {
				return err
			}
		default:
			s.copyRune()
		}
	}
	return nil
}

var (
	posixVariable = pattern(`^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:(:?[-=?])([^{}$` + "`" + `]*))?\})`)
	// actionsVariable is how GitHub Actions writes a variable.
	actionsVariable = pattern(`^\$\{\{ *(?:\w+\.)*(\w+) *\}\}`)
)

// dollar reads a variable or a command substitution.
func (s *scanner) dollar() error {
	if m := s.match(actionsVariable()); m != nil {
		s.expand(m[1], m[0])
		return nil
	}
	if m := s.match(posixVariable()); m != nil {
		name, operator := m[1]+m[2], m[3]
		if value, set := s.variables[name]; strings.ContainsAny(operator, "-=") && (!set || value == "" && operator[0] == ':') {
			s.word.WriteString(strings.Trim(m[4], `"`))
		} else {
			s.expand(name, m[0])
		}
		return nil
	}
	switch {
	case s.take("`"):
		return substitutionError(s.rest)
	case s.take("$("):
		return s.substitution()
	case strings.HasPrefix(s.rest, "${"):
		expansion, _, _ := strings.Cut(s.rest, "}")
		return fmt.Errorf("Could not parse the cURL command: write the value in place of %.40s}", expansion)
	case startsWithAny(s.rest[1:], "0123456789$@*#?!"):
		s.warn(fmt.Sprintf("%s was kept as text, though a shell would have replaced it.", s.rest[:2]))
		s.copyRune()
	}
	s.copyRune()
	return nil
}

// substitution reads $(cat <<END … END), which is only a way to quote text, and refuses any other command.
func (s *scanner) substitution() error {
	if s.depth == maxDepth || !catHeredoc().MatchString(s.rest) {
		return substitutionError(s.rest)
	}
	start, before := s.rest, s.word.String()
	s.rest = strings.TrimSpace(s.rest)
	s.depth++
	st, err := s.statement()
	s.depth--
	if err != nil {
		return err
	}
	s.rest = strings.TrimLeft(s.rest, " \t\n")
	text := st.output()
	if text == nil || st.piped || !s.take(")") {
		return substitutionError(start)
	}
	s.word.Reset()
	s.word.WriteString(before + strings.TrimRight(*text, "\n"))
	return nil
}

var (
	catHeredoc  = pattern(`^\s*cat\s*<<`)
	heredocHead = pattern(`^<<(-?)[ \t]*(['"\\]?)([\w.-]+)['"]?`)
	ansiNumber  = pattern(`^(?:x([[:xdigit:]]{1,2})|([0-7]{1,3})|u([[:xdigit:]]{1,4})|U([[:xdigit:]]{1,8}))`)
	// surrogatePair is how browsers write an emoji.
	surrogatePair = pattern(`^u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})`)
)

// ansiQuoted reads the inside of $'…'.
func (s *scanner) ansiQuoted() error {
	for !s.take("'") {
		switch {
		case s.rest == "":
			return errUnclosed
		case s.take(`\`):
			s.ansiEscape()
		default:
			s.copyRune()
		}
	}
	return nil
}

func (s *scanner) ansiEscape() {
	const letters, meanings = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	number := func(digits string, base int) rune {
		n, _ := strconv.ParseInt(digits, base, 32) // Past the range it gives a number that is no character.
		return rune(n)
	}
	if m := s.match(surrogatePair()); m != nil {
		s.word.WriteRune(utf16.DecodeRune(number(m[1], 16), number(m[2], 16)))
		return
	}
	switch m := s.match(ansiNumber()); {
	case m == nil && startsWithAny(s.rest, letters):
		s.word.WriteByte(meanings[strings.IndexByte(letters, s.rest[0])])
		s.rest = s.rest[1:]
	case m == nil:
		s.word.WriteByte('\\')
	case m[1] != "":
		s.word.WriteByte(byte(number(m[1], 16)))
	case m[2] != "":
		s.word.WriteByte(byte(number(m[2], 8)))
	default:
		s.word.WriteRune(number(m[3]+m[4], 16))
	}
}

type heredoc struct {
	end               string
	stripTabs, quoted bool
	lineEnded         bool // the line that announced it has been read
}

func (s *scanner) heredocStart() *heredoc {
	m := s.match(heredocHead())
	if m == nil {
		return nil
	}
	return &heredoc{end: m[3], stripTabs: m[1] != "", quoted: m[2] != ""}
}

// readHeredoc takes a here-document's text out of the lines ahead, and makes it the statement's input.
func (s *scanner) readHeredoc(doc *heredoc, st *statement) error {
	if doc == nil {
		return nil
	}
	var sameLine string // The rest of a pipeline comes before the text.
	if !doc.lineEnded {
		for sameLine = s.line(); s.take("\n") && strings.HasSuffix(sameLine, `\`); {
			sameLine += "\n" + s.line()
		}
		sameLine += "\n"
	}
	var text strings.Builder
	for {
		if s.rest == "" {
			return errors.New("Could not parse the cURL command: the here-document has no closing " + doc.end)
		}
		line := s.line()
		if after, ok := strings.CutPrefix(strings.TrimSpace(line), doc.end); ok && (after == "" || s.depth > 0 && after[0] == ')') {
			s.rest = after + s.rest
			break
		}
		if doc.stripTabs {
			line = strings.TrimLeft(line, "\t")
		}
		text.WriteString(line + "\n")
		s.take("\n")
	}
	st.stdin = new(text.String())
	after := sameLine + s.rest
	var err error
	if !doc.quoted {
		s.rest = text.String()
		s.word.Reset()
		err = s.expanding("", "$`\\")
		st.stdin = new(s.word.String())
	}
	s.rest = after
	return err
}
