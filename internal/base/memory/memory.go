// Package memory gives all large inputs (pages, replies, documents, uploads) one budget.
// The budget and the tenant travel in the context. Code that is about to hold a large input
// calls Reserve or ReadAll, and waits for its fair share. Small inputs never wait.
package memory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"errand/internal/base/fair"
)

// Small is the size up to which an input is not counted, so that ordinary calls go on while the budget is spent.
const Small = 256 << 10

var (
	// ErrBusy is wrapped by the error of a wait that the context ended.
	ErrBusy = errors.New("the server is busy with other large inputs")
	// ErrTooLarge refuses an input that passes the limit given to ReadAll.
	ErrTooLarge = errors.New("the input is over its size limit")
)

// Budget is a number of bytes shared between tenants. A nil Budget is unlimited.
type Budget struct{ pool *fair.Pool[int64] }

// New makes a budget of so many bytes.
func New(size int64) *Budget { return &Budget{fair.New[int64](size)} }

type account struct {
	pool   *fair.Pool[int64]
	tenant int64
}

type accountKey struct{}

// For gives a context whose reservations count against the tenant.
func (b *Budget) For(ctx context.Context, tenant int64) context.Context {
	if b == nil {
		return ctx
	}
	return context.WithValue(ctx, accountKey{}, account{b.pool, tenant})
}

// Tenant is whose work ctx belongs to, for other pools that are shared the same way. It is 0 without a budget.
func Tenant(ctx context.Context) int64 {
	a, _ := ctx.Value(accountKey{}).(account)
	return a.tenant
}

// Reservation is a part of the budget. The zero Reservation holds nothing. It is for one goroutine at a time.
type Reservation struct {
	account
	size int64
}

// Reserve waits for so many bytes; more than the whole budget waits for all of it.
// Do not wait while holding another reservation: two callers that do can block each other.
func Reserve(ctx context.Context, size int64) (*Reservation, error) {
	a, limited := ctx.Value(accountKey{}).(account)
	if !limited || size <= Small {
		return new(Reservation), nil
	}
	size = min(size, a.pool.Capacity())
	if err := a.pool.Acquire(ctx, a.tenant, size); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return &Reservation{a, size}, nil
}

// Shrink gives back all but size bytes.
func (r *Reservation) Shrink(size int64) {
	if r != nil && size < r.size {
		r.pool.Release(r.tenant, r.size-size)
		r.size = size
	}
}

// Release gives everything back. It may be called again, and on nil.
func (r *Reservation) Release() { r.Shrink(0) }

// Input describes what ReadAll reads.
type Input struct {
	// Size is the length that the sender declared, or -1.
	Size int64
	// Limit is the most bytes to accept.
	Limit int64
	// Growth is the memory that the work on this input takes for each of its bytes, the input included.
	Growth int64
}

// ReadAll reads an input whole. Once it proves large, the rest is read only after its memory is reserved.
// Release the reservation when the data, and what was made from it, is no longer held.
func ReadAll(ctx context.Context, r io.Reader, in Input) ([]byte, *Reservation, error) {
	if in.Size > in.Limit {
		return nil, nil, ErrTooLarge
	}
	r = io.LimitReader(r, in.Limit+1)
	var data bytes.Buffer
	data.Grow(int(min(max(in.Size, 0), Small)) + bytes.MinRead)
	_, err := data.ReadFrom(io.LimitReader(r, Small+1))
	var held *Reservation
	if err == nil && data.Len() > Small {
		held, err = readRest(ctx, r, &data, in)
	}
	if err == nil && int64(data.Len()) > in.Limit {
		err = ErrTooLarge
	}
	if err != nil {
		held.Release()
		return nil, nil, err
	}
	held.Shrink(int64(data.Len()) * in.Growth)
	return data.Bytes(), held, nil
}

func readRest(ctx context.Context, r io.Reader, data *bytes.Buffer, in Input) (*Reservation, error) {
	expected := in.Limit
	if in.Size > Small {
		expected = in.Size
	}
	held, err := Reserve(ctx, expected*in.Growth)
	if err != nil {
		return nil, err
	}
	data.Grow(max(int(in.Size)-data.Len(), 0) + bytes.MinRead)
	_, err = data.ReadFrom(r)
	return held, err
}
