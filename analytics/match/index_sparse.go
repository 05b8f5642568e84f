package match

import (
	"context"
	"math"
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
	var err error
	if x.table, err = newTable(ctx, m.parent.Rows, x.refBits); err != nil {
		return index{}, err
	}
	if bits.Len64(x.span+1)+x.refBits > 64 {
		x.keys = make([]int64, m.parent.Rows+1)
	}
	cursors := newCursors()
	err = scan(ctx, m.parent, k.parent, func(worker int, at block, values []int64) {
		x.add(&cursors[worker], m.parent.firstRow(at)+1, values)
	})
	lookup := func() func([]int64) {
		c := new(cursor)
		return func(values []int64) { x.lookUp(c, values) }
	}
	return m.slotIndex(cursors, mapped(k.child, lookup), mapped(k.parent, lookup)), err
}

// scramble spreads a number over its bits from shift up. Different numbers that fit there stay different.
func scramble(number, seed uint64, shift int) uint64 {
	const odd, otherOdd = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93
	word := (number ^ seed) << (shift & 63) * odd
	return (word ^ word>>((64-shift)/2&63)&(math.MaxUint64<<(shift&63))) * otherOdd
}

func (x *sparseIndex) setWords(c *cursor, values []int64) {
	least, beyond, seed, shift := x.least, x.span+1, x.seed, x.refBits*bit(x.keys == nil)
	words := c.words[:len(values)]
	for i, value := range values {
		words[i] = scramble(min(uint64(value-least), beyond), seed, shift)
	}
}

func (x *sparseIndex) add(c *cursor, firstSlot int, values []int64) {
	if x.keys != nil {
		copy(x.keys[firstSlot:], values)
	}
	x.setWords(c, values)
	n := 0
	for i, value := range values {
		c.words[n], c.refs[n] = c.words[i], uint64(firstSlot+i)
		n += bit(uint64(value-x.least) <= x.span)
	}
	x.insert(c, n, func(a, b uint64) bool { return x.keys == nil || x.keys[a] == x.keys[b] })
}

// lookUp replaces values with their slots. Runs of one value need no special care: they find its entry in the cache.
func (x *sparseIndex) lookUp(c *cursor, values []int64) {
	x.setWords(c, values)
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
