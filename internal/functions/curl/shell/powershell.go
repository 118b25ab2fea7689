package shell

import (
	"encoding/json"
	"regexp"
	"strings"
)

var (
	hereString         = regexp.MustCompile(`^@(?:'[ \t]*\n((?s:.*?))\n'|"[ \t]*\n((?s:.*?))\n")@`)
	powerShellVariable = regexp.MustCompile(`^\$(?:(?i:env:)?([A-Za-z_]\w*)|\{(?i:env:)?(\w+)\}|\(\$(?i:env:)?(\w+)\))`)
	gluedBacktick      = regexp.MustCompile("^`[ \t]*(?:\n|$)")
)

func (s *scanner) powerShellWord() error {
	if m := s.match(hereString); m != nil {
		s.word.WriteString(m[1])
		after := s.rest
		s.rest = m[2]
		err := s.powerShellExpanding(false)
		s.rest = after
		return err
	}
	if s.take("(") || s.take("@(") {
		return substitutionError(s.rest)
	}
	for !s.endsWord() && !gluedBacktick.MatchString(s.rest) {
		var err error
		switch {
		case s.take("'"):
			for err = s.singleQuoted(); err == nil && (s.take(`\''`) || s.take("'")); err = s.singleQuoted() {
				s.word.WriteByte('\'')
			}
		case s.take(`"`):
			err = s.powerShellExpanding(true)
		case s.rest[0] == '`' || s.rest[0] == '$':
			err = s.powerShellSpecial()
		default:
			err = s.unquoted()
		}
		if err != nil {
			return err
		}
	}
	word := unescapeLegacy(s.word.String())
	s.word.Reset()
	s.word.WriteString(word)
	return nil
}

// powerShellExpanding reads the inside of a double-quoted string, or all of a here-string.
func (s *scanner) powerShellExpanding(quoted bool) error {
	// A backslash escapes nothing in PowerShell, but JSON brought over from another shell is written as if it did.
	borrowed := quoted && borrowedEscapes.MatchString(s.rest)
	for s.rest != "" {
		switch {
		case borrowed && (strings.HasPrefix(s.rest, `\"`) || strings.HasPrefix(s.rest, `\\`)):
			s.copyRune()
			s.copyRune()
		case quoted && s.take(`""`):
			s.word.WriteByte('"')
		case quoted && s.take(`"`):
			return nil
		case s.rest[0] == '`' || s.rest[0] == '$':
			if err := s.powerShellSpecial(); err != nil {
				return err
			}
		default:
			s.copyRune()
		}
	}
	if quoted {
		return errUnclosed
	}
	return nil
}

var borrowedEscapes = regexp.MustCompile("^[^\"]*[^\"`]\\\\\"[^\"\\s]")

// powerShellSpecial reads a backtick's escape or a variable.
func (s *scanner) powerShellSpecial() error {
	const letters, meanings = "0abefnrtv", "\x00\a\b\x1b\f\n\r\t\v"
	if m := s.match(powerShellVariable); m != nil {
		s.expand(m[1]+m[2]+m[3], m[0])
		return nil
	}
	switch {
	case s.take("$("):
		return substitutionError(s.rest)
	case s.take("`") && startsWithAny(s.rest, letters):
		s.word.WriteByte(meanings[strings.IndexByte(letters, s.rest[0])])
		s.rest = s.rest[1:]
	default:
		s.copyRune()
	}
	return nil
}

// unescapeLegacy undoes the escapes that PowerShell before 7.3 needs to get a quote through to a program.
// An argument with a bare quote was not written for it.
func unescapeLegacy(word string) string {
	if n := strings.Count(word, `\"`); n > 0 && n == strings.Count(word, `"`) {
		return runtimeArgument(word, false)
	}
	if single := strings.ReplaceAll(word, `""`, `"`); doubledQuotes.MatchString(strings.TrimPrefix(word, "[")) && json.Valid([]byte(single)) {
		return single
	}
	return word
}
