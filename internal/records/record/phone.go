package record

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// subscriberDigits end every spelling of a phone number. The rest may be written with or without its country and trunk codes.
const subscriberDigits = 7

// IsPhone tells whether the field holds phone numbers.
func (f Field) IsPhone() bool { return f.locates == phone }

// DigitsKey is the key in Schema.Comparable of a phone field's numbers, as digits between commas.
func (f Field) DigitsKey() string { return f.Key + "_digits" }

// A Phone is the digits of a phone number, without leading zeros or an extension.
type Phone string

// NamesPhone tells whether a custom field's name promises phone numbers, as "Home Phone" does.
func NamesPhone(name string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return slices.Contains(phoneWords, word) })
}

var phoneWords = strings.Fields(phoneHeaders + " " + mobileHeaders)

// Phones reads the numbers in a field's text. Any word or sign that is no part of a number ends one, and an extension is too short to be another.
func Phones(text string) []Phone {
	var phones []Phone
	text = strings.TrimLeftFunc(strings.ReplaceAll(norm.NFKC.String(text), "(0)", ""), func(r rune) bool { return !isDigit(r) })
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune(",;:|#&+\n", r) }) {
		// A slash may stand between two numbers, or after an area code.
		numbers := strings.Split(run, "/")
		if slices.ContainsFunc(numbers, func(number string) bool { return len(phoneDigits(number)) < subscriberDigits }) {
			numbers = []string{run}
		}
		for _, number := range numbers {
			if digits := phoneDigits(number); len(digits) >= subscriberDigits {
				phones = append(phones, Phone(digits))
			}
		}
	}
	return phones
}

func phoneDigits(number string) string { return strings.TrimLeft(only(isDigit, number), "0") }

// sharePhone tells whether two lists of digits have a number in common. Either may lack its country or area code.
func sharePhone(a, b string) bool {
	for x := range strings.SplitSeq(strings.Trim(a, ","), ",") {
		for y := range strings.SplitSeq(strings.Trim(b, ","), ",") {
			if x == y || min(len(x), len(y)) >= subscriberDigits && (strings.HasSuffix(x, y) || strings.HasSuffix(y, x)) {
				return true
			}
		}
	}
	return false
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// ParsePhone reads a text that is one phone number, however it is spelt.
func ParsePhone(text string) (Phone, bool) {
	phones := Phones(text)
	if len(phones) != 1 || strings.ContainsFunc(strings.TrimPrefix(text, "tel:"), unicode.IsLetter) {
		return "", false
	}
	return phones[0], true
}

// Fragments are those of which a field's digits must hold one to have this number: either of the two may lack the country code.
func (p Phone) Fragments() []string {
	const longestCountryCode = 3
	fragments := []string{string(p) + ","}
	for code := 1; code <= longestCountryCode && len(p)-code >= subscriberDigits; code++ {
		fragments = append(fragments, ","+string(p[code:])+",")
	}
	return fragments
}

// phoneRunes is where a plane of characters for private use starts.
const phoneRunes = 0xF0000

// Trigram packs the subscriber digits into three characters that no query holds. In a record's
// search text it lets the trigram index find the number, at the cost of one entry.
func (p Phone) Trigram() string {
	n, _ := strconv.Atoi(string(p[len(p)-subscriberDigits:]))
	return string([]rune{phoneRunes + rune(n/100_000), phoneRunes + 1000 + rune(n/1000%100), phoneRunes + 2000 + rune(n%1000)})
}

func digitList(phones []Phone) string {
	var list strings.Builder
	for _, p := range phones {
		list.WriteString("," + string(p))
	}
	return list.String() + ","
}
