package telephony

import (
	"strings"
	"unicode/utf16"
)

// The GSM-7 alphabet. A character of the extension takes two places.
const (
	gsmBasic     = "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
	gsmExtension = "\f^{}\\[~]|€"
)

// segments counts the parts that a carrier splits a text into, and charges for.
func segments(text string) int {
	alone, shared := 160, 153
	width := func(r rune) int { return 1 + strings.Count(gsmExtension, string(r)) }
	if strings.Trim(text, gsmBasic+gsmExtension) != "" {
		alone, shared, width = 70, 67, utf16.RuneLen
	}
	total, count, used := 0, 1, 0
	for _, r := range text {
		if used+width(r) > shared { // a character is never split
			count, used = count+1, 0
		}
		total, used = total+width(r), used+width(r)
	}
	if total <= alone {
		return 1
	}
	return count
}
