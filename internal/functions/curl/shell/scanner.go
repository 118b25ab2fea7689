package shell

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/internal/functions/draft"
)

// scanner consumes text. What the shells share is here; each one's quoting is in a file of its own.
type scanner struct {
	scope
	rest     string
	dialect  dialect
	word     strings.Builder // the word being read
	words    int             // read so far
	depth    int             // of nested substitutions
	skipped  []error         // why statements before curl could not be read
	warnings draft.Warnings
}

// statement is a simple command, up to the newline, pipe or separator that ends it.
type statement struct {
	words []string
	stdin *string
	piped bool // its output goes to the next statement
}

func (st statement) callsCurl() bool { return len(st.words) > 0 && isCurl(st.words[0]) }

const (
	maxWords    = 1000
	maxDepth    = 8
	maxExpanded = 1 << 20

	invisible = "\u200b\u200c\u200d\u2060\ufeff\u00ad"
)

var (
	redirection = regexp.MustCompile(`^(?:[12*&]?>>?(?:&[12-]|[ \t]*(?:"[^"]*"|'[^']*'|[^\s|;&]+))?|< *[^\s<(|;&]+)`)
	// angled is a placeholder such as <YOUR TOKEN>, which a shell would take for two redirections.
	angled     = regexp.MustCompile(`^<(?:[A-Za-z][\w .:@/-]{0,80}|https?://[^\s<>]+)>`)
	nextOption = regexp.MustCompile(`^[-–—−]{1,2}[A-Za-z]`)
	nextValue  = regexp.MustCompile(`^(?:\^?['"‘“]|\$'|https?://)`)
	queryField = regexp.MustCompile(`^&[^\s&|>]`)
)

func (s *scanner) statement() (st statement, err error) {
	var pending *heredoc
	for err == nil {
		s.skipSpace(len(st.words) > 0)
		switch {
		case s.rest == "":
			return st, s.readHeredoc(pending, &st)
		case s.take("\n"):
			if pending == nil && s.continues(st) {
				s.warnings.Addf("Lines were joined where a line continuation was missing.")
				continue
			}
			if pending != nil {
				pending.lineEnded = true
			}
			return st, s.readHeredoc(pending, &st)
		case s.atComment(len(st.words) == 0):
			s.warnings.Addf(removedComment)
			s.line()
		case s.take("<<<"):
			err = s.hereString(&st)
		case s.dialect == posix && strings.HasPrefix(s.rest, "<<"):
			pending = s.heredocStart()
			if pending == nil {
				return st, errors.New("Could not parse the cURL command: << needs a word that ends the text")
			}
		case strings.HasPrefix(s.rest, "<("):
			return st, substitutionError(s.rest[2:])
		case s.skipRedirection():
		case s.takeSeparator():
			return st, s.readHeredoc(pending, &st)
		case s.take("|"):
			st.piped = true
			return st, s.readHeredoc(pending, &st)
		case s.dialect == powerShell && s.take("--% "):
			s.dialect = cmd
		case len(st.words) == 0:
			err = s.startStatement(&st)
		default:
			err = s.addArgument(&st)
		}
	}
	return st, err
}

func (s *scanner) hereString(st *statement) error {
	s.skipSpace(false)
	text, err := s.readWord()
	st.stdin = new(text + "\n")
	return err
}

func (s *scanner) skipRedirection() bool {
	return !angled.MatchString(s.rest) && s.match(redirection) != nil
}

// takeSeparator reads what ends a statement, other than a newline or a pipe. The ) of a substitution is left for its reader.
func (s *scanner) takeSeparator() bool {
	return s.take("&&") || s.take("||") || s.take(";") || s.take("&") || s.depth > 0 && s.rest[0] == ')'
}

var (
	arrayUse     = regexp.MustCompile(`^"\$\{([A-Za-z_]\w*)\[@\]\}"`)
	bareVariable = regexp.MustCompile(`^\$\{?\w+\}?$`)
)

// addArgument reads a word, which may stand for several arguments or for none.
func (s *scanner) addArgument(st *statement) error {
	if m := s.match(arrayUse); m != nil {
		elements, ok := s.arrays[m[1]]
		if !ok || !s.endsWord() {
			return cmp.Or(s.unknown[m[1]], fmt.Errorf("Could not parse the cURL command: write the value in place of %.60s", m[0]))
		}
		s.expanded += len(strings.Join(elements, ""))
		st.words = append(st.words, elements...)
		return s.count(len(elements))
	}
	start := s.rest
	word, err := s.readWord()
	if err != nil {
		return err
	}
	switch written := start[:len(start)-len(s.rest)]; {
	case bareVariable.MatchString(written) && nextOption.MatchString(word): // Data is kept whole, as its author meant.
		options := strings.Fields(word)
		st.words = append(st.words, options...)
		return s.count(len(options))
	case word != "" || strings.ContainsAny(written, `"'‘“`): // An empty variable is no word.
		st.words = append(st.words, word)
	}
	return nil
}

// count adds to the words that have been read, and checks the limits.
func (s *scanner) count(words int) error {
	s.words += words
	switch {
	case s.words > maxWords:
		return errWordy
	case s.expanded > maxExpanded:
		return errExpanded
	}
	return nil
}

func (s *scanner) readWord() (string, error) {
	s.word.Reset()
	start, unset := s.rest, len(s.unset)
	var err error
	switch s.dialect {
	case posix:
		err = s.posixWord()
	case cmd:
		err = s.cmdWord()
	case powerShell:
		err = s.powerShellWord()
	}
	if startsWithAny(start, `'"`) && (err == nil || errors.Is(err, errUnclosed)) {
		err = s.reread(start, unset, err)
	}
	if err == nil && len(s.rest) == len(start) {
		err = fmt.Errorf("Could not parse the cURL command: unexpected %.1q", s.rest)
	}
	return s.word.String(), cmp.Or(s.count(1), err)
}

var (
	// A continuation between words may be another shell's, or be followed by spaces, a comment or empty lines.
	continuation = regexp.MustCompile("^(?:\\\\\\\\?|[`^])(?:([ \t\u00a0]*(?:\n|$))|[ \t\u00a0]+(?:#|//)[^\n]*\n?|[ \t\u00a0]+)")
	skippedLines = regexp.MustCompile("^(?:[ \t]*(?:#[^\n]*)?\n)+")
	// leadingContinuation has slipped to the start of the next line.
	leadingContinuation = regexp.MustCompile("^[\\\\^`][ \t]+")
	// inlineComment is the `# idiom` for commenting a continued line.
	inlineComment = regexp.MustCompile("^`#[^`\n]*`")
)

// skipSpace skips what separates words.
func (s *scanner) skipSpace(midCommand bool) {
	for s.rest != "" {
		r, size := utf8.DecodeRuneInString(s.rest)
		switch {
		case r == ' ' || r == '\t' || r == '\r':
			s.rest = s.rest[size:]
		case r != '\n' && unicode.IsSpace(r) || strings.ContainsRune(invisible, r):
			s.warnings.Addf("Non-breaking or invisible spaces were read as ordinary ones.")
			s.rest = s.rest[size:]
		case !midCommand || !strings.ContainsRune("\\`^", r):
			return
		case s.match(inlineComment) != nil:
			s.warnings.Addf(removedComment)
		default:
			m := s.match(continuation)
			if m == nil {
				return
			}
			if m[1] != "\n" || s.match(skippedLines) != nil {
				s.warnings.Addf("A broken line continuation was repaired.")
			}
		}
	}
}

// continues reports whether the next line can only be more of this curl command, and if so moves to it.
func (s *scanner) continues(st statement) bool {
	if !st.callsCurl() {
		return false
	}
	next := strings.TrimLeftFunc(s.rest[len(skippedLines.FindString(s.rest)):], unicode.IsSpace)
	next = next[len(leadingContinuation.FindString(next)):]
	wantsMore := nextValue.MatchString(next) &&
		(nextOption.MatchString(st.words[len(st.words)-1]) || !slices.ContainsFunc(st.words, isURL))
	if !wantsMore && !nextOption.MatchString(next) {
		return false
	}
	s.rest = next
	return true
}

func (s *scanner) atComment(atStart bool) bool {
	return s.rest[0] == '#' || strings.HasPrefix(s.rest, "// ") ||
		atStart && s.dialect == cmd && (strings.HasPrefix(s.rest, "::") || hasPrefixFold(s.rest, "rem "))
}

// endsWord reports whether the next character, being unquoted, is no part of the word.
func (s *scanner) endsWord() bool {
	r, _ := utf8.DecodeRuneInString(s.rest)
	switch r {
	case '&':
		word := s.word.String()
		if !queryField.MatchString(s.rest) || !strings.ContainsAny(word[max(0, len(word)-4096):], "?=") {
			return true
		}
		s.warnings.Addf("An unquoted & was read as part of the URL or data.")
		return false
	case ';':
		next, _ := utf8.DecodeRuneInString(s.rest[1:])
		return len(s.rest) == 1 || unicode.IsSpace(next) || !isURL(s.word.String())
	case '<':
		return !angled.MatchString(s.rest)
	case ')':
		return s.depth > 0
	}
	return s.rest == "" || r == '|' || r == '>' || unicode.IsSpace(r)
}

// unquoted reads a character that has no meaning to the shell, or a stretch that only a damaged paste would hold.
func (s *scanner) unquoted() error {
	r, size := utf8.DecodeRuneInString(s.rest)
	switch {
	case r == '<':
		s.word.WriteString(s.match(angled)[0])
	case strings.ContainsRune(invisible, r):
		s.warnings.Addf("Invisible characters were removed.")
		s.rest = s.rest[size:]
	case strings.ContainsRune(curlySingle+curlyDouble, r) && s.opensCurlyQuote():
		return s.curlyQuoted()
	case strings.ContainsRune("–—−‐‑", r) && strings.Trim(s.word.String(), "-") == "":
		s.warnings.Addf("Typographic dashes were read as hyphens.")
		s.rest = s.rest[size:]
		s.word.WriteByte('-')
		if s.word.Len() == 1 && longOption.MatchString(s.rest) {
			s.word.WriteByte('-')
		}
	default:
		s.copyRune()
	}
	return nil
}

// longOption tells what an editor shortened from two hyphens (–data) from a bundle of letters (–sSL).
var longOption = regexp.MustCompile(`^(?:[a-z][a-z0-9.-]{3,}|url|get)(?:\s|$)`)

func isURL(word string) bool {
	return hasPrefixFold(word, "http://") || hasPrefixFold(word, "https://")
}

func (s *scanner) take(prefix string) bool {
	rest, ok := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return ok
}

// match consumes what an anchored pattern matches, and returns its groups.
func (s *scanner) match(re *regexp.Regexp) []string {
	m := re.FindStringSubmatch(s.rest)
	if m != nil {
		s.rest = s.rest[len(m[0]):]
	}
	return m
}

// line consumes the rest of the line, but not its end.
func (s *scanner) line() string {
	line, _, _ := strings.Cut(s.rest, "\n")
	s.rest = s.rest[len(line):]
	return line
}

func (s *scanner) copyRune() {
	_, size := utf8.DecodeRuneInString(s.rest)
	s.word.WriteString(s.rest[:size])
	s.rest = s.rest[size:]
}

func startsWithAny(text, chars string) bool {
	return text != "" && strings.IndexByte(chars, text[0]) >= 0
}
