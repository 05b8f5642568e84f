package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/internal/simd"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema/expr"
)

func newBitmap(n int) Bitmap { return make(Bitmap, (n+63)/64) }

// loopResults runs every loop that has an assembly form, on random input.
func loopResults(seed uint64) map[string]any {
	random := rand.New(rand.NewPCG(seed, 0))
	n, width := 1+random.IntN(300), 1<<random.IntN(4)
	largest := uint64(math.MaxUint64) >> (64 - 8*width) >> random.IntN(8*width)
	scale := 1 + random.Int64N(int64(min(math.MaxUint64/largest, 1<<40)))
	p := vector.NewPacked(nil, n, 0, -1, 1)
	p.Bytes, p.Width, p.Base, p.Scale = p.Bytes[:n*width], width, int64(random.Uint64()), scale
	values, others, list, small := make([]int64, n), make([]int64, n), make([]uint32, n), make([]uint32, n)
	for i := range values {
		values[i], others[i] = p.Base+int64(random.Uint64()&largest)*scale, int64(random.Uint64())
		list[i], small[i] = 1000+random.Uint32N(uint32(n)), 3+uint32(random.Uint64()&largest&0xffff)
	}
	vector.Pack(p, 0, values)
	results := map[string]any{"pack": p.Bytes}

	for name, list := range map[string][]uint32{"run": nil, "list": list} {
		first, ints, indexes := -1000*min(len(list), 1), make([]int64, n), make([]uint32, n)
		vector.Unpack(p, ints, first, list)
		vector.Unpack(p, indexes, first, list)
		results["unpack "+name] = []any{ints, indexes}
	}
	for name, op := range map[string]expr.Op{"add": expr.OpAdd, "subtract": expr.OpSubtract, "multiply": expr.OpMultiply} {
		out := make([]int64, n)
		combine(op, simd.Add, out, values, others)
		results[name] = out
	}

	for op := expr.OpAdd; op <= expr.OpDivide; op++ {
		out, a, b := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range out {
			a[i], b[i] = random.NormFloat64(), random.NormFloat64()
		}
		combine(op, simd.AddDoubles, out, a, b)
		results[fmt.Sprint("doubles ", op)] = out
	}

	codes := vector.Packed{Bytes: make([]byte, n*width), Width: width, Base: 3, Scale: 1}
	vector.Pack(codes, 0, small)
	set := newBitmap(1<<16 + 64)
	for i := range set {
		set[i] = random.Uint64()
	}
	lo := random.Uint64() & largest
	inRange, inSet := newBitmap(n), newBitmap(n)
	inRange.AddRange(uint(n/3), uint(n))
	inSet.AddRange(uint(n/3), uint(n))
	RawTest{Lo: lo, Span: random.Uint64() & (largest - lo)}.Mask(inRange, p, 0, n)
	RawTest{Lo: random.Uint64N(64), Set: set}.Mask(inSet, codes, 0, n)

	for _, size := range []int{1, 9} {
		states, groups, columns := States{WordStride: 12}, make([]uint32, n), make([][]int64, 1+random.IntN(11))
		states.Grow(new(vector.Arena), size)
		for i := range groups {
			groups[i] = random.Uint32N(uint32(size+1)) - 1
		}
		for k := range columns {
			columns[k] = [][]int64{values, others}[random.IntN(2)]
		}
		AddNarrow(states, 1, groups, [][]uint32{nil, list}[random.IntN(2)], columns)
		results[fmt.Sprint("sums of ", size)] = states.Words
	}

	var ints [2]vector.Vector
	for i := range n {
		ints[0].Ints, ints[1].Ints = append(ints[0].Ints, others[i]&1), append(ints[1].Ints, others[i]>>1&1)
	}
	for name, kernel := range map[string]Kernel{"and": And, "or": Or, "=": Compare(expr.OpEqual), ">=": Compare(expr.OpGreaterEqual)} {
		out := new(vector.Vector)
		kernel(out, []*vector.Vector{&ints[0], &ints[1]})
		results[name] = out.Ints
	}
	between := new(vector.Vector)
	Between(others[0], others[n-1])(between, []*vector.Vector{{Ints: others}})
	results["between"], results["members"] = between.Ints, inSet.Members(make([]uint32, n+MembersSlack), inSet.Count(), 5)
	results["keep"] = RawTest{Lo: 1, Set: set}.Keep(slices.Clone(list), codes, -1000)

	marks, replaced, floats := make([]vector.Mark, n), slices.Clone(list), slices.Clone(vector.View[float64](others))
	for i := range floats {
		floats[i] = []float64{floats[i], 0, math.Copysign(0, -1), -math.NaN(), math.Inf(-1)}[random.IntN(5)]
		list[i] &= uint32(others[i] & 1)
	}
	MarkZeros(marks, list, vector.Overflow)
	ReplaceMarked(replaced, marks, NoGroup)
	results["marks"], results["replaced"], results["doubles"] = marks, replaced, orderedInts(nil, floats)

	offsets, text, found := []uint32{0}, []byte(nil), newBitmap(n)
	for range n {
		text = strconv.AppendUint(text, random.Uint64()>>random.IntN(64), 3)
		offsets = append(offsets, uint32(len(text)))
	}
	needle := strconv.FormatUint(random.Uint64N(1<<random.IntN(14)), 3)
	found.AddRange(0, uint(n))
	MaskContaining(found, offsets, text, needle)
	for row := range n {
		if found.Has(uint(row)) != strings.Contains(string(text[offsets[row]:offsets[row+1]]), needle) {
			panic(fmt.Sprint("seed ", seed, ": the search for ", needle, " is wrong in row ", row))
		}
	}

	mixed, counted := make([]uint32, n), make([]uint32, n)
	Mix(mixed, list, random.Uint32(), small)
	Sequence(counted, random.Uint32())
	least, greatest := vector.Bounds(others)
	results["codes"], results["range"], results["set"] = codes.Bytes, inRange, inSet
	results["mix"], results["sequence"], results["bounds"] = mixed, counted, []int64{least, greatest}
	return results
}

func TestAssemblyAgreesWithThePortableLoops(t *testing.T) {
	if !simd.Enabled {
		t.Skip("this processor has no AVX2")
	}
	defer func() { simd.Enabled = true }()
	for seed := range uint64(500) {
		simd.Enabled = true
		got := loopResults(seed)
		simd.Enabled = false
		for name, want := range loopResults(seed) {
			if !reflect.DeepEqual(got[name], want) {
				t.Fatalf("seed %d, %s:\n got %v\nwant %v", seed, name, got[name], want)
			}
		}
	}
}

func TestAGatherOutOfRangePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it did not")
		}
	}()
	list := make([]uint32, 32)
	list[3] = 10
	vector.Unpack(vector.NewPacked(nil, 10, 0, 5, 1), make([]int64, 32), 0, list)
}
