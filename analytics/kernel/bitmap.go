package kernel

import (
	"math"
	"math/bits"
)

// Bitmap is a set of small integers.
type Bitmap []uint64

// NewBitmap returns an empty set with room for the integers below n.
func NewBitmap(n int) Bitmap { return make(Bitmap, (n+63)/64) }

// Has reports whether i is in the set.
func (b Bitmap) Has(i uint) bool { return b[i/64]>>(i%64)&1 != 0 }

// Add puts i in the set.
func (b Bitmap) Add(i uint) { b[i/64] |= 1 << (i % 64) }

// AddRange puts the integers from from, and below to, in the set.
func (b Bitmap) AddRange(from, to uint) {
	for from < to {
		n := min(to-from, 64-from%64)
		b[from/64] |= math.MaxUint64 >> (64 - n) << (from % 64)
		from += n
	}
}

// Count returns the size of the set.
func (b Bitmap) Count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// Union adds other, which is no shorter.
func (b Bitmap) Union(other Bitmap) {
	for i, word := range other[:len(b)] {
		b[i] |= word
	}
}

// Intersect keeps what is also in other, which is no shorter.
func (b Bitmap) Intersect(other Bitmap) {
	for i, word := range other[:len(b)] {
		b[i] &= word
	}
}

// Bounds returns the least and the greatest member, or 0 and -1.
func (b Bitmap) Bounds() (least, greatest int) {
	first, last := 0, len(b)-1
	for first <= last && b[first] == 0 {
		first++
	}
	if first > last {
		return 0, -1
	}
	for b[last] == 0 {
		last--
	}
	return 64*first + bits.TrailingZeros64(b[first]), 64*last + bits.Len64(b[last]) - 1
}

// MembersSlack is the room that Members needs after the last one.
const MembersSlack = 8

// Members writes each member plus offset to out, in order, and returns those.
func (b Bitmap) Members(out []uint32, offset uint32) []uint32 {
	n := 0
	for _, word := range b {
		// Writing a fixed number at a time, some of them past the end, spares a misprediction for each word.
		for at := n; word != 0; at += 4 {
			four := out[at : at+4 : at+4]
			n = at + bits.OnesCount64(word)
			four[0] = offset + uint32(bits.TrailingZeros64(word))
			word &= word - 1
			four[1] = offset + uint32(bits.TrailingZeros64(word))
			word &= word - 1
			four[2] = offset + uint32(bits.TrailingZeros64(word))
			word &= word - 1
			four[3] = offset + uint32(bits.TrailingZeros64(word))
			word &= word - 1
		}
		offset += 64
	}
	return out[:n]
}
