package shell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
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
		case s.rest[0] == '\\' && gluedContinuation.MatchString(s.rest):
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
var gluedContinuation = regexp.MustCompile(`^\\(?:[ \t]+(?:\n|$)|\s+--?[A-Za-z])`)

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
	posixVariable = regexp.MustCompile(`^\$(?:([A-Za-z_]\w*)|\{(\w+)(?:(:?[-=?]|[%#])([^{}$` + "`" + `]*))?\})`)
	// actionsVariable is how GitHub Actions writes a variable.
	actionsVariable = regexp.MustCompile(`^\$\{\{ *(?:\w+\.)*(\w+) *\}\}`)
)

// dollar reads a variable or a command substitution.
func (s *scanner) dollar() error {
	if m := s.match(actionsVariable); m != nil {
		s.expand(m[1], m[0])
		return nil
	}
	if m := s.match(posixVariable); m != nil {
		return s.parameter(m[1]+m[2], m[3], m[4], m[0])
	}
	switch {
	case s.take("`"):
		return substitutionError(s.rest)
	case s.take("$("):
		return s.substitution()
	case strings.HasPrefix(s.rest, "${"):
		return expansionError(s.rest)
	case startsWithAny(s.rest[1:], "0123456789$@*#?!"):
		s.warnings.Addf("%s was kept as text, though a shell would have replaced it.", s.rest[:2])
		s.copyRune()
	}
	s.copyRune()
	return nil
}

// parameter writes $name, or ${name…} with a default, or with a prefix or suffix to remove.
func (s *scanner) parameter(name, operator, operand, written string) error {
	value, set := s.lookup(name)
	switch trims := operator == "%" || operator == "#"; {
	case trims && strings.ContainsAny(operand, `*?[%#"'\`):
		return expansionError(written)
	case trims && set && operator == "%":
		s.word.WriteString(strings.TrimSuffix(value, operand))
	case trims && set:
		s.word.WriteString(strings.TrimPrefix(value, operand))
	case strings.ContainsAny(operator, "-=") && s.unknown[name] == nil && (!set || value == "" && operator[0] == ':'):
		value = strings.Trim(operand, `"`)
		if strings.ContainsAny(value, `"'\`) {
			return expansionError(written)
		}
		if s.word.WriteString(value); strings.HasSuffix(operator, "=") {
			s.variables[name] = value
		}
	case set:
		s.word.WriteString(value)
	default:
		s.expand(name, written)
	}
	return nil
}

func expansionError(written string) error {
	expansion, _, _ := strings.Cut(written, "}")
	return fmt.Errorf("Could not parse the cURL command: write the value in place of %.40s}", expansion)
}

var (
	ansiNumber = regexp.MustCompile(`^(?:x([[:xdigit:]]{1,2})|([0-7]{1,3})|u([[:xdigit:]]{1,4})|U([[:xdigit:]]{1,8}))`)
	// surrogatePair is how browsers write an emoji.
	surrogatePair = regexp.MustCompile(`^u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})`)
)

// ansiQuoted reads the inside of $'…'.
func (s *scanner) ansiQuoted() error {
	isJSON := s.word.Len() == 0 && startsWithAny(s.rest, "{[")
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
	if isJSON && !utf8.ValidString(s.word.String()) {
		s.widenBytes()
	}
	return nil
}

// widenBytes reads the word's stray bytes as code points: Firefox writes é as \xe9, which JSON cannot hold as a byte.
func (s *scanner) widenBytes() {
	s.warnings.Addf(`Escapes such as \xe9 in the JSON body were read as characters, not as bytes.`)
	word := s.word.String()
	s.word.Reset()
	for i, r := range word {
		if r == utf8.RuneError && !strings.HasPrefix(word[i:], string(r)) {
			r = rune(word[i])
		}
		s.word.WriteRune(r)
	}
}

func (s *scanner) ansiEscape() {
	const letters, meanings = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	number := func(digits string, base int) rune {
		n, _ := strconv.ParseInt(digits, base, 32) // Past the range it gives a number that is no character.
		return rune(n)
	}
	if m := s.match(surrogatePair); m != nil {
		s.word.WriteRune(utf16.DecodeRune(number(m[1], 16), number(m[2], 16)))
		return
	}
	switch m := s.match(ansiNumber); {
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
