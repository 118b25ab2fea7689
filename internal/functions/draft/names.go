package draft

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"errand/internal/core/secret"
	"errand/internal/functions/request"
)

// Names hands out identifiers, each once. The zero value is ready.
type Names map[string]int

// Take returns an identifier for text that has not been taken and is at most limit long. It is fallback if text has
// no Latin letter or digit. Case does not tell two names apart, for it would not to a listener.
func (n *Names) Take(text, fallback string, limit int) string {
	if *n == nil {
		*n = Names{}
	}
	base := identifier(text, fallback)
	name := shorten(base, limit)
	for first := strings.ToLower(name); (*n)[strings.ToLower(name)] > 0; {
		(*n)[first]++
		name = shorten(base+"_"+strconv.Itoa((*n)[first]), limit)
	}
	(*n)[strings.ToLower(name)] = 1
	return name
}

func identifier(text, fallback string) string {
	if request.UsableArgumentName(text) {
		return text
	}
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
	words := strings.FieldsFunc(plain, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch { // Twilio's filters are DateSent< and DateSent>.
	case strings.HasSuffix(text, "<"):
		words = append(words, "before")
	case strings.HasSuffix(text, ">") && !strings.Contains(text, "<"):
		words = append(words, "after")
	}
	if len(words) == 0 || unicode.IsDigit(rune(words[0][0])) {
		words = append([]string{fallback}, words...)
	}
	return strings.Join(words, "_")
}

// shorten cuts the middle, since long names tend to differ at their ends, and marks the cut with a checksum.
func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	mark := fmt.Sprintf("_%04x_", crc32.ChecksumIEEE([]byte(name))&0xffff)
	head := (limit - len(mark)) / 2
	return strings.TrimRight(name[:head], "_") + mark + strings.TrimLeft(name[len(name)-(limit-len(mark)-head):], "_")
}

// Words spells a field's name as words: patient_name, patientName and patient[name] are all "patient name".
func Words(name string) string {
	return strings.Join(strings.FieldsFunc(secret.SplitCamelCase(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}
