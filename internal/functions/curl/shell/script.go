package shell

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// maxSkipped bounds the statements that are read in vain, each perhaps to the end of the text.
const maxSkipped = 30

// findCurl reads statements up to the first that calls curl. Those before it matter only if they set a variable or
// feed its input.
func (s *scanner) findCurl() (statement, error) {
	var piped *string
	for s.rest != "" && len(s.skipped) <= maxSkipped {
		start := s.rest
		st, err := s.statement()
		switch {
		case st.callsCurl():
			st.stdin = cmp.Or(st.stdin, piped)
			return st, err
		case err != nil:
			s.skip(start, err)
			s.passOver(start)
		case st.piped:
			piped = st.output()
			continue
		case st.readsWhole():
			s.assign(st.words[len(st.words)-1], strings.TrimSpace(*st.stdin), 0)
		case len(st.words) > 0:
			s.passOver(start)
		case piped != nil: // The pipe ended its line.
			continue
		}
		piped, s.unset = nil, nil
	}
	return statement{}, append(s.skipped, ErrNotCurl)[0]
}

const quoted = `'[^'\n]*'|"[^"\n]*"`

var (
	quotedText = regexp.MustCompile(quoted)
	// inert is what cannot name a variable to set: quoted text, a comment, a here-document, or a message.
	inert = regexp.MustCompile(quoted + `|\s#.*|<<(?s:.*)|\b(?i:echo) [^;&|]*`)
	// Any bare word may be a variable that is set, as by read, unset, let or set /p. PowerShell needs an operator.
	bareName       = regexp.MustCompile(`(?:^|[\s(;+])([A-Za-z_]\w*)`)
	powerShellName = regexp.MustCompile(`\$(?i:env:)?(\w+) *(?:[-+*/]?=|\+\+|--)`)
)

// passOver ignores the statement that ran from start to here, and forgets each variable that it may have changed.
func (s *scanner) passOver(start string) {
	s.warnings.Addf(ignoredText)
	s.passed++
	names := bareName
	if s.dialect == powerShell {
		names = powerShellName
	}
	for _, m := range names.FindAllStringSubmatch(inert.ReplaceAllString(start[:len(start)-len(s.rest)], ""), -1) {
		if name := s.spelling(m[1]); s.setAt[name] > 0 {
			s.forget(name, unsureError(name, "changed by a command that is not run"))
		}
	}
}

func unsureError(name, how string) error {
	return fmt.Errorf("Could not parse the cURL command: $%.40s is %s; write its value in its place", name, how)
}

// roughStatement is a statement whose quotes need not pair up.
var roughStatement = regexp.MustCompile(`^(?s:\\.|'[^'\n]*'|"[^"\n]*"|&[^&\n]|[^;&\n])*(?:;|&&?)?`)

// skip passes over a statement that could not be read. Its error is reported only if no curl command follows.
func (s *scanner) skip(start string, err error) {
	s.rest, s.skipped = start, append(s.skipped, err)
	if s.match(roughStatement)[0] == "" {
		s.take("\n")
	}
}

var (
	assignments = map[dialect]*regexp.Regexp{
		posix:      regexp.MustCompile(`^(?:(?:export|local|readonly|declare)(?: -[agrx]+)? +)?([A-Za-z_]\w*)=`),
		cmd:        regexp.MustCompile(`^(?i:set) +"?(\w+)=(.*?)"? *(?m:&&?|$)`),
		powerShell: regexp.MustCompile(`^\$(?i:env:)?(\w+) *= *`),
	}
	// capturedCurl is how a script keeps the reply: reply=$(curl …), or PowerShell's (curl.exe …).items.
	capturedCurl   = regexp.MustCompile(`^"?\$?\(\s*curl(?:\.exe)?[ \t]`)
	scriptArgument = regexp.MustCompile(`^(?:\$\d|"\$\d")(?:[\s;]|$)`)
	duration       = regexp.MustCompile(`^ +\d\S*`)
	// operator goes on to compute something from a PowerShell value.
	operator = regexp.MustCompile(`^ *[-+*/%|,]`)
)

// startStatement reads what may stand before a program's arguments: an assignment, a keyword, or the program.
func (s *scanner) startStatement(st *statement) error {
	assigned := s.match(assignments[s.dialect])
	switch {
	case assigned != nil && s.dialect == cmd:
		s.readSet(s.spelling(assigned[1]), assigned[2])
		return nil
	case s.depth == 0 && s.match(capturedCurl) != nil:
		s.depth++
		st.words = []string{"curl"}
		return nil
	case assigned != nil:
		s.readAssignment(s.spelling(assigned[1]), st)
		return nil
	}
	word, err := s.readWord()
	if word == "timeout" {
		s.match(duration)
	} else if err == nil && !slices.Contains([]string{"sudo", "time", "env", "if", "until", "while", "!"}, word) {
		st.words = []string{strings.TrimPrefix(word, "!")}
	}
	return err
}

// readAssignment reads a variable's value. One that only running a command could give matters only if it is used.
func (s *scanner) readAssignment(name string, st *statement) {
	start, unset := s.rest, len(s.unset)
	values, err := s.readValues()
	// As in bash, an array stands for its first element.
	value := append(values, "")[0]
	if s.dialect == powerShell && isCurl(value) { // $reply = curl.exe …
		st.words = []string{value}
		return
	}
	if s.dialect == powerShell && (!startsWithAny(start, `"'$0123456789`) && !hereStringStart.MatchString(start) ||
		operator.MatchString(s.rest) || strings.HasSuffix(start[:len(start)-len(s.rest)], ")")) {
		err = substitutionError(start)
	}
	switch _, given := s.given[name]; {
	case err != nil:
		s.skip(start, err)
		s.warnings.Addf("The command that sets %.40s was not run.", name)
		s.unset = s.unset[:unset]
		s.forget(name, err)
	case scriptArgument.MatchString(start):
		s.forget(name, nil)
	case !given || !angled.MatchString(value): // Documents write TOKEN=<your token>, for the reader to replace.
		s.arrays[name] = values
		s.assign(name, value, unset)
	}
}

// readValues reads what is assigned: nothing, a word, or the elements of an array.
func (s *scanner) readValues() ([]string, error) {
	if s.word.Reset(); s.endsWord() {
		return nil, nil
	}
	if s.dialect != posix || !s.take("(") {
		word, err := s.readWord()
		return []string{word}, err
	}
	s.depth++
	defer func() { s.depth-- }()
	var list statement
	for {
		s.skipSpace(true)
		switch {
		case s.rest == "":
			return nil, errors.New("Could not parse the cURL command: an array has no closing bracket")
		case s.take(")"):
			return list.words, nil
		case s.take("\n"):
		case s.rest[0] == '#':
			s.line()
		default:
			if err := s.addArgument(&list); err != nil {
				return nil, err
			}
		}
	}
}

var (
	// branches are the parts of a script that may run once, never or many times.
	branches = regexp.MustCompile(`(?m)(?:^|;)[ \t]*(?:(?:if|case|for|while|until) (?s:.*?)(?:^|;)[ \t]*(?:fi|esac|done)\b|(?:\[\[?|test) .*(?:&&|\|\|).*)`)
	setting  = regexp.MustCompile(`(?:^|[\s;)&|])([A-Za-z_]\w*)=`)
)

// markUnsure finds the variables whose values depend on how the lines before curl run.
func (s *scanner) markUnsure(script string) {
	script = comments.ReplaceAllString(script, "")
	if at := curlCommand.FindStringIndex(script); at != nil {
		script = script[:at[0]]
	}
	for _, branch := range branches.FindAllString(script, -1) {
		for _, m := range setting.FindAllStringSubmatch(quotedText.ReplaceAllString(branch, ""), -1) {
			s.unsure[m[1]] = true
			s.forget(m[1], unsureError(m[1], "set under a condition"))
		}
	}
}

// output returns what a statement prints, when its own words say so.
func (st statement) output() *string {
	switch words := st.words; {
	case slices.Equal(words, []string{"cat"}), slices.Equal(words, []string{"cat", "-"}):
		return st.stdin
	case len(words) == 1 && startsWithAny(words[0], "{["): // PowerShell prints a bare string.
		return new(words[0] + "\n")
	case len(words) == 2 && words[0] == "echo":
		return new(words[1] + "\n")
	case len(words) == 3 && words[0] == "echo" && words[1] == "-n":
		return &words[2]
	case len(words) > 1 && words[0] == "printf":
		return printf(words[1], words[2:])
	}
	return nil
}

// printf fills a format that has nothing but %s and \n, and is used once.
func printf(format string, values []string) *string {
	pieces := strings.Split(strings.ReplaceAll(format, `\n`, "\n"), "%s")
	if len(pieces) != len(values)+1 || strings.ContainsAny(strings.Join(pieces, ""), `%\`) {
		return nil
	}
	for i, value := range values {
		pieces[i] += value
	}
	return new(strings.Join(pieces, ""))
}

// readsWhole tells whether a statement puts a here-document into a variable, by read with an empty delimiter.
// Without -r, read would take the backslashes out.
func (st statement) readsWhole() bool {
	n := len(st.words)
	return st.stdin != nil && n > 3 && st.words[0] == "read" && st.words[n-2] == "" &&
		(strings.Contains(strings.Join(st.words[1:n-2], ""), "r") || !strings.Contains(*st.stdin, `\`))
}
