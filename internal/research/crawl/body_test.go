package crawl

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"errand/internal/base/memory"
	"errand/internal/research/extract"
)

func TestALargePageWaitsForMemoryAndASmallOneDoesNot(t *testing.T) {
	budget := memory.New(1 << 20)
	ctx := budget.For(t.Context(), 1)
	impatient, giveUp := context.WithCancel(ctx)
	giveUp()
	for _, size := range []int{memory.Small, 3*memory.Small + 1} {
		large := &Document{Page: extract.Page{Body: bytes.Repeat([]byte("abcdef,"), size)[:size]}}
		first, err := large.Load(ctx)
		if err != nil || !bytes.Equal(first.Body, large.Body) {
			t.Fatalf("a page of %d bytes is not loaded whole: %v", size, err)
		}
		if _, err := large.Load(impatient); !errors.Is(err, memory.ErrBusy) {
			t.Errorf("a second large page did not wait: %v", err)
		}
		if _, err := (&Document{Page: extract.Page{Body: large.Body[:memory.Small/4]}}).Load(impatient); err != nil {
			t.Errorf("a small page waited: %v", err)
		}
		first.Release()
	}
}

func TestAFailedFetchHoldsNoMemory(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write(bytes.Repeat([]byte("abcdef,"), memory.Small))
	}))
	defer site.Close()
	ctx := memory.New(1<<20).For(t.Context(), 1)
	if _, err := New(Config{Client: site.Client()}).Fetch(ctx, site.URL, nil); err == nil {
		t.Fatal("a part of a page was accepted")
	}
	impatient, giveUp := context.WithCancel(ctx)
	giveUp()
	if _, err := memory.Reserve(impatient, 1<<20); err != nil {
		t.Error(err)
	}
}
