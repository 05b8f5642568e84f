// Package vector holds runs of column values in memory: what sources produce, storage decodes and kernels compute on.
package vector

import (
	"bytes"
	"encoding/binary"

	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/schema"
)

// Mark says why a position has no value. Marks combine with |.
type Mark = uint8

// The marks. Kernels mark a failure and go on, so that it is raised only if the row turns out to matter.
const (
	Null     Mark = 1
	Invalid  Mark = 2 // the operation is not defined for its input
	Overflow Mark = 4
	Failed        = Invalid | Overflow
)

// Layout says which slice of a Vector holds its values.
type Layout uint8

// The layouts.
const (
	Ints    Layout = iota // booleans as 0 or 1, integers, times, and decimals known to fit 64 bits
	Wides                 // any other decimals
	Floats                // doubles
	Strings               // valid UTF-8
	Codes                 // strings as Ints that index Strings; only store.Writer takes this layout
)

// LayoutOf returns the layout that holds every value of a type. Decimals of any precision may also come as the other
// of Ints and Wides.
func LayoutOf(t schema.Type) Layout {
	const int64Digits = 18
	switch {
	case t.Kind == schema.Double:
		return Floats
	case t.Kind == schema.String:
		return Strings
	case t.Precision > int64Digits:
		return Wides
	}
	return Ints
}

// Vector is a run of values of one type. The value at a marked position is arbitrary, but safe to read.
// Strings may point into mapped files, and are then valid only while their snapshot is held.
type Vector struct {
	Layout  Layout
	Ints    []int64
	Wides   []schema.Int128
	Floats  []float64
	Strings []string
	Marks   []Mark // empty if no position is marked, else one for each
}

// Len returns the number of values.
func (v *Vector) Len() int {
	switch v.Layout {
	case Wides:
		return len(v.Wides)
	case Floats:
		return len(v.Floats)
	case Strings:
		return len(v.Strings)
	default:
		return len(v.Ints)
	}
}

// Reset makes v hold n arbitrary, unmarked values, in its own buffers if they are large enough.
func (v *Vector) Reset(layout Layout, n int) {
	v.Layout, v.Marks = layout, v.Marks[:0]
	switch layout {
	case Wides:
		v.Wides = Sized(v.Wides, n)
	case Floats:
		v.Floats = Sized(v.Floats, n)
	case Strings:
		v.Strings = Sized(v.Strings, n)
	default:
		v.Ints = Sized(v.Ints, n)
	}
}

// Sized returns a slice of n arbitrary elements, which is buffer if that is large enough.
func Sized[T any](buffer []T, n int) []T {
	if n > cap(buffer) {
		return make([]T, n, max(n, 2*cap(buffer)))
	}
	return buffer[:n]
}

// Marked reports whether position i has no value.
func (v *Vector) Marked(i int) bool { return len(v.Marks) != 0 && v.Marks[i] != 0 }

// AllMarks returns a mark for each position, which the caller may set.
func (v *Vector) AllMarks() []Mark {
	if len(v.Marks) == 0 {
		v.Marks = Sized(v.Marks, v.Len())
		clear(v.Marks)
	}
	return v.Marks
}

// AddMarks marks each position that is marked in marks, which may be empty.
func (v *Vector) AddMarks(marks []Mark) {
	if len(v.Marks) == 0 {
		v.Marks = append(v.Marks, marks...)
		return
	}
	const word = 8
	done := 0
	for ; done+word <= len(marks); done += word {
		binary.NativeEndian.PutUint64(v.Marks[done:], binary.NativeEndian.Uint64(v.Marks[done:])|binary.NativeEndian.Uint64(marks[done:]))
	}
	for ; done < len(marks); done++ {
		v.Marks[done] |= marks[done]
	}
}

// Value returns the value at position i. It is for single values, not for loops over rows.
func (v *Vector) Value(i int) schema.Value {
	switch {
	case v.Marked(i):
		return schema.Value{Null: true}
	case v.Layout == Wides:
		return schema.Value{Int: v.Wides[i]}
	case v.Layout == Floats:
		return schema.Value{Float: v.Floats[i]}
	case v.Layout == Strings:
		return schema.Value{String: v.Strings[i]}
	case v.Layout == Codes:
		return schema.Value{String: v.Strings[v.Ints[i]]}
	}
	return schema.IntValue(v.Ints[i])
}

// Of returns a vector of the given values.
func Of(layout Layout, values ...schema.Value) *Vector {
	v := new(Vector)
	v.Reset(layout, len(values))
	for i, value := range values {
		switch {
		case value.Null:
			v.AllMarks()[i] = Null
		case layout == Wides:
			v.Wides[i] = value.Int
		case layout == Floats:
			v.Floats[i] = value.Float
		case layout == Strings:
			v.Strings[i] = value.String
		default:
			v.Ints[i] = int64(value.Int.Lo)
		}
	}
	return v
}

// AnyMarked reports whether any of marks is set.
func AnyMarked(marks []Mark) bool { return bytes.Count(marks, []byte{0}) != len(marks) }

// MarkClearBits sets marks to mark where a bit of bitmap is clear, and else to 0.
func MarkClearBits(marks []Mark, bitmap []byte, mark Mark) {
	for i := simd.SpreadZeros(marks, bitmap, mark); i < len(marks); i++ {
		marks[i] = mark & (bitmap[i/8]>>(i%8)&1 - 1)
	}
}
