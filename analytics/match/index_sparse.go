package match

import (
	"context"
	"math/bits"
)

// sparseIndex is a hash table of numbers, whose references are slots.
type sparseIndex struct {
	*table
	least   int64
	span    uint64
	refBits int
	keys    []int64 // by slot, where tags are too narrow to hold them; else nil
}

func (m *Matcher) indexSparse(ctx context.Context, k key) (index, error) {
	x := &sparseIndex{least: k.min, span: k.span(), refBits: bits.Len(uint(m.parent.Rows))}
	x.table = newTable(m.parent.Rows, x.refBits)
	if bits.Len64(x.span+1)+x.refBits > 64 {
		x.keys = large[int64](m.parent.Rows+1)
	}
	cursors := newCursors()
	err := scan(ctx, m.parent, k.parent, func(worker int, at block, values []int64) {
		x.add(&cursors[worker], m.parent.firstRow(at)+1, values)
	})
	lookup := func() func([]int64) {
		c := new(cursor)
		return func(values []int64) { x.lookUp(c, values) }
	}
	return m.hashedIndex(cursors, mapped(k.child, lookup), mapped(k.parent, lookup)), err
}

func (x *sparseIndex) word(value int64) uint64 {
	if x.keys != nil {
		return mix(uint64(value), x.seed)
	}
	return min(uint64(value-x.least), x.span+1) << (x.refBits % 64)
}

func (x *sparseIndex) add(c *cursor, firstSlot int, values []int64) {
	if x.keys != nil {
		copy(x.keys[firstSlot:], values)
	}
	n := 0
	for i, value := range values {
		c.words[n], c.refs[n] = x.word(value), uint64(firstSlot+i)
		n += bit(uint64(value-x.least) <= x.span)
	}
	x.insert(c, n, func(a, b uint64) bool { return x.keys == nil || x.keys[a] == x.keys[b] })
}

// lookUp replaces values with their slots. Runs of one value need no special care: they find its entry in the cache.
func (x *sparseIndex) lookUp(c *cursor, values []int64) {
	for i, value := range values {
		c.words[i] = x.word(value)
	}
	x.probe(c, len(values))
	refs := c.refs[:len(values)]
	if keys := x.keys; keys != nil {
		for i, ref := range refs {
			c.entries[i] = uint64(keys[ref])
		}
		for i, value := range values {
			if bit(c.entries[i] != uint64(value))&bit(refs[i] != 0) != 0 {
				refs[i] = x.find(c.words[i], func(ref uint64) bool { return keys[ref] == value })
			}
		}
	}
	for i, ref := range refs {
		values[i] = int64(ref)
	}
}
