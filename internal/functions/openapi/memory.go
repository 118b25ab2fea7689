package openapi

import (
	"fmt"
	"strings"
)

// maxMemory keeps one import within a server's default memory budget. No real document within the limits of size comes near it.
const maxMemory = 640 << 20

var errTooManyValues = fmt.Errorf("The document has so many values that reading it would take over %d MB: split it", maxMemory>>20)

// cost is the memory that reading takes: for each byte of a document, and for each character that may start a value.
type cost struct {
	perByte, perValue int64
	valueMarks        string
}

// These were measured on large documents. YAML is parsed whole, and JSON only as far as it is needed.
var jsonCost, yamlCost = cost{4, 150, ",[{"}, cost{8, 250, ",[{:\n"}

// Memory estimates the bytes that importing a document takes.
func Memory(text string) int64 {
	c := yamlCost
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		c = jsonCost
	}
	return c.of(text)
}

func (c cost) of(text string) int64 {
	total := int64(len(text)) * c.perByte
	for _, mark := range c.valueMarks {
		total += int64(strings.Count(text, string(mark))) * c.perValue
	}
	return total
}
