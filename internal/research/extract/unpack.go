package extract

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Unpack returns the content of a file that may be gzipped, such as jobs.csv.gz, and
// takes a type that only names the packing out of header. The caller limits how much it reads.
func Unpack(file io.Reader, header http.Header) (io.Reader, error) {
	const magic = "\x1f\x8b"
	buffered := bufio.NewReader(file)
	if start, _ := buffered.Peek(len(magic)); string(start) != magic { // the next read meets any error again
		return buffered, nil
	}
	content, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("unpacking the gzipped file: %w", err)
	}
	if strings.Contains(header.Get("Content-Type"), "gzip") {
		header.Del("Content-Type")
	}
	return content, nil
}
