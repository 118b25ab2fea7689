package mcpserver

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// spellings holds how each byte is written inside a JSON string, with the length of that in the top byte.
var spellings = func() (table [256]uint64) {
	for c := range table {
		spelling := []byte{byte(c)}
		if c < utf8.RuneSelf {
			quoted, _ := jsontext.AppendQuote(nil, spelling) // ASCII is valid
			spelling = quoted[1 : len(quoted)-1]
		}
		word := [8]byte{7: byte(len(spelling))}
		copy(word[:], spelling)
		table[c] = binary.LittleEndian.Uint64(word[:])
	}
	return table
}()

// appendQuoted is jsontext.AppendQuote without a branch for each byte. A result is mostly JSON, with a quote every few
// bytes, and mispredicting those was the largest cost of a call.
func appendQuoted(b, text []byte) []byte {
	if !utf8.Valid(text) {
		b, _ = jsontext.AppendQuote(b, text) // it reports invalid UTF-8, having replaced it
		return b
	}
	b = slices.Grow(append(b, '"'), len(`\u0000`)*len(text)+8)
	room, n := b[:cap(b)], len(b)
	for _, c := range text {
		binary.LittleEndian.PutUint64(room[n:n+8], spellings[c])
		n += int(spellings[c] >> 56)
	}
	return append(room[:n], '"')
}
