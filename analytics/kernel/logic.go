package kernel

import (
	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
)

// And is SQL's and, of any number of booleans.
func And(out *vector.Vector, args []*vector.Vector) { junction(out, args, 0) }

// Or is SQL's or, of any number of booleans.
func Or(out *vector.Vector, args []*vector.Vector) { junction(out, args, 1) }

// junction gives decisive where any argument is that, whatever the others' marks.
func junction(out *vector.Vector, args []*vector.Vector, decisive int64) {
	strict(out, vector.Ints, args)
	if len(out.Marks) == 0 {
		copy(out.Ints, args[0].Ints)
		for _, arg := range args[1:] {
			joinBits(out.Ints, arg.Ints, decisive)
		}
		return
	}
	decided := out.Ints
	clear(decided)
	for _, arg := range args {
		for i, value := range arg.Ints[:len(decided)] {
			decided[i] |= oneIf(value == decisive) & oneIf(!arg.Marked(i))
		}
	}
	for i := range out.Marks {
		out.Marks[i] &= vector.Mark(decided[i] - 1)
	}
	if decisive == 0 {
		negateAll(decided, decided)
	}
}

func joinBits(out, other []int64, decisive int64) {
	if decisive == 0 {
		for i := simd.Apply(simd.And, out, out, other); i < len(out); i++ {
			out[i] &= other[i]
		}
		return
	}
	for i := simd.Apply(simd.Or, out, out, other); i < len(out); i++ {
		out[i] |= other[i]
	}
}

func negateAll(out, truths []int64) {
	vector.Unpack(vector.AsPacked(truths).Affine(-1, 1), out, 0, nil)
}

// Not negates a boolean.
func Not(out *vector.Vector, args []*vector.Vector) {
	strict(out, vector.Ints, args)
	negateAll(out.Ints, args[0].Ints)
}

// IsNull tests for null.
func IsNull(out *vector.Vector, args []*vector.Vector) {
	strict(out, vector.Ints, args)
	clear(out.Ints)
	for i, mark := range out.Marks {
		out.Ints[i], out.Marks[i] = int64(mark&vector.Null), mark&vector.Failed
	}
}

// Case returns a kernel for condition, result, …, else result. The results have one layout.
func Case() Kernel {
	var take []int64
	return func(out *vector.Vector, args []*vector.Vector) {
		out.Reset(vector.Ints, 0)
		out.Append(args[len(args)-1])
		for at := len(args) - 3; at >= 0; at -= 2 {
			condition := args[at]
			take = append(take[:0], condition.Ints...)
			for i, mark := range condition.Marks {
				take[i] &= oneIf(mark == 0)
			}
			choose(out, args[at+1], take)
			for i, mark := range condition.Marks {
				if mark&vector.Failed != 0 {
					out.AllMarks()[i] = mark
				}
			}
		}
	}
}

// Coalesce returns a kernel for the first of its arguments that is not null. They have one layout.
func Coalesce() Kernel {
	var take []int64
	return func(out *vector.Vector, args []*vector.Vector) {
		out.Reset(vector.Ints, 0)
		out.Append(args[len(args)-1])
		take = vector.Sized(take, out.Len())
		for at := len(args) - 2; at >= 0; at-- {
			vector.Fill(take, 1)
			for i, mark := range args[at].Marks {
				take[i] = oneIf(mark != vector.Null)
			}
			choose(out, args[at], take)
		}
	}
}

// choose replaces out's values and marks by from's where take is 1.
func choose(out, from *vector.Vector, take []int64) {
	switch out.Layout {
	case vector.Strings:
		chooseAny(out.Strings, from.Strings, take)
	case vector.Wides:
		chooseAny(out.Wides, from.Wides, take)
	case vector.Floats:
		chooseBits(vector.View[int64](out.Floats), vector.View[int64](from.Floats), take)
	default:
		chooseBits(out.Ints, from.Ints, take)
	}
	if len(from.Marks) != 0 {
		chooseBits(out.AllMarks(), from.Marks, take)
		return
	}
	for i := range out.Marks {
		out.Marks[i] &= vector.Mark(take[i] - 1)
	}
}

func chooseAny[T any](out, from []T, take []int64) {
	for i, taken := range take {
		if taken != 0 {
			out[i] = from[i]
		}
	}
}

func chooseBits[T int64 | uint8](out, from []T, take []int64) {
	out, from = out[:len(take)], from[:len(take)]
	for i, taken := range take {
		out[i] ^= (out[i] ^ from[i]) & T(-taken)
	}
}
