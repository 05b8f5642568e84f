package match

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// cell is a value as the nested loop sees it.
type cell struct {
	null   bool
	number *big.Int // in units of 10^-38, or of microseconds
	double float64
	text   string
}

func (a cell) compare(b cell, ignoreCase bool) int {
	switch {
	case a.number != nil:
		return a.number.Cmp(b.number)
	case ignoreCase:
		return strings.Compare(strings.ToLower(a.text), strings.ToLower(b.text))
	}
	return cmp.Or(strings.Compare(a.text, b.text), -cmp.Compare(-a.double, -b.double)) // NaN last
}

// family is types that can be compared, and values to draw from.
type family struct {
	types  []schema.Type
	values []cell
}

type randomJoin struct {
	*fixture
	*rand.Rand
	cells map[*graph.Column][]cell
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r *randomJoin) family(size int) (f family) {
	unit := schema.Pow10(schema.MaxPrecision).Big()
	var draw func() cell
	number := func(v int64, unit *big.Int) cell { return cell{number: new(big.Int).Mul(big.NewInt(v), unit)} }
	switch r.IntN(8) {
	case 0, 1:
		f.types = []schema.Type{integerType}
		step := pick(r.Rand, 1, 1, 7, 1<<20, 1<<40, int64(math.MaxInt64/(size+1)))
		draw = func() cell { return number((r.Int64N(int64(2*size))-int64(size))*step, unit) }
	case 2:
		f.types = []schema.Type{integerType, schema.DecimalType(38, 0), schema.DecimalType(38, 2)}
		draw = func() cell {
			return number(pick(r.Rand, math.MinInt64+r.Int64N(4), math.MaxInt64-r.Int64N(4), r.Int64()), unit)
		}
	case 3:
		f.types = []schema.Type{integerType, schema.DecimalType(9, 1), schema.DecimalType(18, 3), schema.DecimalType(38, 0), schema.DecimalType(38, 20), schema.DecimalType(38, 38)}
		exponents := pick(r.Rand, []int{35, 37, 38}, []int{0, 18, 37, 38, 50}, []int{0, 38, 60, 74})
		draw = func() cell {
			return number(r.Int64N(199)-99, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(pick(r.Rand, exponents...))), nil))
		}
	case 4:
		f.types = []schema.Type{{Kind: schema.Date}, {Kind: schema.Timestamp}}
		draw = func() cell {
			return cell{number: big.NewInt((r.Int64N(int64(size)+3)-2)*schema.MicrosPerDay + pick[int64](r.Rand, 0, 0, 1, -1))}
		}
	case 5:
		f.types = []schema.Type{{Kind: schema.Boolean}}
		draw = func() cell { return cell{number: big.NewInt(r.Int64N(2))} }
	default:
		f.types = []schema.Type{stringType}
		draw = func() (c cell) {
			for range r.IntN(4) {
				c.text += pick(r.Rand, "a", "A", "Z", "[", "@", "é", "É", "İ", "Ⱥ", "😀", "ｚ", " ", "\x00", "a rather long piece of text")
			}
			return c
		}
	}
	for range size {
		f.values = append(f.values, draw())
	}
	return f
}

// valueOf returns a cell in a type, or null if it has no place there.
func valueOf(c cell, typ schema.Type) schema.Value {
	if c.null || typ.Kind == schema.Unknown {
		return schema.Value{Null: true}
	}
	if c.number == nil {
		return schema.Value{String: c.text, Float: c.double}
	}
	unit := big.NewInt(1)
	if typ.IsExact() {
		unit = schema.Pow10(schema.MaxPrecision - typ.Scale).Big()
	} else if typ.Kind == schema.Date {
		unit.SetInt64(schema.MicrosPerDay)
	}
	units, rest := new(big.Int).QuoRem(c.number, unit, new(big.Int))
	wide, fits := schema.WideFromBig(units)
	fits = fits && (typ.Kind == schema.Decimal && wide.HasDigits(typ.Precision) || typ.Kind != schema.Decimal && units.IsInt64())
	return schema.Value{Int: wide, Null: rest.Sign() != 0 || !fits}
}

func (r *randomJoin) column(table *graph.Table, f family) *graph.Column {
	typ, nulls, shape := pick(r.Rand, f.types...), pick(r.Rand, 0, 0, 0.05, 0.4), r.IntN(4)
	if r.IntN(40) == 0 {
		typ = schema.Type{}
	}
	var cells []cell
	column := r.fixture.column(table, fmt.Sprint("c", len(r.cells)), typ, func(row int) schema.Value {
		n := len(f.values)
		c := f.values[[]int{r.IntN(n), row % n, row / 3 % n, r.IntN(1 + r.IntN(1+r.IntN(n)))}[shape]]
		c.null = r.Float64() < nulls
		value := valueOf(c, typ)
		c.null = value.Null
		cells = append(cells, c)
		return value
	})
	r.cells[column] = cells
	return column
}

func (r *randomJoin) define() Input {
	child := r.table("child", pick(r.Rand, 0, 1, 64, 130, 130, 130, 600), pick(r.Rand, 128, 1024))
	parent := r.table("parent", pick(r.Rand, 0, 1, 5, 40, 64, 200, 200, 600), pick(r.Rand, 128, 1024))
	var conditions []graph.Condition
	for range pick(r.Rand, 1, 1, 1, 1, 2, 3) {
		f := r.family(pick(r.Rand, 1, 2, 5, 50, 1000))
		conditions = append(conditions, on(r.column(child, f), graph.Equal, r.column(parent, f)))
	}
	for range pick(r.Rand, 0, 0, 1, 1, 2, 2, 3) {
		f := r.family(pick(r.Rand, 2, 10, 200))
		axis := r.column(child, f)
		for range pick(r.Rand, 1, 1, 2, 3) {
			op := pick(r.Rand, graph.NotEqual, graph.NotEqual, graph.Less, graph.LessEqual, graph.Greater, graph.GreaterEqual)
			condition := on(axis, op, r.column(parent, f))
			condition.OpenEnded = op != graph.NotEqual && r.IntN(2) == 0
			conditions = append(conditions, condition)
		}
	}
	for i := range conditions {
		conditions[i].IgnoreCase = r.IntN(3) == 0
	}
	r.Shuffle(len(conditions), func(i, j int) { conditions[i], conditions[j] = conditions[j], conditions[i] })
	in := r.join(pick(r.Rand, graph.MultipleError, graph.MultipleFirst, graph.MultipleLast, graph.MultipleNone), conditions...)
	doubles := family{[]schema.Type{{Kind: schema.Double}}, nil}
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), -1.5, -2, 1e300} {
		doubles.values = append(doubles.values, cell{double: v})
	}
	for range pick(r.Rand, 0, 0, 1, 1, 2, 3) {
		column := pick(r.Rand, conditions...).Parent
		if r.IntN(2) == 0 {
			column = r.column(parent, pick(r.Rand, r.family(3), r.family(300), doubles))
		}
		in.Join.Versions = append(in.Join.Versions, graph.Version{Column: column, Last: r.IntN(2) == 0})
	}
	if r.IntN(3) == 0 {
		bitmaps := make([][]uint64, in.side(parent).Segments())
		for i := range bitmaps {
			for range in.side(parent).SegmentRows / 64 {
				bitmaps[i] = append(bitmaps[i], r.Uint64()|r.Uint64())
			}
		}
		in.Eligible = func(segment int) []uint64 { return bitmaps[segment] }
	}
	return in
}

func holds(c graph.Condition, child, parent cell) bool {
	if child.null || parent.null {
		return parent.null && c.OpenEnded
	}
	sign := string("<=>"[child.compare(parent, c.IgnoreCase)+1])
	return strings.Contains(string(c.Op), sign)
}

// nestedLoop returns the parents of a child row.
func (r *randomJoin) nestedLoop(in Input, row int) (parents []int) {
	table := in.side(in.Join.Parent)
	for parent := range table.Rows {
		if at := parent % table.SegmentRows; in.Eligible == nil || in.Eligible(parent / table.SegmentRows)[at/64]>>(at%64)&1 != 0 {
			parents = append(parents, parent)
		}
	}
	for _, c := range in.Join.Conditions {
		child, cells := r.cells[c.Child][row], r.cells[c.Parent]
		parents = slices.DeleteFunc(parents, func(parent int) bool { return !holds(c, child, cells[parent]) })
	}
	for _, version := range in.Join.Versions {
		cells := r.cells[version.Column]
		beats := func(a, b cell) bool {
			return !a.null && (b.null || version.Last && a.compare(b, false) > 0 || !version.Last && a.compare(b, false) < 0)
		}
		best := cell{null: true}
		for _, parent := range parents {
			if beats(cells[parent], best) {
				best = cells[parent]
			}
		}
		parents = slices.DeleteFunc(parents, func(parent int) bool { return beats(best, cells[parent]) })
	}
	return parents
}

func (r *randomJoin) verify(in Input) {
	matcher, dataMap, err := r.build(in)
	var want []uint32
	var matched, nullKeys int
	for row := range in.side(in.Join.Child).Rows {
		parents, slot := r.nestedLoop(in, row), 0
		switch {
		case len(parents) > 1 && in.Join.OnMultiple == graph.MultipleError:
			message := fmt.Sprint(err)
			if schema.CodeOf(err) != schema.CodeMultipleMatches || !strings.Contains(message, fmt.Sprintf("row %d of s.child", row+1)) ||
				!strings.Contains(message, fmt.Sprintf("%d rows of s.parent (rows %d, %d", len(parents), parents[0]+1, parents[1]+1)) {
				r.Fatalf("row %d has the parents %v, but the error is %v", row, parents, err)
			}
			return
		case len(parents) > 1 && in.Join.OnMultiple == graph.MultipleLast:
			slot = parents[len(parents)-1] + 1
		case len(parents) == 1 || len(parents) > 1 && in.Join.OnMultiple == graph.MultipleFirst:
			slot = parents[0] + 1
		}
		want = append(want, uint32(slot))
		matched += bit(slot != 0)
		nullKeys += bit(slices.ContainsFunc(equalities(in.Join), func(c graph.Condition) bool { return r.cells[c.Child][row].null }))
	}
	check(r, err)
	if got := slotsOf(in, dataMap); !slices.Equal(got, want) {
		r.Fatalf("%+v\ngot  %v\nwant %v", *in.Join, got, want)
	}
	info := must(Summarize(r.Context(), in, dataMap))
	if info.Matched != matched || info.NullKeys != nullKeys || info.Orphans != len(want)-matched-nullKeys {
		r.Fatalf("got %+v, want %d matched and %d null keys", info, matched, nullKeys)
	}
	cells := r.cells[matcher.UniqueParentColumn()]
	for i, c := range cells {
		if c.null || slices.ContainsFunc(cells[:i], func(other cell) bool { return c.compare(other, false) == 0 }) {
			r.Fatalf("the parent's column is said to be unique, but row %d is null or a repeat", i)
		}
	}
}

func TestRandomJoinsAgreeWithANestedLoop(t *testing.T) {
	for seed := range uint64(1200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := &randomJoin{newFixture(t), rand.New(rand.NewPCG(seed, 1)), map[*graph.Column][]cell{}}
			r.verify(r.define())
		})
	}
}
