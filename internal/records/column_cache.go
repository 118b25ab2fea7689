package records

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"errand/internal/core/op"
	"errand/internal/records/record"
)

// A columnCache keeps in memory the fields by which many records are filtered, sorted or grouped, at eight
// bytes a value. A column is read from its stored blocks when a search first needs it, and kept current from
// the history, so single writes pay nothing for it and any number of servers can each have one.
type columnCache struct {
	mu   sync.Mutex
	sets map[columnOwner]*columnSet
}

type columnOwner struct {
	space  op.Space
	object *record.Object
}

const (
	// defaultCacheFrom is the number of records below which the database answers within a few milliseconds.
	defaultCacheFrom = 5000
	// maxCachedBytes bounds the cache, apart from the columns of the searches under way.
	maxCachedBytes = 128 << 20
	// maxCachedText bounds the texts in one object's columns. A million names take half of it.
	maxCachedText = 80 << 20
	// cacheIdle is how long the columns of an object outlast its last search.
	cacheIdle = time.Hour
)

// with runs fn while no other search uses the object's columns.
func (c *columnCache) with(ctx context.Context, space op.Space, o *record.Object, fn func(*columnSet) error) error {
	set := c.use(columnOwner{space, o})
	select {
	case set.lock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-set.lock }()
	err := fn(set)
	c.resize(set)
	return err
}

func (c *columnCache) use(owner columnOwner) *columnSet {
	c.mu.Lock()
	defer c.mu.Unlock()
	set := c.sets[owner]
	if set == nil {
		set = &columnSet{lock: make(chan struct{}, 1)}
		set.expiry = time.AfterFunc(cacheIdle, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.sets, owner)
		})
		c.sets[owner] = set
	}
	set.used = time.Now()
	set.expiry.Reset(cacheIdle)
	return set
}

// resize drops the other sets, the least recently used first, while the cache is too large.
func (c *columnCache) resize(grown *columnSet) {
	c.mu.Lock()
	defer c.mu.Unlock()
	grown.size = grown.bytes()
	size := 0
	for _, owner := range slices.SortedFunc(maps.Keys(c.sets), func(a, b columnOwner) int { return c.sets[b].used.Compare(c.sets[a].used) }) {
		set := c.sets[owner]
		size += set.size
		if size > maxCachedBytes && set != grown {
			set.expiry.Stop()
			delete(c.sets, owner)
		}
	}
}
