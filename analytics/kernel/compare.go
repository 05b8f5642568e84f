package kernel

import (
	"cmp"

	"github.com/joinmap/joinmap/internal/hashtable"
	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema/expr"
)

// oneIf compiles to no branch.
func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Compare compares two vectors of one layout.
func Compare(op expr.Op) Kernel {
	equality := op == expr.OpEqual || op == expr.OpNotEqual
	swap := op == expr.OpGreater || op == expr.OpLessEqual
	negate := oneIf(op == expr.OpNotEqual || op == expr.OpLessEqual || op == expr.OpGreaterEqual)
	var x, y []int64
	return func(out *vector.Vector, args []*vector.Vector) {
		strict(out, vector.Ints, args)
		a, b := args[0], args[1]
		if swap {
			a, b = b, a
		}
		switch a.Layout {
		case vector.Strings:
			compareOrdered(out.Ints, a.Strings, b.Strings, equality, negate)
		case vector.Floats:
			x, y = orderedInts(x, a.Floats), orderedInts(y, b.Floats)
			compareInts(out.Ints, x, y, equality, negate)
		case vector.Wides:
			wanted := int(oneIf(equality) - 1)
			for i := range out.Ints {
				out.Ints[i] = oneIf(a.Wides[i].Compare(b.Wides[i]) == wanted) ^ negate
			}
		default:
			compareInts(out.Ints, a.Ints, b.Ints, equality, negate)
		}
	}
}

func compareInts(out, a, b []int64, equality bool, negate int64) {
	test := simd.Less
	if equality {
		test = simd.Equal
	}
	done := simd.Apply(test, out, a, b)
	if compareOrdered(out[done:], a[done:], b[done:], equality, 0); negate != 0 {
		negateAll(out, out)
	}
}

func compareOrdered[T cmp.Ordered](out []int64, a, b []T, equality bool, negate int64) {
	a, b = a[:len(out)], b[:len(out)]
	if equality {
		for i := range out {
			out[i] = oneIf(a[i] == b[i]) ^ negate
		}
		return
	}
	for i := range out {
		out[i] = oneIf(a[i] < b[i]) ^ negate
	}
}

// Between tests whether Ints lie from lo to hi, where lo may be above hi.
func Between(lo, hi int64) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		strict(out, vector.Ints, args)
		if lo > hi {
			clear(out.Ints)
			return
		}
		values := args[0].Ints
		for i := simd.Within(out.Ints, values, uint64(lo), uint64(hi-lo)); i < len(values); i++ {
			out.Ints[i] = oneIf(uint64(values[i]-lo) <= uint64(hi-lo))
		}
	}
}

// In returns a maker of kernels that test for membership in values, which have their argument's layout.
func In(values *vector.Vector) func() Kernel {
	var (
		set  hashtable.Table
		keys KeyColumns
	)
	keys.AddValues(values, 0)
	set.Insert(keys.Keys, make([]uint32, values.Len()))
	return func() Kernel {
		var (
			keys KeyColumns
			ids  []uint32
		)
		return func(out *vector.Vector, args []*vector.Vector) {
			strict(out, vector.Ints, args)
			keys.Reset()
			keys.AddValues(args[0], 0)
			ids = vector.Sized(ids, len(out.Ints))
			set.Find(keys.Keys, ids)
			for i, id := range ids {
				out.Ints[i] = oneIf(id != hashtable.Missing)
			}
		}
	}
}
