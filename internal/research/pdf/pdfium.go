package pdf

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// sandboxPages is the memory that PDFium may have, in WebAssembly's pages of 64 KB: 384 MB.
const sandboxPages = 384 << 4

var (
	errEncrypted = errors.New("it is encrypted, and needs a password")
	errDamaged   = errors.New("it is damaged")
	errBadPages  = fmt.Errorf("its pages are damaged, or need more than %d MB", sandboxPages>>4)
	errScanned   = errors.New("it has no text; it is probably scanned, and errand does not read images")
)

// engine is PDFium, once the child's first job has started it. A child does one job at a time.
var engine pdfium.Pool

// startEngine compiles PDFium, which takes seconds unless the result is found in cacheDir.
func startEngine(cacheDir string) (pdfium.Pool, error) {
	runtime := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(sandboxPages)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return startEngine("")
		}
		runtime = runtime.WithCompilationCache(cache)
	}
	// Without a file system of its own, the sandbox would be given the whole disk.
	pool, err := webassembly.Init(webassembly.Config{MaxTotal: 1, RuntimeConfig: runtime, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard})
	if err != nil && cacheDir != "" { // the cache is damaged, full or read-only
		return startEngine("")
	}
	return pool, err
}

// readDocument gives each file a new sandbox, so that nothing of one caller's file is left for the next.
func readDocument(j job) (_ Document, err error) {
	deadline := time.Now().Add(readFor)
	if engine == nil {
		if engine, err = startEngine(j.CacheDir); err != nil {
			return Document{}, fmt.Errorf("PDFium did not start: %w", err)
		}
	}
	sandbox, err := engine.GetInstance(readFor)
	if err != nil {
		return Document{}, fmt.Errorf("PDFium did not start: %w", err)
	}
	defer sandbox.Close()
	opened, err := sandbox.OpenDocument(&requests.OpenDocument{File: &j.File})
	switch {
	case errors.Is(err, pdfiumerrors.ErrPassword), errors.Is(err, pdfiumerrors.ErrSecurity):
		return Document{}, errEncrypted
	case err != nil:
		return Document{}, errDamaged
	}
	return readPages(sandbox, opened.Document, deadline)
}

func readPages(sandbox pdfium.Pdfium, file references.FPDF_DOCUMENT, deadline time.Time) (Document, error) {
	count, err := sandbox.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file})
	if err != nil || count.PageCount == 0 {
		return Document{}, errDamaged
	}
	doc := Document{Total: count.PageCount}
	title, err := sandbox.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: file, Tag: "Title"})
	if err == nil {
		doc.Title = strings.TrimSpace(title.Value)
	}
	size, whyEmpty := 0, errScanned
	for index := 0; index < min(doc.Total, maxPages) && size < maxTextBytes && time.Now().Before(deadline); index++ {
		text, err := readPage(sandbox, requests.Page{ByIndex: &requests.PageByIndex{Document: file, Index: index}})
		if err != nil {
			whyEmpty = errBadPages
		}
		doc.Pages, size = append(doc.Pages, text), size+len(text)
	}
	if size == 0 {
		return Document{}, whyEmpty
	}
	return doc, nil
}

func readPage(sandbox pdfium.Pdfium, page requests.Page) (string, error) {
	text, err := sandbox.GetPageTextStructured(&requests.GetPageTextStructured{Page: page, Mode: requests.GetPageTextStructuredModeChars})
	if err != nil {
		return "", err
	}
	lines, upright := linesOf(text.Chars)
	if !upright { // places on the page then say nothing of rows and columns
		for i := range lines {
			lines[i].box = box{}
		}
	}
	return layOut(lines), nil
}
