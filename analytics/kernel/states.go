package kernel

import (
	"bytes"
	"math"

	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
)

// NoGroup is the group of a row that must not count. It has a state like any other, so that accumulators
// need no branch.
const NoGroup = math.MaxUint32

// States holds the running aggregates of every group, a row for each, so that a group costs one cache miss.
// All zeros is the state of a group with no rows.
type States struct {
	Words      []int64
	Texts      []string
	WordStride int
	TextStride int
}

// Grow makes room for the given number of groups.
func (s *States) Grow(arena *vector.Arena, groups int) {
	if n := (groups + 1) * s.WordStride; n > cap(s.Words) {
		s.Words = append(vector.Borrow[int64](arena, max(n, 2*cap(s.Words)))[:0], s.Words...)
	}
	s.Words = extendZeroed(s.Words, (groups+1)*s.WordStride)
	s.Texts = extendZeroed(s.Texts, (groups+1)*s.TextStride)
}

func extendZeroed[T any](values []T, n int) []T {
	return append(values, make([]T, max(n-len(values), 0))...)
}

// From returns the states without their first words and texts: those of one accumulator and what follows it.
func (s States) From(word, text int) States {
	s.Words, s.Texts = s.Words[word:], s.Texts[text:]
	return s
}

func (s *States) at(group uint32) int { return int(group+1) * s.WordStride }

// allInOneGroup reports whether there is one group, and all rows count in it.
func (s *States) allInOneGroup(groups []uint32) bool {
	return len(s.Words) <= 2*s.WordStride && bytes.IndexByte(vector.View[byte](groups), math.MaxUint8) < 0
}

// Word returns a group's first word.
func (s *States) Word(group uint32) *int64 { return &s.Words[s.at(group)] }

func (s *States) text(group uint32) *string { return &s.Texts[int(group+1)*s.TextStride] }

// ClearNoGroup gives NoGroup the state of a group with no rows.
func (s *States) ClearNoGroup() {
	clear(s.Words[:s.WordStride])
	clear(s.Texts[:s.TextStride])
}

// DropUnlessTrue moves the rows whose condition is not true to NoGroup.
func DropUnlessTrue(groups []uint32, condition *vector.Vector) {
	for i, value := range condition.Ints {
		groups[i] |= uint32(value&1) - 1
	}
	ReplaceMarked(groups, condition.Marks, NoGroup)
}

// DropOrphans moves the rows whose slot is 0 to NoGroup.
func DropOrphans(groups, slots []uint32) {
	for i, slot := range slots {
		groups[i] |= min(slot, 1) - 1
	}
}

// Witness stores in each group's first word the slot of one of its rows.
func Witness(s States, groups, slots []uint32) {
	for i := simd.AddColumns(s.Words, s.WordStride, 1, groups, slots, nil); i < len(groups); i++ {
		s.Words[s.at(groups[i])] = int64(slots[i])
	}
}

// See adds one more than each group to a set, so that NoGroup is 0.
func See(seen Bitmap, groups []uint32) {
	for _, group := range groups {
		seen[(group+1)/64] |= 1 << ((group + 1) % 64)
	}
}
