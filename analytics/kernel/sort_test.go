package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

func TestSorterAgreesWithAComparisonSort(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		layout, descending, n := vector.Layout(seed%4), random.IntN(2) == 0, 2+random.IntN(3000)
		values := make([]schema.Value, n)
		for i := range values {
			switch v := &values[i]; {
			case random.IntN(10) == 0:
				v.Null = true
			case layout == vector.Ints:
				*v = schema.IntValue([]int64{math.MinInt64, math.MaxInt64, int64(random.Uint64()) >> random.IntN(64)}[random.IntN(3)])
			case layout == vector.Wides:
				v.Int = schema.Int128{Lo: math.MaxUint64 >> random.IntN(65), Hi: random.Int64N(5) - 2}
			case layout == vector.Floats:
				v.Float = []float64{math.Inf(1), math.Inf(-1), 0, random.NormFloat64()}[random.IntN(4)]
			default:
				v.String = strings.Repeat("\x00", random.IntN(3)*7) + strings.Repeat([]string{"\x00", "a", "é"}[random.IntN(3)], random.IntN(10))
			}
		}
		s := Sorter{Entries: make([]Entry, n), Spare: make([]Entry, n), Keys: vector.Of(layout, values...), Descending: descending}
		for i := range s.Entries {
			s.Entries[i].At = uint32(i)
		}
		s.From = random.IntN(n)
		s.To = s.From + 1 + random.IntN(n-s.From)
		s.Sort(s.Sort([]Run{{End: n}}, n/3), 0)

		want := slices.SortedFunc(slices.Values(values), func(a, b schema.Value) int {
			order := cmp.Or(a.Int.Compare(b.Int), cmp.Compare(a.Float, b.Float), cmp.Compare(a.String, b.String))
			return cmp.Or(int(oneIf(a.Null)-oneIf(b.Null)), order*int(1-2*oneIf(descending)))
		})
		tied := make([]bool, n)
		for _, run := range s.Ties {
			vector.Fill(tied[run.Start+1:run.End], true)
		}
		for i := s.From; i < s.To; i++ {
			if got := values[s.Entries[i].At]; got != want[i] || i > 0 && tied[i] != (want[i] == want[i-1]) {
				t.Fatalf("seed %d: place %d has %+v, tied %v; want %+v", seed, i, got, tied[i], want[i])
			}
		}
	}
}

func TestNth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		words, spread := make([]uint64, 1+random.IntN(500)), 1+random.Uint64N(1000)
		for i := range words {
			words[i] = math.MaxUint64 - random.Uint64N(spread)
		}
		sorted, n := slices.Sorted(slices.Values(words)), random.IntN(len(words))
		if got := Nth(words, n); got != sorted[n] || slices.Max(words[:n+1]) != got || slices.Min(words[n:]) != got {
			t.Fatalf("word %d of %v is %d", n, words, got)
		}
	}
}
