package crawl

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"errand/internal/base/memory"
	"errand/internal/research/extract"
)

// What reading a page takes in memory, as measured on the largest pages of HTML, CSV and JSON.
const (
	bytesPerByte = 8
	// bytesPerPiece is for each element, cell or member, which costs about the same however short it is.
	bytesPerPiece = 300
	// bytesPerPackedByte is for a workbook or a PDF, whose pieces cannot be counted before it is unpacked.
	bytesPerPackedByte = 240
	// ordinaryNeed is the most that a page takes without waiting, so that ordinary runs go on while the budget is spent.
	ordinaryNeed = 6 << 20
)

var errTooLarge = fmt.Errorf("the page is larger than the limit of %d MB", extract.MaxBytes>>20)

// A download is a body that has arrived and may have to wait for memory. A large one waits on disk, so
// that a slow site holds none of the budget, and the wait does not count against the site's time to answer.
type download struct {
	start  []byte
	rest   *os.File // nil for a small body
	size   int64
	pieces pieceCounter
}

// pieceCounter counts the bytes that start an element, a cell or a member, in any format of text.
type pieceCounter int64

func (c *pieceCounter) Write(p []byte) (int, error) {
	for _, separator := range []byte("<,;\t\n") {
		*c += pieceCounter(bytes.Count(p, []byte{separator}))
	}
	return len(p), nil
}

func receive(body io.Reader) (d download, err error) {
	body = io.TeeReader(body, &d.pieces)
	var start bytes.Buffer
	d.size, err = start.ReadFrom(io.LimitReader(body, memory.Small))
	d.start = start.Bytes()
	if err != nil || d.size < memory.Small {
		return d, err
	}
	if d.rest, err = os.CreateTemp("", "errand-page-"); err != nil {
		return d, err
	}
	_ = os.Remove(d.rest.Name()) // where the system allows it, so that not even a crash leaves the file
	copied, err := io.Copy(d.rest, io.LimitReader(body, extract.MaxBytes+1-d.size))
	d.size += copied
	if d.size > extract.MaxBytes {
		err = errTooLarge
	}
	return d, err
}

func (d download) close() {
	if d.rest != nil {
		_ = d.rest.Close()
		_ = os.Remove(d.rest.Name())
	}
}

// memoryNeeded is 0 for an ordinary page.
func (d download) memoryNeeded() int64 {
	need := d.size*bytesPerByte + int64(d.pieces)*bytesPerPiece
	if bytes.HasPrefix(d.start, []byte("PK")) || bytes.HasPrefix(d.start, []byte("%PDF")) {
		need = d.size * bytesPerPackedByte
	}
	if need <= ordinaryNeed {
		return 0
	}
	return need
}

// into makes the download doc's body, once there is memory to read it.
func (d download) into(ctx context.Context, doc *Document) error {
	held, err := memory.Reserve(ctx, d.memoryNeeded())
	if err != nil {
		return err
	}
	release := sync.OnceFunc(held.Release)
	stop := context.AfterFunc(ctx, release)
	doc.Body, doc.release = d.start, func() { stop(); release() }
	if d.rest == nil {
		return nil
	}
	doc.Body = make([]byte, d.size)
	copy(doc.Body, d.start)
	if _, err = d.rest.ReadAt(doc.Body[len(d.start):], 0); err != nil {
		doc.Release()
	}
	return err
}

// Load gives a stored copy with its body, once there is memory to read it.
func (doc *Document) Load(ctx context.Context) (*Document, error) {
	loaded := *doc
	loaded.Stored, loaded.Body = nil, nil
	body, err := receive(doc.body())
	defer body.close()
	if err != nil {
		return nil, err
	}
	return &loaded, body.into(ctx, &loaded)
}

func (doc *Document) body() io.Reader {
	if doc.Stored != nil {
		return doc.Stored()
	}
	return bytes.NewReader(doc.Body)
}

// Release gives back the memory that was reserved for reading doc; so does the end of the context that it was
// loaded with. Release one document before asking for the next, or two callers can wait for each other.
func (doc *Document) Release() {
	if doc != nil && doc.release != nil {
		doc.release()
	}
}
