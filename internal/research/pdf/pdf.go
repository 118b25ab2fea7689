// Package pdf reads the text of a PDF with PDFium, which runs as WebAssembly in a child process.
// So a bad file can take only that process's time and memory, and nothing is loaded until a PDF is read.
// Start at Read; pdfium.go is what the child does, lines.go makes lines of a page's characters, and layout.go orders them.
package pdf

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"errand/internal/base/worker"
)

const (
	maxPages     = 5000
	maxTextBytes = 16 << 20
	// readFor is when a long file is cut short, in time to give what was read before its process is stopped.
	readFor = 40 * time.Second
)

// Worker is the pool of processes that read PDFs.
var Worker = worker.New("pdf", worker.Limits{Time: time.Minute, Memory: 1 << 30, Processes: 2}, readDocument)

type job struct {
	File     []byte
	CacheDir string // for the compiled PDFium; may be empty
}

// A Document is the text of a PDF.
type Document struct {
	Title string
	// Pages has the text of each page that was read. That of a scanned or damaged page is empty.
	Pages []string
	// Total is the number of pages in the file, which is more than were read if a limit was reached.
	Total int
}

// Is tells a PDF by its signature, which some writers put after a few stray bytes.
func Is(body []byte) bool {
	const leeway = 1024
	before, _, found := bytes.Cut(body[:min(len(body), leeway)], []byte("%PDF-"))
	return found && len(bytes.Trim(before, "\ufeff\x00\r\n\t ")) == 0
}

// Read gives a PDF's text. The error says if the file is scanned, encrypted, damaged or past a limit.
func Read(ctx context.Context, file []byte) (Document, error) {
	j := job{File: file}
	if dir, err := os.UserCacheDir(); err == nil {
		j.CacheDir = filepath.Join(dir, "errand")
	}
	doc, err := Worker.Run(ctx, j)
	if err != nil {
		return Document{}, fmt.Errorf("the PDF cannot be read: %w", err)
	}
	return doc, nil
}
