package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readInput reads a file, or standard input for "-".
func readInput(ctx context.Context, path string) (_ []byte, err error) {
	source := os.Stdin
	if path != "-" {
		if source, err = os.Open(path); err != nil {
			return nil, err
		}
		defer source.Close()
	} else if term.IsTerminal(int(source.Fd())) {
		fmt.Fprintln(os.Stderr, "Paste it, then press Ctrl-D on a new line.")
	}
	// A read from a terminal cannot be interrupted, so Ctrl-C leaves it behind.
	var read bytes.Buffer
	done := make(chan error, 1)
	go func() {
		_, err := read.ReadFrom(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxInput+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err = <-done:
	}
	if read.Len() > maxInput {
		return nil, fmt.Errorf("%s is over the limit of %d MB", path, maxInput>>20)
	}
	return read.Bytes(), err
}

const maxInput = 64 << 20

func printIndented[T any](value T) error {
	encoder := newPlainEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func warn(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", printable(warning))
	}
}
