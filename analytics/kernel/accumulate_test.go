package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/joinmap/joinmap/internal/vector"
)

// accumulateInTwo splits values between two workers' states, and merges those.
func accumulateInTwo(a *Accumulator, values []float64, at int) float64 {
	var states [2]States
	for i, part := range [][]float64{values[:at], values[at:]} {
		states[i].WordStride = a.Words
		states[i].Grow(new(vector.Arena), 1)
		a.Add(states[i], make([]uint32, len(part)), &vector.Vector{Layout: vector.Floats, Floats: part})
	}
	a.Merge(states[0], []uint32{0}, states[1], 0)
	var out vector.Vector
	a.Result(&out, states[0], []uint32{0})
	return out.Floats[0]
}

func TestDoubleAggregatesDoNotDependOnOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, 5000)
	for i := range values {
		values[i] = random.NormFloat64() * math.Pow(10, float64(random.IntN(9)))
	}
	for name, a := range map[string]*Accumulator{"sum": DoubleSum, "stddev": Stddev} {
		want := accumulateInTwo(a, values, 0)
		for range 50 {
			random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			if got := accumulateInTwo(a, values, random.IntN(len(values))); got != want {
				t.Fatalf("%s is %v in one order and %v in another", name, got, want)
			}
		}
	}
}

func TestDoubleAggregatesKeepTheirDigits(t *testing.T) {
	for _, c := range []struct {
		accumulator *Accumulator
		values      []float64
		want        float64
	}{
		{DoubleSum, []float64{1e16, 1, -1e16}, 1},
		{DoubleSum, []float64{1, math.Inf(1), 2}, math.Inf(1)},
		{Stddev, []float64{1e15 - 1, 1e15, 1e15 + 1}, 1},
		{Stddev, []float64{0.1, 0.1, 0.1}, 0},
	} {
		if got := accumulateInTwo(c.accumulator, c.values, 1); got != c.want {
			t.Errorf("%v give %v, want %v", c.values, got, c.want)
		}
	}
}
