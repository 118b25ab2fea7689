package record

import (
	"hash/maphash"
	"slices"
)

// Repeats finds the keys that several rows of a file have. It keeps eight bytes
// a key, and after Done only those that repeat.
type Repeats struct {
	seeds  [3]maphash.Seed
	hashes []uint64
}

// NewRepeats starts with no rows.
func NewRepeats() *Repeats {
	return &Repeats{seeds: [3]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed(), maphash.MakeSeed()}}
}

// Add counts one row.
func (r *Repeats) Add(k Keys) {
	for i, key := range [...]string{k.Source, k.Identity, k.Stem} {
		if key != "" {
			r.hashes = append(r.hashes, maphash.String(r.seeds[i], key))
		}
	}
}

// Done follows the last Add.
func (r *Repeats) Done() {
	slices.Sort(r.hashes)
	var repeated []uint64
	for i := 1; i < len(r.hashes); i++ {
		if r.hashes[i] == r.hashes[i-1] && (i == 1 || r.hashes[i] != r.hashes[i-2]) {
			repeated = append(repeated, r.hashes[i])
		}
	}
	r.hashes = repeated
}

// Mark tells a row which of its keys are shared.
func (r *Repeats) Mark(row *Probe) {
	shared := func(i int, key string) bool {
		_, found := slices.BinarySearch(r.hashes, maphash.String(r.seeds[i], key))
		return found
	}
	row.SharedSource, row.SharedIdentity, row.SharedName = shared(0, row.Keys.Source), shared(1, row.Keys.Identity), shared(2, row.Keys.Stem)
}
