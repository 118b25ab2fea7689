package shell

import (
	"errors"
	"regexp"
	"strings"
)

var (
	catHeredoc  = regexp.MustCompile(`^\s*cat\s*<<`)
	heredocHead = regexp.MustCompile(`^<<(-?)[ \t]*(['"\\]?)([\w.-]+)['"]?`)
)

type heredoc struct {
	end               string
	stripTabs, quoted bool
	lineEnded         bool // the line that announced it has been read
}

func (s *scanner) heredocStart() *heredoc {
	m := s.match(heredocHead)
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

// substitution reads $(cat <<END … END), which is only a way to quote text, and refuses any other command.
func (s *scanner) substitution() error {
	if s.depth == maxDepth || !catHeredoc.MatchString(s.rest) {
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
