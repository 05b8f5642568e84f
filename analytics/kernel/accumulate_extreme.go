package kernel

import (
	"math"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// Extreme returns the accumulator of the greatest, or else the least, of values of a layout.
func Extreme(layout vector.Layout, greatest bool) *Accumulator {
	// Numbers are kept as unsigned words in which the better value is larger, so that zero is the worst.
	flip := uint64(math.MaxUint64)
	if greatest {
		flip = 0
	}
	switch layout {
	case vector.Strings:
		return extremeString(greatest)
	case vector.Wides:
		return extremeWide(flip)
	default:
		return extremeWord(layout, flip)
	}
}

func raiseWord(best *int64, word uint64) {
	if word > uint64(*best) {
		*best = int64(word)
	}
}

func extremeWord(layout vector.Layout, flip uint64) *Accumulator {
	return &Accumulator{Words: 1,
		Add: func(s States, groups []uint32, values *vector.Vector) {
			ints := values.Ints
			if layout == vector.Floats {
				var arena vector.Arena
				defer arena.Release()
				ints = orderedInts(vector.Borrow[int64](&arena, len(groups)), values.Floats)
			}
			if s.allInOneGroup(groups) {
				least, greatest := vector.Bounds(ints)
				ints, groups = []int64{least, greatest}, []uint32{0, 0}
			}
			words, stride := vector.View[uint64](s.Words), s.WordStride
			for i, value := range ints[:len(groups)] {
				if word, best := uint64(value)^signBit^flip, &words[int(groups[i]+1)*stride]; word > *best {
					*best = word
				}
			}
		},
		Merge: eachPair(func(into, from []int64) { raiseWord(&into[0], uint64(from[0])) }),
		Result: func(out *vector.Vector, s States, groups []uint32) {
			out.Reset(layout, len(groups))
			for i, group := range groups {
				if word := uint64(*s.Word(group)) ^ flip; layout == vector.Floats {
					out.Floats[i] = floatOfWord(word)
				} else {
					out.Ints[i] = int64(word ^ signBit)
				}
			}
		},
	}
}

func extremeWide(flip uint64) *Accumulator {
	raise := func(best []int64, high, low uint64) {
		if high > uint64(best[0]) || high == uint64(best[0]) && low > uint64(best[1]) {
			best[0], best[1] = int64(high), int64(low)
		}
	}
	return &Accumulator{Words: 2,
		Add: func(s States, groups []uint32, values *vector.Vector) {
			for i, value := range values.Wides {
				raise(s.Words[s.at(groups[i]):], uint64(value.Hi)^signBit^flip, value.Lo^flip)
			}
		},
		Merge: eachPair(func(into, from []int64) { raise(into, uint64(from[0]), uint64(from[1])) }),
		Result: func(out *vector.Vector, s States, groups []uint32) {
			out.Reset(vector.Wides, len(groups))
			for i, group := range groups {
				best := s.Words[s.at(group):]
				out.Wides[i] = schema.Int128{Hi: int64(uint64(best[0]) ^ signBit ^ flip), Lo: uint64(best[1]) ^ flip}
			}
		},
	}
}

func extremeString(greatest bool) *Accumulator {
	offer := func(s *States, group uint32, value string) {
		if seen, best := s.Word(group), s.text(group); *seen == 0 || (value > *best) == greatest {
			*seen, *best = 1, value
		}
	}
	return &Accumulator{Words: 1, Texts: 1,
		Add: func(s States, groups []uint32, values *vector.Vector) {
			for i, value := range values.Strings {
				offer(&s, groups[i], value)
			}
		},
		Merge: func(into States, targets []uint32, from States, first uint32) {
			for i, target := range targets {
				if group := first + uint32(i); *from.Word(group) != 0 {
					offer(&into, target, *from.text(group))
				}
			}
		},
		Result: func(out *vector.Vector, s States, groups []uint32) {
			out.Reset(vector.Strings, len(groups))
			for i, group := range groups {
				out.Strings[i] = *s.text(group)
			}
		},
	}
}
