package kernel_test

import (
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
	"github.com/joinmap/joinmap/schema/graph"
)

func bindScalar(t testing.TB, text, zone string, columns ...*graph.Column) (*expr.Expr, *time.Location) {
	t.Helper()
	table := &graph.Table{Schema: "s", Name: "t", Columns: columns}
	env := expr.Env{Graph: &graph.Graph{Tables: map[string]*graph.Table{table.Key(): table}}, Schema: "s"}
	q, err := expr.BindQuery(env, &schema.Query{From: &table.Name, Select: []string{text}, Timezone: &zone})
	if err != nil {
		t.Fatal(err)
	}
	return q.Outputs[0].Expr, q.Zone
}

func scalarKernel(e *expr.Expr, zone *time.Location) kernel.Kernel {
	if e.Op == expr.OpCast {
		return kernel.Cast(e.Args[0].Type, e.Type, zone)
	}
	return kernel.Call(e, zone)
}

// runScalar computes a tree of calls and casts on one row. With wide, decimals are passed as Wides.
func runScalar(t *testing.T, e *expr.Expr, zone *time.Location, wide bool) *vector.Vector {
	if e.Op == expr.OpConstant {
		return vector.Of(vector.LayoutOf(e.Type), e.Value)
	}
	if e.Op != expr.OpCall && e.Op != expr.OpCast {
		t.Fatalf("%s is neither a call nor a cast", e.Text)
	}
	args, inherited := make([]*vector.Vector, len(e.Args)), false
	for i, arg := range e.Args {
		if args[i] = runScalar(t, arg, zone, wide); wide && arg.Type.Kind == schema.Decimal {
			args[i].Widen()
		}
		inherited = inherited || hasFailed(args[i])
	}
	out := new(vector.Vector)
	if scalarKernel(e, zone)(out, args); out.Layout != vector.LayoutOf(e.Type) || out.Len() != 1 {
		t.Fatalf("%s: got %d values of layout %d", e.Text, out.Len(), out.Layout)
	}
	if hasFailed(out) && !inherited && !kernel.CanFail(e) {
		t.Errorf("%s failed, but CanFail is false", e.Text)
	}
	return out
}

func hasFailed(v *vector.Vector) bool { return v.Marked(0) && v.Marks[0]&vector.Failed != 0 }

func TestFunctions(t *testing.T) {
	file, err := os.ReadFile("testdata/functions.txt")
	if err != nil {
		t.Fatal(err)
	}
	zoneName, used := "UTC", map[string]bool{}
	for line := range strings.Lines(string(file)) {
		line = strings.TrimSpace(line)
		if name, ok := strings.CutPrefix(line, "zone "); ok {
			zoneName = name
			continue
		}
		if line == "" || line[0] == '#' {
			continue
		}
		text, want, _ := strings.Cut(line, " => ")
		e, zone := bindScalar(t, text, zoneName)
		e.Walk(func(part *expr.Expr) { used[part.Function] = true })
		for _, wide := range []bool{false, true} {
			out := runScalar(t, e, zone, wide)
			got := e.Type.Format(out.Value(0), zone)
			switch {
			case hasFailed(out) && out.Marks[0]&vector.Overflow != 0:
				got = "overflow"
			case hasFailed(out):
				got = "invalid"
			case e.Type.Kind == schema.String && !out.Marked(0):
				got = "'" + got + "'"
			}
			if got != want {
				t.Errorf("%s (wide: %v): got %s, want %s", text, wide, got, want)
			}
		}
	}
	for name := range expr.Functions {
		if !used[name] {
			t.Errorf("no case calls %s", name)
		}
	}
}

func TestLikeAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	texts := make([]string, 200)
	for i := range texts {
		for range random.IntN(7) {
			texts[i] += []string{"a", "a", "b", "é", "É", "%", "\n"}[random.IntN(7)]
		}
	}
	terms := [][2]string{{"a", "a"}, {"b", "b"}, {"é", "é"}, {"%", ".*"}, {"%", ".*"}, {"_", "."}, {`\%`, "%"}, {`\a`, "a"}}
	stringColumn := func(name string) *graph.Column {
		return &graph.Column{Name: name, Type: schema.Type{Kind: schema.String}}
	}
	for range 600 {
		var pattern, equivalent string
		for range random.IntN(6) {
			term := terms[random.IntN(len(terms))]
			pattern, equivalent = pattern+term[0], equivalent+term[1]
		}
		args := []*vector.Vector{{Layout: vector.Strings, Strings: texts}, {Layout: vector.Strings}}
		for range texts {
			args[1].Strings = append(args[1].Strings, pattern)
		}
		for operator, flags := range map[string]string{"like": "(?s)", "ilike": "(?si)"} {
			oracle := regexp.MustCompile(flags + "^" + equivalent + "$")
			for _, right := range []string{"p", "'" + pattern + "'"} {
				var out vector.Vector
				scalarKernel(bindScalar(t, "s "+operator+" "+right, "UTC", stringColumn("s"), stringColumn("p")))(&out, args)
				for i, text := range texts {
					if (out.Ints[i] == 1) != oracle.MatchString(text) {
						t.Fatalf("%q %s %q (as %s): got %d", text, operator, pattern, right, out.Ints[i])
					}
				}
			}
		}
	}
}

func TestDecimalCastsAgreeWithPackageBig(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	randomType := func() schema.Type {
		precision := 1 + random.IntN(schema.MaxPrecision)
		return schema.DecimalType(precision, random.IntN(precision+1))
	}
	for range 20_000 {
		from, to := randomType(), randomType()
		if random.IntN(5) == 0 {
			to = schema.Type{Kind: schema.Integer}
		}
		_, v := schema.DivideByPow10(schema.Int128{Lo: random.Uint64(), Hi: int64(random.Uint64())}, 1+random.IntN(from.Precision))
		if random.IntN(5) == 0 {
			v, _ = schema.Pow10(from.Precision).Add(schema.Wide(-1))
		}
		text := new(big.Rat).SetFrac(v.Big(), schema.Pow10(from.Scale).Big()).FloatString(to.Scale)
		rounded, _ := new(big.Int).SetString(strings.Replace(text, ".", "", 1), 10)
		want, fits := schema.WideFromBig(rounded)
		e := &expr.Expr{Op: expr.OpCast, Type: to, Args: []*expr.Expr{{Type: from, Value: schema.Value{Int: v}}}}
		out := runScalar(t, e, time.UTC, random.IntN(2) == 0)
		if fits = fits && to.Holds(want); fits == hasFailed(out) || fits && out.Value(0).Int != want {
			t.Fatalf("%v of %s as %s: got %v, want %s", v.Big(), from, to, out, text)
		}
	}
}

func TestCallRangeHoldsEveryResult(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for typeName, texts := range map[string][]string{
		"date":          {"year(x)", "isoyear(x)", "week(x)", "doy(x)", "date_trunc('week', x)", "x - 30", "x::timestamptz"},
		"timestamp":     {"year(x)", "hour(x)", "x::date", "x::timestamptz", "date_trunc('month', x)"},
		"timestamptz":   {"x::date", "x::timestamp"},
		"decimal(12,2)": {"floor(x)", "round(x, -1)", "x::integer", "sign(x)"},
	} {
		column := &graph.Column{Name: "x"}
		column.Type, _ = schema.ParseType(typeName)
		origin, step := int64(-5000), int64(37)
		if strings.HasPrefix(typeName, "timestamp") { // around a repeated hour
			origin, step = time.Date(2021, 4, 4, 1, 0, 0, 0, time.UTC).UnixMicro(), 61*schema.MicrosPerSecond
		}
		for _, text := range texts {
			e, zone := bindScalar(t, text, "America/Santiago", column)
			for range 20 {
				args := make([]*vector.Vector, len(e.Args))
				lo, n := origin+random.Int64N(200)*step, 1+random.Int64N(200)
				for i, arg := range e.Args {
					args[i] = new(vector.Vector)
					for j := range n {
						value := arg.Value
						if arg.Op == expr.OpColumn {
							value = schema.IntValue(lo + j*step)
						}
						args[i].Append(vector.Of(vector.LayoutOf(arg.Type), value))
					}
				}
				var out vector.Vector
				scalarKernel(e, zone)(&out, args)
				least, greatest, ok := kernel.CallRange(e, zone, lo, lo+(n-1)*step)
				for _, v := range out.Ints {
					if !ok || v < least || v > greatest {
						t.Fatalf("%s of %s: %d is outside %d to %d (known: %v)", text, typeName, v, least, greatest, ok)
					}
				}
			}
		}
	}
}

func TestMadeStringsOutlastTheNextBlock(t *testing.T) {
	upper := scalarKernel(bindScalar(t, "upper(s)", "UTC", &graph.Column{Name: "s", Type: schema.Type{Kind: schema.String}}))
	var out vector.Vector
	upper(&out, []*vector.Vector{{Layout: vector.Strings, Strings: []string{"skipped", "one"}, Marks: []vector.Mark{vector.Null, 0}}})
	kept := out.Strings[1]
	if !out.Marked(0) || out.Marked(1) {
		t.Errorf("got marks %v", out.Marks)
	}
	upper(&out, []*vector.Vector{{Layout: vector.Strings, Strings: []string{"two"}}})
	if kept != "ONE" || out.Strings[0] != "TWO" || out.Marked(0) {
		t.Errorf("got %q, then %v", kept, out)
	}
}

// BenchmarkFunctions reports the time for one value.
func BenchmarkFunctions(b *testing.B) {
	const rows = 2048
	random := rand.New(rand.NewPCG(4, 4))
	for _, c := range [][2]string{
		{"string", "x like '%green%'"}, {"string", "x ilike '%green%'"}, {"string", "upper(x)"}, {"string", "substring(x, 3, 5)"},
		{"date", "year(x)"}, {"date", "date_trunc('month', x)"}, {"timestamptz", "x::date"}, {"timestamptz", "date_trunc('day', x)"},
		{"decimal(15,2)", "x::double"}, {"decimal(15,2)", "round(x, 1)"}, {"decimal(15,2)", "x % 7"},
	} {
		column := &graph.Column{Name: "x"}
		column.Type, _ = schema.ParseType(c[0])
		e, zone := bindScalar(b, c[1], "Europe/Paris", column)
		args := make([]*vector.Vector, len(e.Args))
		for i, arg := range e.Args {
			values := make([]schema.Value, rows)
			for j := range values {
				if values[j] = arg.Value; arg.Op == expr.OpColumn {
					values[j] = schema.Value{Int: schema.Wide(random.Int64N(10_000)), String: "Almond antique blue green metallic"[random.IntN(9):]}
				}
				if arg.Type.Kind == schema.TimestampTZ {
					values[j] = schema.IntValue(40*365*schema.MicrosPerDay + random.Int64N(10*365*schema.MicrosPerDay))
				}
			}
			args[i] = vector.Of(vector.LayoutOf(arg.Type), values...)
		}
		b.Run(c[1], func(b *testing.B) {
			compute, out := scalarKernel(e, zone), new(vector.Vector)
			for done := 0; done < b.N; done += rows {
				compute(out, args)
			}
		})
	}
}
