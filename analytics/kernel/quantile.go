package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/joinmap/joinmap/internal/vector"
)

// Nth reorders words so that the n-th least is at n, with none greater before it and none less after it.
func Nth(words []uint64, n int) uint64 {
	const sortedBelow = 16
	// Input that defeats the pivots runs out of rounds, and is sorted instead.
	for rounds := 3 * bits.Len(uint(len(words))); len(words) >= sortedBelow && rounds > 0; rounds-- {
		a, b, c := words[len(words)/4], words[len(words)/2], words[len(words)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		less := partitionBelow(words, pivot)
		if n < less {
			words = words[:less]
			continue
		}
		if less == 0 { // the pivot is the least: step over its equals
			if pivot == math.MaxUint64 {
				return pivot
			}
			if less = partitionBelow(words, pivot+1); n < less {
				return pivot
			}
		}
		words, n = words[less:], n-less
	}
	slices.Sort(words)
	return words[n]
}

// partitionBelow moves the words below bound to the front, with no branch, and returns their number.
func partitionBelow(words []uint64, bound uint64) int {
	n := int64(0)
	for i, word := range words {
		words[i], words[n] = words[n], word
		n += oneIf(word < bound)
	}
	return int(n)
}

// Samples is the values of a quantile, each with its group.
type Samples struct {
	Groups []uint32
	Words  []uint64 // in the order of the values
}

// CollectSamples returns the values that are in a group.
func CollectSamples(groups []uint32, values []float64) Samples {
	s := Samples{make([]uint32, len(groups)), make([]uint64, len(groups))}
	n := int64(0)
	orderedInts(vector.View[int64](s.Words), values)
	for i, group := range groups {
		s.Groups[n], s.Words[n] = group, s.Words[i]^signBit
		n += oneIf(group != NoGroup)
	}
	if int(n) < len(groups)/2 {
		return Samples{slices.Clone(s.Groups[:n]), slices.Clone(s.Words[:n])}
	}
	return Samples{s.Groups[:n], s.Words[:n]}
}

// Quantile interpolates between the two samples nearest to a fraction. It reorders words, which are at least one.
func Quantile(words []uint64, fraction float64) float64 {
	place, between := math.Modf(fraction * float64(len(words)-1))
	below := floatOfWord(Nth(words, int(place)))
	if between == 0 {
		return below
	}
	above := floatOfWord(slices.Min(words[int(place)+1:]))
	if above == below {
		return below
	}
	if gap := above - below; !math.IsInf(gap, 0) {
		return below + float64(gap*between)
	}
	return float64(below*(1-between)) + float64(above*between)
}
