package sheet

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"

	"golang.org/x/net/html"
)

const (
	// sharedInMemory is how much of a workbook's text stays in memory. The earliest
	// strings do, as they include the ones that rows repeat.
	sharedInMemory   = 8 << 20
	maxSharedStrings = 32 << 20
)

// sharedStrings is the table in which a workbook keeps the text of all its cells.
type sharedStrings struct {
	ends     []uint32 // of each string in head followed by tail
	head     []byte
	tail     *os.File
	tailSize int
	// window is a piece of tail. Rows mostly ask for strings in their stored order.
	window      []byte
	windowStart int
}

func (a archive) readSharedStrings(name string) (*sharedStrings, error) {
	s := &sharedStrings{}
	if name == "" {
		return s, nil
	}
	part, err := a.open(name, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	if err := s.read(newTagReader(part)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *sharedStrings) read(tags *tagReader) error {
	var pending []byte
	for size := 0; len(s.ends) < maxSharedStrings; {
		kind := tags.Next()
		if kind == html.ErrorToken {
			if !errors.Is(tags.Err(), io.EOF) {
				return tags.failure()
			}
			return s.spill(pending)
		}
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken || string(tags.name()) != "si" {
			continue
		}
		if kind == html.StartTagToken {
			text, err := tags.content("si")
			if err != nil {
				return err
			}
			size += len(text)
			if size <= sharedInMemory {
				s.head = append(s.head, text...)
			} else {
				pending = append(pending, text...)
			}
			if len(pending) > 1<<20 {
				if err := s.spill(pending); err != nil {
					return err
				}
				pending = pending[:0]
			}
		}
		s.ends = append(s.ends, uint32(size))
	}
	return fmt.Errorf("the workbook holds more than %d different texts", maxSharedStrings)
}

func (s *sharedStrings) spill(text []byte) (err error) {
	if len(text) == 0 {
		return nil
	}
	if s.tail == nil {
		if s.tail, err = os.CreateTemp("", "errand-sheet-"); err != nil {
			return err
		}
	}
	s.tailSize += len(text)
	_, err = s.tail.Write(text)
	return err
}

func (s *sharedStrings) get(index []byte) (string, error) {
	i, err := strconv.Atoi(string(index))
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", errors.New("the workbook is damaged: a cell refers to text that is missing")
	}
	start, end := 0, int(s.ends[i])
	if i > 0 {
		start = int(s.ends[i-1])
	}
	if end <= len(s.head) {
		return string(s.head[start:end]), nil
	}
	start, end = start-len(s.head), end-len(s.head)
	if start < s.windowStart || end > s.windowStart+len(s.window) {
		size := min(max(end-start, 4<<10), s.tailSize-start)
		s.window, s.windowStart = append(s.window[:0], make([]byte, size)...), start
		if _, err := s.tail.ReadAt(s.window, int64(start)); err != nil {
			return "", err
		}
	}
	return string(s.window[start-s.windowStart : end-s.windowStart]), nil
}

func (s *sharedStrings) Close() error {
	if s.tail == nil {
		return nil
	}
	return errors.Join(s.tail.Close(), os.Remove(s.tail.Name()))
}
