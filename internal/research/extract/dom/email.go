package dom

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// revealEmail does what Cloudflare's script does in a browser to an email address that Cloudflare has scrambled.
func revealEmail(el *html.Node) {
	for i, a := range el.Attr {
		switch a.Key {
		case "href":
			if _, scrambled, ok := strings.Cut(a.Val, "/cdn-cgi/l/email-protection#"); ok && unscramble(scrambled) != "" {
				el.Attr[i].Val = "mailto:" + unscramble(scrambled)
			}
		case "data-cfemail":
			if text := el.FirstChild; text != nil && text.Type == html.TextNode && unscramble(a.Val) != "" {
				text.Data = unscramble(a.Val)
			}
		}
	}
}

// unscramble reads hexadecimal bytes, of which the first is the key to the rest. It gives "" for anything else.
func unscramble(scrambled string) string {
	data, err := hex.DecodeString(scrambled)
	if err != nil || len(data) == 0 {
		return ""
	}
	text := data[1:]
	for i := range text {
		text[i] ^= data[0]
	}
	if !utf8.Valid(text) {
		return ""
	}
	return string(text)
}
