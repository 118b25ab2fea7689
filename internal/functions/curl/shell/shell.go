// Package shell finds the curl command in pasted text and splits it into the arguments that curl would receive.
//
// It reads POSIX shells, cmd.exe and PowerShell, and runs nothing. A shell parser will not do here: a paste is often not
// valid in any shell, and whether a curly quote, an ampersand or an angle bracket is damage or data depends on where in
// the quoting it stands. So the repairs happen while scanning, and each is reported.
package shell

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Command is one invocation of curl.
type Command struct {
	Args      []string          // without the program's name
	Stdin     *string           // nil unless the paste itself spells out the input
	Variables map[string]string // the variables that were used, with their values
	Warnings  []string
}

var (
	// ErrNotCurl means that the text holds no curl command.
	ErrNotCurl = errors.New("The command must start with curl")

	errUnclosed = errors.New("Could not parse the cURL command: No closing quotation")
	errExpanded = fmt.Errorf("The command's variables come to more than %d MB", maxExpanded>>20)
	errWordy    = fmt.Errorf("The command has more than %d words", maxWords)
	errSeveral  = errors.New("The text holds more than one curl command: paste one at a time")
)

// MaxUnset is the most names that an UnsetError lists.
const MaxUnset = 20

// UnsetError names the variables that a command uses and nobody gave a value.
type UnsetError struct{ Names []string }

func (e *UnsetError) Error() string {
	return fmt.Sprintf("The command uses variables that have no value: %s. Give them in variables, or write the values into the command",
		strings.Join(e.Names, ", "))
}

// Read returns the curl command in text. Assignments before the command take precedence over variables.
func Read(text string, variables map[string]string) (Command, error) {
	s := &scanner{scope: newScope(variables)}
	text = s.tidy(text)
	s.markUnsure(text)
	s.dialect = s.open(text)
	st, err := s.findCurl()
	if err != nil {
		return Command{}, err
	}
	return s.finish(st)
}

const ignoredText = "Text around the curl command was ignored."

var curlCommand = regexp.MustCompile(`(?im)(?:^|[;&|]|\$\()[ \t]*(?:[$%>#] )?curl(?:\.exe)?[ \t]+(?:[-'"^$\\]|https?:)`)

// strandedOption is a line that shapes a request. To ignore one after the command's end would change what is sent.
var strandedOption = regexp.MustCompile(`(?m)^[ \t>]*(-[HdFuX]|--(?:header|data[a-z-]*|form|json|request|user))[ \t]`)

func (s *scanner) finish(st statement) (Command, error) {
	uncommented := comments.ReplaceAllString(s.rest, "")
	if curlCommand.MatchString(uncommented) {
		return Command{}, errSeveral
	}
	if m := strandedOption.FindStringSubmatch(uncommented); m != nil && !st.piped {
		return Command{}, fmt.Errorf("Could not parse the cURL command: it ends before its option %s; check the line above that", m[1])
	}
	if strings.TrimSpace(uncommented) != "" {
		s.warnings.Addf(ignoredText)
	}
	args := st.words[1:]
	for i := range args {
		args[i] = s.fillForeign(args[i])
	}
	if st.stdin != nil {
		st.stdin = new(s.fillForeign(*st.stdin))
	}
	if s.expanded > maxExpanded {
		return Command{}, errExpanded
	}
	if len(s.unset) > 0 {
		return Command{}, s.unsetError(s.unset)
	}
	return Command{Args: args, Stdin: st.stdin, Variables: s.used, Warnings: s.warnings}, nil
}

func isCurl(word string) bool {
	program := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	return program == "curl" || program == "curl.exe"
}

// encodedLogin is the usual way to spell a Basic credential by hand.
var encodedLogin = regexp.MustCompile(`^(?:echo|printf) [^|\n]*:[^|\n]*\| *(?:openssl )?base64`)

func substitutionError(written string) error {
	advice := "write the value in its place"
	if encodedLogin.MatchString(written) {
		advice += ", or for Basic authentication write -u user:password"
	}
	written, _, _ = strings.Cut(strings.TrimSpace(written), " ")
	return fmt.Errorf("The command uses the output of another command (%.30s), and nothing is run: %s",
		strings.TrimRight(written, ")`\"\n"), advice)
}
