package shell

import (
	"errors"
	"fmt"
	"strings"
)

var (
	arrayStart = pattern(`^([A-Za-z_]\w*)=\(`)
	arrayUse   = pattern(`^"\$\{([A-Za-z_]\w*)\[@\]\}"`)
	// amendment is name+= or name[1]=, which scripts mostly run under a condition or in a loop.
	amendment = pattern(`(?m)(?:^|;|&&|\|\||\b(?:then|else|do) )[ \t]*([A-Za-z_]\w*)(?:\+|\[\w+\])=`)
)

// readArray reads the elements of name=(…), from after its opening bracket.
func (s *scanner) readArray(name string) error {
	s.depth++
	defer func() { s.depth-- }()
	list := statement{words: []string{name}} // No element is read as the start of a command.
	for {
		s.skipSpace(true)
		switch {
		case s.rest == "":
			return errors.New("Could not parse the cURL command: an array has no closing bracket")
		case s.take(")"):
			s.arrays[name] = list.words[1:]
			return nil
		case s.take("\n"):
		case s.rest[0] == '#':
			s.line()
		default:
			if err := s.addWord(&list); err != nil {
				return err
			}
		}
	}
}

// spreadArray reads "${name[@]}" as one word for each element.
func (s *scanner) spreadArray(name string, st *statement) error {
	elements, ok := s.arrays[name]
	if !ok || s.amended[name] || !s.endsWord() {
		return fmt.Errorf("Could not parse the cURL command: write the value in place of ${%.40s[@]}", name)
	}
	s.words += len(elements)
	if s.expanded += len(strings.Join(elements, "")); s.expanded > maxExpanded {
		return errExpanded
	}
	if s.words > maxWords {
		return errWordy
	}
	st.words = append(st.words, elements...)
	return nil
}

// computedValue is a one-line $(…) or `…`, with at most one more level of brackets, that ends its statement.
var computedValue = pattern(`^"?(?:\$\((?:[^()'"\n]|'[^'\n]*'|"[^"\n]*"|\([^()\n]*\))*\)|` + "`[^`\n]*`" + `)"?[ \t]*(?:;|&&|\n| #[^\n]*)`)

// skipComputed passes over a value that only running a command could give. That matters only if the variable is used,
// and the caller gave no value for it.
func (s *scanner) skipComputed(name string) bool {
	value := computedValue().FindString(s.rest)
	if value == "" || strings.Contains(value, "curl") || strings.Contains(value, "<<") {
		return false
	}
	s.rest = s.rest[len(value):]
	s.warnings.Addf("The command that sets %.40s was not run.", name)
	if given, ok := s.given[name]; ok {
		s.assign(name, given)
	} else {
		s.computed[name] = substitutionError(strings.TrimLeft(value, "\"$(`"))
	}
	return true
}

func (s *scanner) assign(name, value string) {
	s.variables[name] = value
	delete(s.computed, name)
}

// unknowable says why a variable's value cannot be told from the text, if that is so.
func (s *scanner) unknowable(name string) error {
	if _, isArray := s.arrays[name]; isArray || s.amended[name] {
		return fmt.Errorf("Could not parse the cURL command: $%.40s is built in several steps; write its value in its place", name)
	}
	return s.computed[name]
}
