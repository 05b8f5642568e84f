package vector

import (
	"math"
	"math/bits"

	"github.com/joinmap/joinmap/internal/simd"
)

// exactDivisor divides multiples of a number by multiplying with its inverse modulo 2^64.
type exactDivisor struct {
	inverse uint64 // of the number's odd part
	twos    int
	largest uint64 // divide gives more than this for what is no multiple
}

func newExactDivisor(n uint64) exactDivisor {
	twos := bits.TrailingZeros64(n)
	odd := n >> twos
	inverse := odd
	for range 5 { // Newton's method doubles the correct bits, from three
		inverse *= 2 - odd*inverse
	}
	return exactDivisor{inverse, twos, math.MaxUint64 / n}
}

func (d exactDivisor) divide(n uint64) uint64 { return bits.RotateLeft64(n*d.inverse, -d.twos) }

// GCD returns the greatest common divisor. That of 0 and n is n.
func GCD(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// CommonStep returns the largest step in which all values lie above their least and up to their greatest.
func CommonStep(values []int64, least, greatest int64) int64 {
	step := uint64(greatest - least)
	if step <= 1 {
		return 1
	}
	divisor := newExactDivisor(step)
	for _, value := range values {
		if distance := uint64(value - least); divisor.divide(distance) > divisor.largest {
			if step = GCD(step, distance); step == 1 {
				break
			}
			divisor = newExactDivisor(step)
		}
	}
	return max(int64(step), 1)
}

// Bounds returns the least and the greatest of values, of which there is at least one.
func Bounds(values []int64) (least, greatest int64) {
	least, greatest, done := simd.Bounds(values)
	for _, value := range values[done:] {
		least, greatest = min(least, value), max(greatest, value)
	}
	return least, greatest
}
