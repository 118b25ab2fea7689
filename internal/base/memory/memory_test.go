package memory_test

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"errand/internal/base/memory"
)

const megabyte = 1 << 20

func read(ctx context.Context, size int, declared int64) (*memory.Reservation, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	data, held, err := memory.ReadAll(ctx, bytes.NewReader(make([]byte, size)), memory.Input{Size: declared, Limit: 4 * megabyte, Growth: 2})
	if err == nil && len(data) != size {
		err = errors.New("the input was cut")
	}
	return held, err
}

func TestLargeInputsWaitAndSmallOnesGoOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := memory.New(8*megabyte).For(t.Context(), 1)
		held, err := read(ctx, 3*megabyte, -1)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := read(ctx, megabyte, megabyte); !errors.Is(err, memory.ErrBusy) {
			t.Errorf("a second large input gave %v", err)
		}
		if _, err := read(ctx, memory.Small, -1); err != nil {
			t.Errorf("a small input gave %v", err)
		}
		held.Release()
		if _, err := read(ctx, 4*megabyte+1, -1); !errors.Is(err, memory.ErrTooLarge) {
			t.Errorf("an input past the limit gave %v", err)
		}
		if _, err := read(ctx, 4*megabyte, 4*megabyte); err != nil {
			t.Errorf("with the budget free again: %v", err)
		}
	})
}
