package kernel

import (
	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

// strict resets out for an operation that has no value where an argument has none.
func strict(out *vector.Vector, layout vector.Layout, args []*vector.Vector) {
	out.Reset(layout, args[0].Len())
	for _, arg := range args {
		out.AddMarks(arg.Marks)
	}
}

// flagRow marks a position that has no mark yet; one that has was computed from arbitrary values.
func flagRow(out *vector.Vector, i int, mark vector.Mark) {
	if marks := out.AllMarks(); marks[i] == 0 {
		marks[i] = mark
	}
}

// Arithmetic computes on two Floats, or on two Ints whose results are known to fit. A divisor must not be zero.
func Arithmetic(op expr.Op) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		a, b := args[0], args[1]
		if strict(out, a.Layout, args); a.Layout == vector.Ints {
			combine(op, simd.Add, out.Ints, a.Ints, b.Ints)
		} else {
			combine(op, simd.AddDoubles, out.Floats, a.Floats, b.Floats)
		}
	}
}

// Divide divides two Floats, and gives null for a zero divisor.
func Divide(out *vector.Vector, args []*vector.Vector) {
	Arithmetic(expr.OpDivide)(out, args)
	for i, divisor := range args[1].Floats {
		if divisor == 0 {
			flagRow(out, i, vector.Null)
		}
	}
}

// combine needs the simd.Op that adds its values; the others follow it in the order of expr's.
func combine[T int64 | float64](op expr.Op, add simd.Op, out, a, b []T) {
	done := simd.Apply(add+simd.Op(op-expr.OpAdd), out, a, b)
	out, a, b = out[done:], a[done:len(out)], b[done:len(out)]
	switch op {
	case expr.OpAdd:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case expr.OpSubtract:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case expr.OpMultiply:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	default:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	}
}

// Exact returns an operation on 128 bits, which also says whether the result fits them.
func Exact(op expr.Op) func(a, b schema.Int128) (schema.Int128, bool) {
	switch op {
	case expr.OpAdd:
		return schema.Int128.Add
	case expr.OpSubtract:
		return func(a, b schema.Int128) (schema.Int128, bool) { return a.Add(b.Neg()) }
	default:
		return schema.Int128.Mul
	}
}

// CheckedArithmetic computes on two Wides, and marks results that do not fit t. It gives Ints for an integer.
func CheckedArithmetic(op expr.Op, t schema.Type) Kernel {
	compute := Exact(op)
	return func(out *vector.Vector, args []*vector.Vector) {
		a, b := args[0].Wides, args[1].Wides
		if t.Kind == schema.Integer {
			strict(out, vector.Ints, args)
			for i := range a {
				wide, _ := compute(a[i], b[i])
				var fits bool
				if out.Ints[i], fits = wide.Int64(); !fits {
					flagRow(out, i, vector.Overflow)
				}
			}
			return
		}
		strict(out, vector.Wides, args)
		for i := range a {
			wide, fits := compute(a[i], b[i])
			if out.Wides[i] = wide; !fits || !wide.HasDigits(t.Precision) {
				flagRow(out, i, vector.Overflow)
			}
		}
	}
}

// Affine computes x*factor + offset on Ints whose results are known to fit.
func Affine(factor, offset int64) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		strict(out, vector.Ints, args)
		vector.Unpack(vector.AsPacked(args[0].Ints).Affine(factor, offset), out.Ints, 0, nil)
	}
}

// Widen turns Ints into Wides.
func Widen(out *vector.Vector, args []*vector.Vector) {
	strict(out, vector.Wides, args)
	for i, value := range args[0].Ints {
		out.Wides[i] = schema.Wide(value)
	}
}

// Mix sets each of out to a*radix + b: two digits of a group's number.
func Mix[T vector.Integer](out, a []T, radix T, b []uint32) {
	a, b = a[:len(out)], b[:len(out)]
	done := 0
	if vector.AsPacked(out).Width == 4 {
		done = simd.Mix(vector.View[uint32](out), vector.View[uint32](a), uint32(radix), b)
	}
	for i := done; i < len(out); i++ {
		out[i] = a[i]*radix + T(b[i])
	}
}

// Sequence counts up from first.
func Sequence(out []uint32, first uint32) {
	for i := simd.Sequence(out, first); i < len(out); i++ {
		out[i] = first + uint32(i)
	}
}
