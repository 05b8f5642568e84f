package kernel

import (
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// element is what a vector of some layout holds.
type element interface {
	int64 | schema.Int128 | float64 | string
}

// elementsOf returns the slice of v that holds Ts, and its layout.
func elementsOf[T element](v *vector.Vector) (*[]T, vector.Layout) {
	if ints, ok := any(&v.Ints).(*[]T); ok {
		return ints, vector.Ints
	}
	if strings, ok := any(&v.Strings).(*[]T); ok {
		return strings, vector.Strings
	}
	if floats, ok := any(&v.Floats).(*[]T); ok {
		return floats, vector.Floats
	}
	return any(&v.Wides).(*[]T), vector.Wides
}

func argumentOf[T element](v *vector.Vector) []T {
	elements, _ := elementsOf[T](v)
	return *elements
}

// strictResults resets out to hold Ts, marked where an argument is.
func strictResults[T element](out *vector.Vector, args []*vector.Vector) []T {
	results, layout := elementsOf[T](out)
	strict(out, layout, args)
	if len(out.Marks) != 0 {
		clear(*results) // marked positions are skipped, and must not keep old strings
	}
	return *results
}

// total makes a kernel of a function that cannot fail. Like the others here, it calls it only on unmarked arguments.
func total[A, R element](f func(A) R) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		results := strictResults[R](out, args)
		marks := out.Marks
		for i, a := range argumentOf[A](args[0]) {
			if len(marks) == 0 || marks[i] == 0 {
				results[i] = f(a)
			}
		}
	}
}

func total2[A, B, R element](f func(A, B) R) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		results := strictResults[R](out, args)
		marks, b := out.Marks, argumentOf[B](args[1])
		for i, a := range argumentOf[A](args[0]) {
			if len(marks) == 0 || marks[i] == 0 {
				results[i] = f(a, b[i])
			}
		}
	}
}

// partial makes a kernel of a function that returns a mark where it has no value.
func partial[A, R element](f func(A) (R, vector.Mark)) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		a := argumentOf[A](args[0])
		eachUnmarked(out, strictResults[R](out, args), func(i int) (R, vector.Mark) { return f(a[i]) })
	}
}

func partial2[A, B, R element](f func(A, B) (R, vector.Mark)) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		a, b := argumentOf[A](args[0]), argumentOf[B](args[1])
		eachUnmarked(out, strictResults[R](out, args), func(i int) (R, vector.Mark) { return f(a[i], b[i]) })
	}
}

func partial3[A, B, C, R element](f func(A, B, C) (R, vector.Mark)) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) {
		a, b, c := argumentOf[A](args[0]), argumentOf[B](args[1]), argumentOf[C](args[2])
		eachUnmarked(out, strictResults[R](out, args), func(i int) (R, vector.Mark) { return f(a[i], b[i], c[i]) })
	}
}

func eachUnmarked[R element](out *vector.Vector, results []R, f func(i int) (R, vector.Mark)) {
	for i := range results {
		if out.Marked(i) {
			continue
		}
		var mark vector.Mark
		if results[i], mark = f(i); mark != 0 {
			out.AllMarks()[i] = mark
		}
	}
}

// markUnless returns mark if ok is false.
func markUnless(ok bool, mark vector.Mark) vector.Mark {
	if ok {
		return 0
	}
	return mark
}

// exactKernel joins two forms of a function of exact numbers into one that takes either layout and gives t's.
// narrow, which may be nil, serves when all arguments are Ints, and gives Ints or the layout of t.
// wide takes Wides, and gives Wides for an exact t, marked where they do not fit it.
func exactKernel(t schema.Type, narrow, wide Kernel) Kernel {
	layout := vector.LayoutOf(t)
	var widened []*vector.Vector
	var wideArgs []*vector.Vector
	return func(out *vector.Vector, args []*vector.Vector) {
		allNarrow := narrow != nil
		for _, arg := range args {
			allNarrow = allNarrow && arg.Layout == vector.Ints
		}
		if allNarrow {
			if narrow(out, args); layout == vector.Wides {
				out.Widen()
			}
			return
		}
		wideArgs = append(wideArgs[:0], args...)
		for i, arg := range args {
			if len(widened) == i {
				widened = append(widened, new(vector.Vector))
			}
			if arg.Layout == vector.Ints {
				Widen(widened[i], args[i:i+1])
				wideArgs[i] = widened[i]
			}
		}
		if wide(out, wideArgs); out.Layout == vector.Wides && layout == vector.Ints {
			out.Layout, out.Ints = layout, vector.Sized(out.Ints, len(out.Wides))
			for i, value := range out.Wides {
				out.Ints[i] = int64(value.Lo)
			}
		}
	}
}
