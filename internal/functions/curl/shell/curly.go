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
	beforeQuote = regexp.MustCompile(`^(?:|-[A-Za-z]+|.*[=:])$`)
	// afterQuote is what may follow a quoted argument, and so tells a closing quote from an apostrophe or an inner quote.
	afterQuote = regexp.MustCompile("^[ \t\u00a0]*(?:$|[\\\\^`](?:\\s|$)|\\s[-–—−]{1,2}[A-Za-z]|\\s[‘’“”'\"]?https?://|[|>#;]\\s|\n\\s*(?:$|[-–—−]))")
	afterWord  = regexp.MustCompile(`^(?:\s|$)`)
)

func (s *scanner) opensCurlyQuote() bool {
	return s.word.Len() < 200 && beforeQuote.MatchString(s.word.String())
}

// curlyQuoted reads a stretch in an editor's typographic quotes. Quotes inside it stay: they may be data.
func (s *scanner) curlyQuoted() error {
	s.warnings.Addf("Typographic quotes were read as plain ones.")
	opener, size := utf8.DecodeRuneInString(s.rest)
	s.rest = s.rest[size:]
	closers, double := curlySingle+"'", strings.ContainsRune(curlyDouble+`"`, opener)
	if double {
		closers = curlyDouble + `"`
	}
	if opener < utf8.RuneSelf {
		closers = strings.TrimRight(closers, `'"`)
	}
	end, next := closingQuote(s.rest, closers)
	if end < 0 {
		return errUnclosed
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

// closingQuote returns where the quote that closes an argument starts and ends, or -1. It is the first that more of
// the command follows or, failing that, the first that ends a word.
func closingQuote(text, closers string) (start, end int) {
	start, end = -1, -1
	lookAhead := 200
	for i, r := range text {
		after := i + utf8.RuneLen(r)
		if !strings.ContainsRune(closers, r) {
			continue
		}
		if start >= 0 {
			lookAhead--
			if lookAhead < 0 {
				break
			}
		}
		if afterQuote.MatchString(text[after:]) {
			return i, after
		}
		if start < 0 && afterWord.MatchString(text[after:]) {
			start, end = i, after
		}
	}
	return start, end
}
