package record

import (
	"strconv"
	"strings"
	"unicode"
)

// subscriberDigits end every spelling of a phone number. The rest may be written with or without its country and trunk codes.
const subscriberDigits = 7

// IsPhone tells whether the field holds phone numbers.
func (f Field) IsPhone() bool { return f.locates == phone }

// DigitsKey is the key in Schema.Comparable of a phone field's numbers, as digits between commas.
func (f Field) DigitsKey() string { return f.Key + "_digits" }

// A Phone is the digits of a phone number, without leading zeros or an extension.
type Phone string

// Phones reads the numbers in a field's text.
func Phones(text string) []Phone {
	var phones []Phone
	for number := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
		number = strings.TrimLeftFunc(strings.ReplaceAll(number, "(0)", ""), func(r rune) bool { return !isDigit(r) })
		if extension := strings.IndexFunc(number, func(r rune) bool { return unicode.IsLetter(r) || r == '#' }); extension >= 0 {
			number = number[:extension]
		}
		if digits := strings.TrimLeft(only(isDigit, number), "0"); len(digits) >= subscriberDigits {
			phones = append(phones, Phone(digits))
		}
	}
	return phones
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
