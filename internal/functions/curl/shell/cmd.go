package shell

import (
	"encoding/json"
	"regexp"
	"strings"
)

var (
	cmdVariable = regexp.MustCompile(`^%([A-Za-z_]\w*)%`)
	// plainlyVariable leaves out what stands between two percent-escapes (%C3%), and a pattern for LIKE (%TEA%).
	plainlyVariable = regexp.MustCompile(`^[A-Z][A-Z0-9]{2,}(?:_[A-Z0-9]+)+$|^[A-Z_]*(?:TOKEN|KEY|SECRET|PASSWORD|HOST|URL|USERNAME)$`)
	// gluedCaret ends a word, with no space before it, and is followed by an option.
	gluedCaret    = regexp.MustCompile(`^\^\s+--?[A-Za-z]`)
	tripledQuotes = regexp.MustCompile(`^"([{[]+ *"""[^"](?:[^"]|""")*[]}])"`)
	// batchPercent is a percent-escape as a batch file must write it.
	batchPercent = regexp.MustCompile(`^%%[[:xdigit:]]{2}`)
	// browserQuoted starts a word from an older Chrome, which wrote carets inside quotes although cmd.exe keeps them there.
	browserQuoted = regexp.MustCompile(`^"[^"]*\^(?:\\\^["[]|\[\^|[&{}%$@#!|<>\]])`)
)

// cmdWord reads a word through both of the layers that Windows has: cmd.exe's carets, then the C runtime's quotes.
func (s *scanner) cmdWord() error {
	if s.take("'") { // Not a quote to cmd.exe, but nobody who writes one there means anything else.
		s.warnings.Addf("Single quotes were read as quotes, though cmd.exe would have sent them.")
		return s.singleQuotedToSpace()
	}
	if m := s.match(tripledQuotes); m != nil { // An older runtime's way to write a quote.
		s.word.WriteString(strings.ReplaceAll(m[1], `"""`, `"`))
		return nil
	}
	exported := strings.HasPrefix(s.rest, `^"`) || browserQuoted.MatchString(s.rest)
	plain, err := s.withoutCarets(exported)
	if err != nil {
		return err
	}
	word := runtimeArgument(plain, false)
	if exported { // Browsers double every backslash, though the runtime halves only those before a quote.
		halved := runtimeArgument(plain, true)
		if json.Valid([]byte(halved)) || !json.Valid([]byte(word)) {
			word = halved
		}
	}
	s.word.Reset()
	s.word.WriteString(word)
	return nil
}

// cmdState is where cmd.exe stands in a word.
type cmdState struct {
	quoted      bool
	backslashes int             // just read; an odd number escapes a quote
	plain       strings.Builder // the word so far, for the C runtime
}

// withoutCarets reads a word as cmd.exe hands it on. Exported is set for one that a browser wrote.
func (s *scanner) withoutCarets(exported bool) (string, error) {
	var state cmdState
	for s.rest != "" {
		escaped := false
		if caretEscapes := !state.quoted || exported || strings.HasPrefix(s.rest, "^\n"); s.rest[0] == '^' && caretEscapes {
			if !state.quoted && gluedCaret.MatchString(s.rest) {
				break
			}
			s.rest = strings.TrimPrefix(s.rest[1:], "\n")
			escaped = !startsWithAny(s.rest, " \t")
		}
		if s.rest == "" || !state.quoted && !escaped && s.endsWord() {
			break
		}
		if err := s.cmdCharacter(&state, escaped); err != nil {
			return "", err
		}
	}
	if state.quoted {
		return "", errUnclosed
	}
	return state.plain.String(), nil
}

// cmdCharacter reads one character, or a variable.
func (s *scanner) cmdCharacter(state *cmdState, escaped bool) (err error) {
	read, isQuote := s.word.Len(), s.rest[0] == '"' && state.backslashes%2 == 0
	switch {
	case isQuote && state.quoted && s.take(`""`):
		s.word.WriteString(`""`)
	case s.rest[0] == '"':
		state.quoted = state.quoted != isQuote
		s.copyRune()
	case !escaped && batchPercent.MatchString(s.rest):
		s.rest = s.rest[1:]
		s.copyRune()
	case !escaped && s.cmdExpand():
		state.plain.WriteString(strings.ReplaceAll(s.word.String()[read:], `"`, `\"`))
		state.backslashes = 0
		return nil
	case state.quoted || escaped:
		s.copyRune()
	default:
		err = s.unquoted()
	}
	added := s.word.String()[read:]
	state.plain.WriteString(added)
	state.backslashes++
	if added != `\` {
		state.backslashes = 0
	}
	return err
}

// cmdExpand reads a variable, if one is next. That may be $NAME, which documents forget to translate.
func (s *scanner) cmdExpand() bool {
	if !startsWithAny(s.rest, "%$") {
		return false
	}
	m := cmdVariable.FindStringSubmatch(s.rest)
	if m == nil {
		m = posixVariable.FindStringSubmatch(s.rest)
		if m == nil {
			return false
		}
	}
	if _, known := s.lookup(m[1]); !known && s.unknown[m[1]] == nil && (m[0][0] == '$' || !plainlyVariable.MatchString(m[1])) {
		return false
	}
	s.rest = s.rest[len(m[0]):]
	s.expand(m[1], m[0])
	return true
}

// readSet reads the value of set NAME=value, in which quotes are text.
func (s *scanner) readSet(name, value string) {
	after, unset := s.rest, len(s.unset)
	s.word.Reset()
	for s.rest = value; s.rest != ""; {
		if !s.cmdExpand() {
			s.copyRune()
		}
	}
	s.rest = after
	s.assign(name, s.word.String(), unset)
}

// singleQuotedToSpace reads up to the single quote that ends the word.
func (s *scanner) singleQuotedToSpace() error {
	end, next := closingQuote(s.rest, "'")
	if end < 0 {
		return errUnclosed
	}
	text := strings.ReplaceAll(s.rest[:end], `'\''`, "'")
	s.word.WriteString(unescapeLegacy(text))
	s.rest = s.rest[next:]
	return nil
}

// runtimeArgument removes quotes and their escapes as Microsoft's C runtime does.
func runtimeArgument(word string, halveAll bool) string {
	var out strings.Builder
	quoted := false
	for word != "" {
		rest := strings.TrimLeft(word, `\`)
		backslashes := len(word) - len(rest)
		atQuote := strings.HasPrefix(rest, `"`)
		if atQuote || halveAll && backslashes%2 == 0 {
			out.WriteString(word[:backslashes/2])
		} else {
			out.WriteString(word[:backslashes])
		}
		switch {
		case rest == "":
			return out.String()
		case !atQuote || backslashes%2 == 1:
			out.WriteByte(rest[0])
		case quoted && strings.HasPrefix(rest, `""`):
			out.WriteByte('"')
			rest = rest[1:]
		default:
			quoted = !quoted
		}
		word = rest[1:]
	}
	return out.String()
}
