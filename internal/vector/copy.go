package vector

import (
	"slices"

	"github.com/joinmap/joinmap/schema"
)

// Slice returns a view of positions from to to, which shares v's buffers.
func (v *Vector) Slice(from, to int) Vector {
	view := Vector{Layout: v.Layout}
	switch v.Layout {
	case Ints:
		view.Ints = v.Ints[from:to:to]
	case Wides:
		view.Wides = v.Wides[from:to:to]
	case Floats:
		view.Floats = v.Floats[from:to:to]
	case Strings:
		view.Strings = v.Strings[from:to:to]
	case Codes:
		view.Ints, view.Strings = v.Ints[from:to:to], v.Strings
	}
	if len(v.Marks) != 0 {
		view.Marks = v.Marks[from:to:to]
	}
	return view
}

// Append adds more's values to v. An empty v takes more's layout; Ints and Wides together make Wides, and Codes
// become Strings.
func (v *Vector) Append(more *Vector) {
	before := v.Len()
	switch {
	case before == 0 && more.Layout == Codes:
		v.Reset(Strings, 0)
	case before == 0:
		v.Reset(more.Layout, 0)
	case more.Layout == Wides:
		v.Widen()
	}
	switch {
	case more.Layout == Codes:
		for i := range more.Ints {
			v.Strings = append(v.Strings, more.Value(i).String)
		}
	case v.Layout == Wides && more.Layout == Ints:
		for _, value := range more.Ints {
			v.Wides = append(v.Wides, schema.Wide(value))
		}
	case v.Layout == Wides:
		v.Wides = append(v.Wides, more.Wides...)
	case v.Layout == Floats:
		v.Floats = append(v.Floats, more.Floats...)
	case v.Layout == Strings:
		v.Strings = append(v.Strings, more.Strings...)
	default:
		v.Ints = append(v.Ints, more.Ints...)
	}
	if had := len(v.Marks); had != 0 || len(more.Marks) != 0 {
		v.Marks = slices.Grow(v.Marks, v.Len()-had)[:v.Len()]
		clear(v.Marks[had:])
		copy(v.Marks[before:], more.Marks)
	}
}

// Widen turns Ints into Wides, and leaves other layouts alone.
func (v *Vector) Widen() {
	if v.Layout != Ints {
		return
	}
	v.Layout, v.Wides = Wides, Sized(v.Wides, len(v.Ints))
	for i, value := range v.Ints {
		v.Wides[i] = schema.Wide(value)
	}
}

// Gather makes v hold from's values at the given positions.
func (v *Vector) Gather(from *Vector, positions []uint32) {
	v.Reset(from.Layout, len(positions))
	switch from.Layout {
	case Wides:
		gather(v.Wides, from.Wides, positions)
	case Floats:
		gather(v.Floats, from.Floats, positions)
	case Strings:
		gather(v.Strings, from.Strings, positions)
	default:
		gather(v.Ints, from.Ints, positions)
	}
	if len(from.Marks) != 0 {
		v.Marks = Sized(v.Marks, len(positions))
		gather(v.Marks, from.Marks, positions)
	}
}

// Picked returns a new slice of the values at positions.
func Picked[T any](values []T, positions []uint32) []T {
	out := make([]T, len(positions))
	gather(out, values, positions)
	return out
}

func gather[T any](out, from []T, positions []uint32) {
	out = out[:len(positions)]
	for i, at := range positions {
		out[i] = from[at]
	}
}

// Fill sets every element of out to value.
func Fill[T any](out []T, value T) {
	if len(out) == 0 {
		return
	}
	out[0] = value
	for done := 1; done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// Put overwrites v from position first on with part, which has v's layout. Marks are kept only if v has them.
// Calls for different positions may run at once.
func (v *Vector) Put(first int, part *Vector) {
	switch v.Layout {
	case Wides:
		copy(v.Wides[first:], part.Wides)
	case Floats:
		copy(v.Floats[first:], part.Floats)
	case Strings:
		copy(v.Strings[first:], part.Strings)
	default:
		copy(v.Ints[first:], part.Ints)
	}
	if len(v.Marks) != 0 {
		copy(v.Marks[first:], part.Marks)
	}
}
