// Package fit makes replies small enough for a model, and never silently.
package fit

import (
	"encoding/json"
	"unicode/utf8"
)

// Reply is the most bytes of text that one tool result may hold.
const Reply = 32_000

// Text keeps the first n characters of s, and tells whether it cut any.
func Text(s string, n int) (kept string, cut bool) {
	if len(s) <= n {
		return s, false
	}
	for i := range s {
		if n == 0 {
			return s[:i], true
		}
		n--
	}
	return s, false
}

// Bytes keeps at most n bytes of s, without splitting a character.
func Bytes(s string, n int) (kept string, cut bool) {
	if len(s) <= n {
		return s, false
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n], true
}

// Count tells how many leading items fit in budget bytes as a JSON array. It
// admits the first item whatever its size, so that paging always advances.
func Count[T any](items []T, budget int) int {
	for i := range items {
		data, _ := json.Marshal(items[i]) // an item that cannot be encoded fails with its reply
		if budget -= len(data) + 1; budget < 1 && i > 0 {
			return i
		}
	}
	return len(items)
}
