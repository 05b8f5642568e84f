package match

import (
	"context"
	"slices"
	"sync/atomic"
)

// maxDirectGap is the widest mean gap between keys at which a slot for every number in their range takes no more
// memory than a hash table.
const maxDirectGap = 4

// suitsDirect reports whether a direct index would beat a dense one, whose ids need a second lookup unless the parent
// is in key order. The first rows are taken to show whether it is.
func (m *Matcher) suitsDirect(k key) (bool, error) {
	if k.span()/maxDirectGap >= uint64(m.parent.Rows) || len(equalities(m.Join)) < len(m.Join.Conditions) {
		return false, nil
	}
	first := make([]int64, min(blockRows, m.parent.SegmentLen(0)))
	err := k.parent()(block{rows: len(first)}, first)
	return !slices.IsSorted(first), err
}

// indexDirect keeps a slot for every number in the key's range.
func (m *Matcher) indexDirect(ctx context.Context, k key) (index, error) {
	least, beyond := k.min, k.span()+1
	slots, err := touchedZeros[uint32](ctx, int(beyond)+1)
	if err != nil {
		return index{}, err
	}
	lookUp := func(values []int64) {
		for i, value := range values {
			values[i] = int64(min(uint64(value-least), beyond))
		}
		for i, at := range values {
			values[i] = int64(atomic.LoadUint32(&slots[at]))
		}
	}
	cursors := newCursors()
	err = scan(ctx, m.parent, k.parent, func(worker int, at block, values []int64) {
		c, firstSlot := &cursors[worker], m.parent.firstRow(at)+1
		for i, value := range values {
			c.places[i] = min(uint64(value-least), beyond)
		}
		lookUp(values) // all at once, since each swap would wait for its own cache miss
		for i, place := range c.places[:at.rows] {
			if place != beyond {
				c.rows++
				c.distinct += bit(values[i] == noParent && atomic.CompareAndSwapUint32(&slots[place], noParent, uint32(firstSlot+i)))
			}
		}
	})
	lookup := func() func([]int64) { return lookUp }
	return m.slotIndex(cursors, mapped(k.child, lookup), mapped(k.parent, lookup)), err
}
