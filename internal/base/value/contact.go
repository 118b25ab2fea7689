package value

import (
	"strings"
	"unicode"
)

// ParseEmail reads a text that is one address, perhaps after "mailto:".
func ParseEmail(text string) (string, bool) {
	s := strings.TrimPrefix(trim(text), "mailto:")
	email, span, ok := FindEmail(s)
	if !ok || span != (Span{0, len(s)}) {
		return "", false
	}
	return email, true
}

// FindEmail returns the first address in text, as written.
func FindEmail(text string) (string, Span, bool) {
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '@')
		if i < 0 {
			return "", Span{}, false
		}
		at := from + i
		local := text[from+len(strings.TrimRightFunc(text[from:at], inMailbox)) : at]
		local = strings.TrimLeft(local, ".'")
		from = at + 1
		domain := text[from : len(text)-len(strings.TrimLeftFunc(text[from:], inDomain))]
		domain = strings.TrimRight(domain, ".-")
		dot := strings.LastIndexByte(domain, '.')
		top := domain[dot+1:]
		// logo@2x.png is an image.
		if local != "" && dot > 0 && len(top) > 1 && unicode.IsLetter(rune(top[0])) && !listed("png jpg jpeg gif svg webp", top) {
			span := Span{at - len(local), from + len(domain)}
			return text[span.Start:span.End], span, true
		}
	}
}

func inDomain(r rune) bool  { return isWordRune(r) || '0' <= r && r <= '9' || r == '.' || r == '-' }
func inMailbox(r rune) bool { return inDomain(r) || strings.ContainsRune("_+%'", r) }

// ParsePhone reads a text that is one phone number, perhaps after "tel:", and
// returns its digits, with the "+" if it has one.
func ParsePhone(text string) (string, bool) {
	s := strings.TrimPrefix(trim(text), "tel:")
	if skipRune(s, 0, "+(") == 0 && !isDigitAt(s, 0) {
		return "", false
	}
	phone, span, ok := FindPhone(s)
	if !ok || span != (Span{0, len(s)}) {
		return "", false
	}
	return phone, true
}

// FindPhone returns the first phone number in text. Digits alone could be
// anything, so it asks for a country code, an area code in brackets, a trunk
// zero with grouping, or the North American 3-3-4.
func FindPhone(text string) (string, Span, bool) {
	for i := nextDigit(text, 0); i >= 0; i = nextDigit(text, i) {
		start := i
		for start > 0 && i-start < 2 && (text[start-1] == '+' || text[start-1] == '(') {
			start--
		}
		var buffer [20]byte
		digits, shape, end := scanPhone(text, i, buffer[:0])
		i = end
		if len(digits) < 7 || len(digits) > 15 || !startsToken(text, start) || wordEnd(text, end) > end {
			continue
		}
		written := text[start:end]
		if strings.Contains(written, "(") && !strings.Contains(written, ")") {
			start++
		}
		international := strings.Contains(written, "+") && len(digits) >= 8 && shape > 0
		bracketed := strings.Contains(written, ")") && len(digits) >= 8
		trunk := digits[0] == '0' && len(digits) >= 9 && len(digits) <= 13 && shape > 9
		if !international && !bracketed && !trunk && shape != 334 && shape != 1334 {
			continue
		}
		if d, _ := findDate(written); d.match == Yes && !international && shape != 22222 {
			continue
		}
		phone := string(digits)
		if international {
			phone = "+" + phone
		}
		return phone, Span{start, end}, true
	}
	return "", Span{}, false
}

// scanPhone appends the grouped digits at s[i]. The shape has a decimal digit for each group's length.
func scanPhone(s string, i int, digits []byte) (_ []byte, shape, end int) {
	for {
		run := digitsAt(s, i)
		end, shape = run.end, shape*10+min(run.count, 9)
		// The (0) of +44 (0)20 is not dialled from abroad.
		if len(digits) == 0 || !strings.HasPrefix(s[i-1:], "(0)") {
			for i < run.end && len(digits) < cap(digits) {
				digit, width := digitAt(s, i)
				digits, i = append(digits, byte('0'+digit)), i+width
			}
		}
		i = skip(s, end, "-‐‑–./()")
		if i-end > 4 || !isDigitAt(s, i) || shape == 334 || shape == 1334 {
			return digits, shape, end
		}
	}
}
