package records

import (
	"context"
	"database/sql"
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/internal/core/store"
	"errand/internal/records/record"
)

// A block holds one field's comparable values in some records. The blocks of all records are stored
// too, so that a column is read from a few hundred rows, and not from a million. Writes do not
// touch them: the history tells which records have changed since they were packed.
type block struct {
	// cells has two varints for each record with a value: the distance from the last id, and the
	// value's bits in reverse order, which makes round numbers short. A text's value is its index in texts.
	cells []byte
	// texts are distinct, and each ends in a NUL.
	texts []byte
	// textBytes is the memory that the texts take in a column. If they are too many, it is tooVaried and the block is empty.
	textBytes int
}

const (
	// blockIDs is the range of ids in a stored block.
	blockIDs  = 4096
	tooVaried = maxCachedText + 1
	// defaultPackFrom is the number of changes that a server reads from the history within a few hundredths of a second.
	defaultPackFrom = 2000
)

// textPerRecord bounds the texts of a field's blocks. Names and custom codes fit. Notes, websites and the like stay with the database.
func textPerRecord(f record.Field) int {
	if f.Custom || f.Key == record.Name {
		return 64
	}
	return 24
}

// all yields the ids, ascending, and their values.
func (b block) all() iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		var id int64
		for rest := b.cells; len(rest) > 0; {
			gap, n := binary.Uvarint(rest)
			reversed, m := binary.Uvarint(rest[n:])
			id, rest = id+int64(gap), rest[n+m:]
			if !yield(id, math.Float64frombits(bits.ReverseBytes64(reversed))) {
				return
			}
		}
	}
}

// A packer makes a block of values that come in the order of their ids.
type packer struct {
	block
	lastID       int64
	indexes      map[string]int
	maxTextBytes int
}

func (p *packer) add(id int64, value float64) {
	p.cells = binary.AppendUvarint(p.cells, uint64(id-p.lastID))
	p.cells = binary.AppendUvarint(p.cells, bits.ReverseBytes64(math.Float64bits(value)))
	p.lastID = id
}

func (p *packer) addText(id int64, text string) {
	const header = 16 // of a string
	i, known := p.indexes[text]
	if !known {
		if p.textBytes += len(text) + header; p.textBytes > p.maxTextBytes {
			p.block, p.indexes = block{textBytes: tooVaried}, nil
			return
		}
		i = len(p.indexes)
		p.indexes[strings.Clone(text)], p.texts = i, append(append(p.texts, text...), 0)
	}
	p.add(id, float64(i))
}

// packRecords makes a block for each of the fields, by key, out of at most n current records. The block
// of the id only tells which records exist. The condition's arguments go after the space and the object's code.
func packRecords(ctx context.Context, tx *store.Tx, fields []record.Field, n int, where string, args ...any) (map[string]*packer, error) {
	packers := map[string]*packer{}
	for _, f := range fields {
		packers[f.Key] = &packer{indexes: map[string]int{}, maxTextBytes: textPerRecord(f) * max(n, blockIDs)}
	}
	rows, err := tx.Query(ctx, `SELECT slot, created_at, updated_at, stem, coalesce(identity, ''), `+comparableText(tx)+` FROM records
		WHERE `+ownedBy+` AND `+current+` AND `+where+` ORDER BY slot`, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var slot, created, updated int64
	var stem, identity, comparable string
	addNumber := func(key string, n float64) {
		if p := packers[key]; p != nil {
			p.add(slot/2, n)
		}
	}
	for rows.Next() {
		if err := rows.Scan(&slot, &created, &updated, &stem, &identity, &comparable); err != nil {
			return nil, err
		}
		addNumber(record.ID, 0)
		addNumber(record.CreatedAt, float64(created/1000))
		addNumber(record.UpdatedAt, float64(updated/1000))
		addNumber(byStem.field().Key, digest(stem))
		if identity != "" {
			addNumber(byIdentity.field().Key, digest(identity))
		}
		for key, v := range gjson.Parse(comparable).ForEach {
			if v.Type == gjson.Number {
				addNumber(key.Str, v.Num)
			} else if p := packers[key.Str]; p != nil && p.textBytes != tooVaried {
				p.addText(slot/2, v.Str)
			}
		}
	}
	return packers, rows.Err()
}

// pack brings the space's stored blocks up to date, once enough has changed. Nothing may be staged, since a
// staged change has its place in the history before it takes effect.
func (st *stage) pack(ctx context.Context) error {
	var packed, newest int64
	err := st.tx(ctx, func(e *editor) error { // under the space's lock, so its later changes have higher ids
		_, err := store.One(ctx, e.tx, func(*struct{}) []any { return []any{&packed, &newest} },
			`SELECT packed_event, `+lastEvent+` FROM record_spaces WHERE space = $1`, st.space)
		return err
	})
	if err != nil || newest-packed < st.service.PackFrom.Load() {
		return err
	}
	stale, err := store.All(ctx, st.service.DB, func(k *blockKey) []any { return []any{objectCode{&k.object}, &k.number} },
		`SELECT DISTINCT object, record_id / $3 FROM record_history WHERE space = $1 AND id > $2`, st.space, packed, blockIDs)
	if err != nil {
		return err
	}
	for _, key := range stale {
		if err := st.packBlocks(ctx, key); err != nil {
			return err
		}
	}
	return st.tx(ctx, func(e *editor) error {
		_, err := e.tx.Exec(ctx, `UPDATE record_spaces SET packed_event = $2 WHERE space = $1`, st.space, newest)
		return err
	})
}

// A blockKey names a range of one object's records.
type blockKey struct {
	object *record.Object
	number int64
}

func (st *stage) packBlocks(ctx context.Context, at blockKey) error {
	var packers map[string]*packer
	err := st.service.snapshot(ctx, func(tx *store.Tx) error {
		schema, err := readSchema(ctx, tx, st.space, at.object)
		if err != nil {
			return err
		}
		fields := slices.DeleteFunc(slices.Clone(schema.Fields), record.Field.IsPhone)
		if at.object.Identity != "" {
			fields = append(fields, byIdentity.field(), byStem.field())
		}
		packers, err = packRecords(ctx, tx, fields, blockIDs, `slot >= $3 AND slot < $4`, st.space, at.object.Code, 2*blockIDs*at.number, 2*blockIDs*(at.number+1))
		return err
	})
	if err != nil {
		return err
	}
	return st.tx(ctx, func(e *editor) error {
		keys := slices.Sorted(maps.Keys(packers))
		args := store.Args{st.space, at.object.Code, at.number}
		remove := `DELETE FROM record_blocks WHERE space = $1 AND object = $2 AND block = $3 AND field` + oneOf(e.tx.Postgres, &args, keys)
		if _, err := e.tx.Exec(ctx, remove, args...); err != nil {
			return err
		}
		filled := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return len(packers[key].cells)+packers[key].textBytes == 0 })
		return store.Insert(ctx, e.tx, `record_blocks (space, object, field, block, text_bytes, cells, texts)`, filled, func(key string) []any {
			b := packers[key].block
			return []any{st.space, at.object.Code, key, at.number, b.textBytes, b.cells, b.texts}
		}, "")
	})
}

// storedBlocks visits a field's blocks in the order of their ids. A block's bytes last only until the next.
func (s *selection) storedBlocks(ctx context.Context, key string, visit func(block)) error {
	rows, err := s.tx.Query(ctx, `SELECT text_bytes, cells, texts FROM record_blocks WHERE space = $1 AND object = $2 AND field = $3 ORDER BY block`,
		s.space, s.schema.Object.Code, key)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var b block
		if err := rows.Scan(&b.textBytes, (*sql.RawBytes)(&b.cells), (*sql.RawBytes)(&b.texts)); err != nil {
			return err
		}
		visit(b)
	}
	return rows.Err()
}
