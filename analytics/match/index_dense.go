package match

import (
	"context"
	"math/bits"
	"sync/atomic"
)

// maxDenseGap is the widest mean gap between keys at which a bitmap of their range, at a quarter of a byte for each
// number, is no larger than a hash table.
const maxDenseGap = 64

// denseWord covers 32 numbers of a key's range.
type denseWord struct {
	present uint32 // a bit for each that a parent has
	before  uint32 // how many lower numbers are present
}

// indexDense makes a key's id its rank among the parent's keys. The index is small enough to stay in the cache, and
// where the parent is in key order, ids are slots.
func (m *Matcher) indexDense(ctx context.Context, k key) (index, error) {
	least, span := k.min, k.span()
	words := make([]denseWord, (span+1)/32+1) // with a place, never present, for all that is out of range
	var rows atomic.Int64
	err := scan(ctx, m.parent, k.parent, func(_ int, _ block, values []int64) {
		var word uint64
		var pending uint32
		count := 0
		for _, value := range values {
			at := uint64(value - least)
			if at > span {
				continue
			}
			if at/32 != word {
				atomic.OrUint32(&words[word].present, pending)
				word, pending = at/32, 0
			}
			pending |= 1 << (at % 32)
			count++
		}
		atomic.OrUint32(&words[word].present, pending)
		rows.Add(int64(count))
	})
	distinct := 0
	for i := range words {
		words[i].before = uint32(distinct)
		distinct += bits.OnesCount32(words[i].present)
	}
	rank := func() func([]int64) {
		if uint64(distinct) > span {
			return func(values []int64) { rankConsecutive(least, span, values) }
		}
		fetched := new([blockRows]denseWord)
		return func(values []int64) { rankDense(words, fetched[:len(values)], least, span, values) }
	}
	ids := key{mapped(k.child, rank), mapped(k.parent, rank), 1, int64(max(1, distinct))}
	return index{key: ids, rows: int(rows.Load()), distinct: distinct}, err
}

func rankConsecutive(least int64, span uint64, values []int64) {
	for i, value := range values {
		at := uint64(value - least)
		values[i] = int64(at+1) & -int64(bit(at <= span))
	}
}

func rankDense(words, fetched []denseWord, least int64, span uint64, values []int64) {
	fetched = fetched[:len(values)]
	for i, value := range values {
		at := min(uint64(value-least), span+1)
		values[i], fetched[i] = int64(at), words[at/32]
	}
	for i, at := range values {
		upTo := fetched[i].present << (^at & 31)
		values[i] = int64((fetched[i].before + uint32(bits.OnesCount32(upTo))) & -(upTo >> 31))
	}
}
