package shell

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	curlySingle = "‘’‚′´"
	curlyDouble = "“”„″«»"
)

var (
	beforeQuote = pattern(`^(?:|-[A-Za-z]+|.*[=:])$`)
	// afterQuote is what may follow a quoted argument, and so tells a closing quote from an apostrophe or an inner quote.
	afterQuote = pattern("^[ \t\u00a0]*(?:$|[\\\\^`](?:\\s|$)|\\s[-–—−]{1,2}[A-Za-z]|\\s[‘“'\"]?https?://|[|>#;]\\s|\n\\s*(?:$|[-–—−]))")
	afterWord  = pattern(`^(?:\s|$)`)
)

func (s *scanner) opensCurlyQuote() bool {
	return s.word.Len() < 200 && beforeQuote().MatchString(s.word.String())
}

// curlyQuoted reads a stretch in an editor's typographic quotes. Quotes inside it stay: they may be data.
func (s *scanner) curlyQuoted() error {
	s.warn("Typographic quotes were read as plain ones.")
	opener, size := utf8.DecodeRuneInString(s.rest)
	s.rest = s.rest[size:]
	closers, double := curlySingle+"'", strings.ContainsRune(curlyDouble, opener)
	if double {
		closers = curlyDouble + `"`
	}
	end, next := closingQuote(s.rest, closers, afterQuote)
	if end < 0 {
		if end, next = closingQuote(s.rest, closers, afterWord); end < 0 {
			return errUnclosed
		}
	}
	inside, after := s.rest[:end], s.rest[next:]
	if !double || s.dialect != posix {
		s.word.WriteString(inside)
		s.rest = after
		return nil
	}
	s.rest = strings.NewReplacer(`\“`, `\"`, `\”`, `\"`).Replace(inside)
	err := s.expanding("", "$`\"\\")
	s.rest = after
	return err
}

// closingQuote returns the start and end of the first closer that the pattern accepts the sequel of, or -1.
func closingQuote(text, closers string, sequel func() *regexp.Regexp) (start, end int) {
	for i, r := range text {
		if end := i + utf8.RuneLen(r); strings.ContainsRune(closers, r) && sequel().MatchString(text[end:]) {
			return i, end
		}
	}
	return -1, -1
}
