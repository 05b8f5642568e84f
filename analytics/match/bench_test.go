package match

import (
	"strconv"
	"testing"

	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

const benchChildren, benchParents = 30_000_000, 7_500_000

// scatter gives a row a number below n that looks random.
func scatter(row, n int) int { return int(scramble(uint64(row), 1, 0) >> 20 % uint64(n)) }

// measure times indexing the parent, matching every child and writing the map.
func (f *fixture) measure(b *testing.B, in Input) {
	for b.Loop() {
		_, dataMap, err := f.build(in)
		check(b, err)
		if dataMap.Chunks[0].Max == noParent {
			b.Fatal("nothing matched")
		}
	}
}

func BenchmarkOneKey(b *testing.B) {
	gappy := func(n int) int64 { return int64(n/8*32 + n%8) }
	for _, key := range []struct {
		name  string
		typ   schema.Type
		value func(n int) schema.Value
	}{
		{"dense", integerType, func(n int) schema.Value { return schema.IntValue(gappy(n)) }},
		{"sparse", integerType, func(n int) schema.Value { return schema.IntValue(int64(scramble(uint64(n), 2, 0))) }},
		{"string", stringType, func(n int) schema.Value { return schema.Value{String: "order-" + strconv.FormatInt(gappy(n), 10)} }},
	} {
		for _, order := range []string{"sorted", "shuffled"} {
			b.Run(key.name+"/"+order, func(b *testing.B) {
				f := newFixture(b)
				ofChild, ofParent := func(row int) int { return row / 4 }, func(row int) int { return row }
				if order == "shuffled" {
					ofChild, ofParent = func(row int) int { return scatter(row, benchParents) }, func(row int) int { return row * 1_000_003 % benchParents }
				}
				child := f.column(f.table("child", benchChildren, store.DefaultSegmentRows), "k", key.typ, func(row int) schema.Value { return key.value(ofChild(row)) })
				parent := f.column(f.table("parent", benchParents, store.DefaultSegmentRows), "k", key.typ, func(row int) schema.Value { return key.value(ofParent(row)) })
				f.measure(b, f.join(graph.MultipleError, on(child, graph.Equal, parent)))
			})
		}
	}
}

func BenchmarkCompositeKey(b *testing.B) {
	const parents = 4_000_000
	f := newFixture(b)
	child, parent := f.table("child", benchChildren, store.DefaultSegmentRows), f.table("parent", parents, store.DefaultSegmentRows)
	var conditions []graph.Condition
	for i, part := range []func(n int) int{
		func(n int) int { return n / 4 },
		func(n int) int { return (n/4 + n%4*12_503) % 50_000 },
	} {
		name := strconv.Itoa(i)
		ofChild := func(row int) int { return part(scatter(row, parents)) }
		conditions = append(conditions, on(f.integers(child, name, ofChild), graph.Equal, f.integers(parent, name, part)))
	}
	f.measure(b, f.join(graph.MultipleError, conditions...))
}

func BenchmarkAsOf(b *testing.B) {
	const children, versions = 10_000_000, 1_000_000
	for _, keys := range []int{1, 1000, 100_000} {
		b.Run("keys="+strconv.Itoa(keys), func(b *testing.B) {
			f := newFixture(b)
			child, parent := f.table("child", children, store.DefaultSegmentRows), f.table("parent", versions, store.DefaultSegmentRows)
			since := f.integers(parent, "since", func(row int) int { return row * 1_000_003 % versions * 10 })
			in := f.join(graph.MultipleError,
				on(f.integers(child, "k", func(row int) int { return scatter(row, keys) }), graph.Equal, f.integers(parent, "k", func(row int) int { return scatter(row, keys) })),
				on(f.integers(child, "at", func(row int) int { return scatter(row+children, 10*versions) }), graph.GreaterEqual, since))
			in.Join.Versions = []graph.Version{{Column: since, Last: true}}
			f.measure(b, in)
		})
	}
}
