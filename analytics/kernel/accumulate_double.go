package kernel

import (
	"math"

	"github.com/joinmap/joinmap/internal/vector"
)

// doubled is the sum of two doubles, which carries about 32 digits. Sums kept so round to the same double whatever
// the order of their terms, but for sums that cancel to nearly nothing.
type doubled struct{ hi, lo float64 }

// exactSum returns a+b with its rounding error.
func exactSum(a, b float64) doubled {
	sum := a + b
	part := sum - a
	return doubled{sum, (a - (sum - part)) + (b - part)}
}

func (a doubled) plus(b doubled) doubled {
	sum := exactSum(a.hi, b.hi)
	return doubled{sum.hi, sum.lo + (a.lo + b.lo)}
}

func (a doubled) times(b doubled) doubled {
	product := float64(a.hi * b.hi) // the conversion forbids fusing it with what follows
	return doubled{product, math.FMA(a.hi, b.hi, -product) + a.hi*b.lo + a.lo*b.hi + a.lo*b.lo}
}

func (a doubled) rounded() float64 {
	if math.IsInf(a.hi, 0) {
		return a.hi
	}
	return a.hi + a.lo
}

// stateOf reads a group's words as the struct that its accumulator keeps there.
func stateOf[T any](words []int64) *T { return &vector.View[T](words)[0] }

func floatResults[T any](result func(*T) float64) func(*vector.Vector, States, []uint32) {
	return func(out *vector.Vector, s States, groups []uint32) {
		out.Reset(vector.Floats, len(groups))
		for i, group := range groups {
			out.Floats[i] = result(stateOf[T](s.Words[s.at(group):]))
		}
	}
}

// DoubleSum sums Floats.
var DoubleSum = &Accumulator{Words: 2,
	Add: func(s States, groups []uint32, values *vector.Vector) {
		floats := vector.View[float64](s.Words)
		if s.allInOneGroup(groups) { // the sum stays in registers
			sum := *stateOf[doubled](s.Words[s.at(0):])
			for _, value := range values.Floats {
				next := exactSum(sum.hi, value)
				sum = doubled{next.hi, sum.lo + next.lo}
			}
			*stateOf[doubled](s.Words[s.at(0):]) = sum
			return
		}
		for i, value := range values.Floats[:len(groups)] {
			state := floats[s.at(groups[i]):][:2]
			sum := exactSum(state[0], value)
			state[0], state[1] = sum.hi, state[1]+sum.lo
		}
	},
	Merge: eachPair(func(into, from []int64) {
		sum := stateOf[doubled](into)
		*sum = sum.plus(*stateOf[doubled](from))
	}),
	Result: floatResults(func(sum *doubled) float64 { return sum.rounded() }),
}

// spread sums the distances of a group's values from its first, and their squares. Unlike plain sums of squares,
// these do not cancel when the values are large and close together.
type spread struct {
	count, origin float64
	sum, squares  doubled
}

// Stddev is the standard deviation of a sample of Floats.
var Stddev = &Accumulator{Words: 6,
	Add: func(s States, groups []uint32, values *vector.Vector) {
		for i, value := range values.Floats {
			state := stateOf[spread](s.Words[s.at(groups[i]):])
			if state.count++; state.count == 1 {
				state.origin = value
			}
			distance := exactSum(value, -state.origin)
			state.sum, state.squares = state.sum.plus(distance), state.squares.plus(distance.times(distance))
		}
	},
	Merge: eachPair(func(into, from []int64) {
		state, other := stateOf[spread](into), stateOf[spread](from)
		if state.count == 0 {
			*state = *other
		} else if other.count != 0 {
			shift := exactSum(other.origin, -state.origin)
			shifted := other.sum.plus(shift.times(doubled{hi: other.count}))
			state.count += other.count
			state.sum = state.sum.plus(shifted)
			state.squares = state.squares.plus(other.squares).plus(shift.times(other.sum.plus(shifted)))
		}
	}),
	Result: floatResults(func(s *spread) float64 {
		scaled := s.squares.times(doubled{hi: s.count}).plus(s.sum.times(doubled{-s.sum.hi, -s.sum.lo}))
		return math.Sqrt(max(scaled.rounded(), 0) / (s.count * (s.count - 1)))
	}),
}
