package shell

import (
	"encoding/json"
	"regexp"
	"strings"
)

// reread gives a quoted word a second reading, if the shell's own failed or spoilt it. The word began at start, when
// so many variables were unset.
func (s *scanner) reread(start string, unset int, unclosed error) error {
	text, isJSON := quotedJSON(start)
	written := start[:len(start)-len(s.rest)]
	spoilt := isJSON || strings.ContainsAny(written, "”’") && curledShut.MatchString(written)
	if unclosed == nil && (!spoilt || json.Valid([]byte(s.word.String()))) {
		return nil
	}
	s.rest, s.unset = start, s.unset[:unset]
	s.word.Reset()
	if isJSON {
		return s.unescapedJSON(start, text)
	}
	return s.curlyQuoted() // An editor may have curled only the closing quote.
}

// curledShut is a quoted word that ran on into the next option, because an editor curled its closing quote.
var curledShut = regexp.MustCompile(`^(?:"[^"“]*”|'[^'‘]*’)[\s\\]+[-–—]{1,2}[A-Za-z][\w-]*\s+["'“‘]`)

var spliced = regexp.MustCompile("'\"?[$`]")

// quotedJSON returns the JSON that text starts with, if it stands between quotes that it also holds, unescaped.
func quotedJSON(text string) (string, bool) {
	quote, inside := text[:1], text[1:]
	if !startsWithAny(inside, "{[") {
		return "", false
	}
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(inside)).Decode(&value) != nil {
		return "", false
	}
	after, closed := strings.CutPrefix(inside[len(value):], quote)
	// A variable between single quotes is there on purpose.
	return string(value), closed && afterWord.MatchString(after) && strings.Contains(string(value), quote) &&
		(quote == `"` || !spliced.Match(value))
}

// unescapedJSON reads the JSON that quotedJSON found at start, where a shell would have lost its quotes.
func (s *scanner) unescapedJSON(start, text string) (err error) {
	s.warnings.Addf("Unescaped quotes inside the JSON body were kept, though a shell would have removed them.")
	s.rest = text
	if start[0] == '"' && s.dialect == posix {
		err = s.expanding("", "$`")
	} else {
		s.word.WriteString(text)
	}
	s.rest = start[len(text)+len(`""`):]
	return err
}
