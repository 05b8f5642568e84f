package kernel

import (
	"math"
	"math/bits"

	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
)

// Bitmap is a set of small integers.
type Bitmap []uint64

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

// Fill makes a set with room for n integers hold them all.
func (b Bitmap) Fill(n int) {
	vector.Fill(b, math.MaxUint64)
	b[len(b)-1] >>= -n & 63
}

// Count returns the size of the set.
func (b Bitmap) Count() int {
	n, done := simd.Count(b)
	for _, word := range b[done:] {
		n += bits.OnesCount64(word)
	}
	return n
}

// Union adds other, which is no shorter.
func (b Bitmap) Union(other Bitmap) { joinBits(vector.View[int64](b), vector.View[int64](other), 1) }

// Intersect keeps what is also in other, which is no shorter.
func (b Bitmap) Intersect(other Bitmap) {
	joinBits(vector.View[int64](b), vector.View[int64](other), 0)
}

// AddAll puts each of members in the set.
func (b Bitmap) AddAll(members []uint32) {
	for _, i := range members {
		b[i/64] |= 1 << (i % 64)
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

// Members writes each of the set's count members plus offset to out, in order, and returns those.
func (b Bitmap) Members(out []uint32, count int, offset uint32) []uint32 {
	const sparseWords = 3 // for each member, from which on most words are skipped with no misprediction
	if sparseWords*count > len(b) && simd.Members(out, b, count, offset) {
		return out[:count]
	}
	out = out[:0]
	for w, word := range b {
		for ; word != 0; word &= word - 1 {
			out = append(out, offset+uint32(64*w+bits.TrailingZeros64(word)))
		}
	}
	return out
}
