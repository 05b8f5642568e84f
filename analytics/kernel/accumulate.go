package kernel

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// Accumulator keeps one running aggregate in States that start at its own words and texts.
type Accumulator struct {
	Words, Texts int
	// Add counts each value in its group.
	Add func(s States, groups []uint32, values *vector.Vector)
	// Merge adds the groups of from, starting at first, to the target groups of into.
	Merge func(into States, targets []uint32, from States, first uint32)
	// Result gives the aggregate of each group, which is arbitrary for a group with no values.
	Result func(out *vector.Vector, s States, groups []uint32)
}

// eachPair makes a Merge from a function of two groups' words.
func eachPair(merge func(into, from []int64)) func(States, []uint32, States, uint32) {
	return func(into States, targets []uint32, from States, first uint32) {
		for i, target := range targets {
			merge(into.Words[into.at(target):], from.Words[from.at(first+uint32(i)):])
		}
	}
}

func mergeSums(into States, targets []uint32, from States, first uint32) {
	for i, target := range targets {
		*into.Word(target) += *from.Word(first + uint32(i))
	}
}

func firstWords(out *vector.Vector, s States, groups []uint32) {
	out.Reset(vector.Ints, len(groups))
	for i, group := range groups {
		out.Ints[i] = *s.Word(group)
	}
}

// NarrowSum sums Ints whose sum is known to fit 64 bits; a count is the sum of ones. It has no Add: AddNarrow does
// several at once.
var NarrowSum = &Accumulator{Words: 1, Merge: mergeSums, Result: firstWords}

// AddNarrow adds each of columns to a NarrowSum, of which the first is at the given word of s. If there are slots, it
// also does the work of Witness, and that word must be the second.
func AddNarrow(s States, word int, groups, slots []uint32, columns [][]int64) {
	if len(s.Words) == 2*s.WordStride && slots == nil { // one group: sums in registers, which NoGroup's bits keep rows out of
		for k, column := range columns {
			s.Words[s.WordStride+word+k] += sumUnless(column, groups)
		}
		return
	}
	for some := range slices.Chunk(columns, simd.MaxColumns) {
		done := simd.AddColumns(s.Words, s.WordStride, word, groups, slots, some)
		if slots != nil {
			Witness(s, groups[done:], slots[done:])
		}
		for _, column := range some {
			for i := done; i < len(groups); i++ {
				s.Words[s.at(groups[i])+word] += column[i]
			}
			word++
		}
		slots = nil
	}
}

func sumUnless(values []int64, excluded []uint32) int64 {
	values = values[:len(excluded)]
	sum, done := simd.SumUnless(values, excluded)
	for i := done; i < len(values); i++ {
		sum += values[i] &^ int64(int32(excluded[i]))
	}
	return sum
}

// WideSum sums Ints or Wides in 192 bits, so that only a final sum overflows, whatever the order of the rows.
var WideSum = &Accumulator{Words: 3,
	Add: func(s States, groups []uint32, values *vector.Vector) {
		if values.Layout == vector.Ints {
			for i, value := range values.Ints {
				add192(s.Words[s.at(groups[i]):], value, value>>63, value>>63)
			}
			return
		}
		for i, value := range values.Wides {
			add192(s.Words[s.at(groups[i]):], int64(value.Lo), value.Hi, value.Hi>>63)
		}
	},
	Merge: eachPair(func(into, from []int64) { add192(into, from[0], from[1], from[2]) }),
	Result: func(out *vector.Vector, s States, groups []uint32) {
		out.Reset(vector.Wides, len(groups))
		for i, group := range groups {
			words := s.Words[s.at(group):]
			out.Wides[i] = schema.Int128{Lo: uint64(words[0]), Hi: words[1]}
			if words[2] != words[1]>>63 || !out.Wides[i].HasDigits(schema.MaxPrecision) {
				flagRow(out, i, vector.Overflow)
			}
		}
	},
}

// WideSumsAsDoubles gives each group's WideSum of values of a scale, also where that has too many digits for a decimal.
func WideSumsAsDoubles(out *vector.Vector, s States, groups []uint32, scale int) {
	out.Reset(vector.Floats, len(groups))
	for i, group := range groups {
		words := s.Words[s.at(group):]
		low := schema.Int128{Lo: uint64(words[0]), Hi: words[1]}
		if carries := words[2] - words[1]>>63; carries == 0 {
			out.Floats[i] = schema.DecimalToDouble(low, scale)
		} else {
			sum := new(big.Int).Lsh(big.NewInt(carries), 128)
			out.Floats[i], _ = new(big.Rat).SetFrac(sum.Add(sum, low.Big()), schema.Pow10(scale).Big()).Float64()
		}
	}
}

func add192(sum []int64, low, middle, high int64) {
	sum = sum[:3]
	a, carry := bits.Add64(uint64(sum[0]), uint64(low), 0)
	b, carry := bits.Add64(uint64(sum[1]), uint64(middle), carry)
	c, _ := bits.Add64(uint64(sum[2]), uint64(high), carry)
	sum[0], sum[1], sum[2] = int64(a), int64(b), int64(c)
}
