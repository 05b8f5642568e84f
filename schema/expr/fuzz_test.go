package expr

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// FuzzBind checks that any text gives either an error meant for users, or trees that keep the promises of Op and Query.
func FuzzBind(f *testing.F) {
	for _, text := range caseFiles(f) {
		for line := range strings.SplitSeq(text, "\n") {
			var q schema.Query
			if json.Unmarshal([]byte(line), &q) != nil {
				if isInput(line) {
					f.Add("t", line, "", "", "", "null", false)
				}
				continue
			}
			f.Add(orEmpty(q.From), strings.Join(q.Select, ";"), orEmpty(q.Where), orEmpty(q.Having), strings.Join(q.OrderBy, ";"),
				string(q.Params["p"]), q.Distinct != nil)
		}
	}
	env := shop()
	f.Fuzz(func(t *testing.T, from, items, where, having, order, param string, distinct bool) {
		q := &schema.Query{Select: strings.Split(items, ";"), Where: &where, Having: &having, Distinct: &distinct,
			Timezone: new("America/Santiago"), Params: map[string]json.RawMessage{"p": json.RawMessage(param)}}
		if from != "" {
			q.From = &from
		}
		if order != "" {
			q.OrderBy = strings.Split(order, ";")
		}
		bound, err := BindQuery(env, q)
		if err == nil {
			checkQuery(t, bound)
		} else if schema.CodeOf(err) == schema.CodeInternal {
			t.Fatal(err)
		}
	})
}

func orEmpty(text *string) string { return *cmp.Or(text, new(string)) }

func checkQuery(t *testing.T, q *Query) {
	onRows := func(e *Expr, table *graph.Table) {
		checkTree(t, e, func(leaf *Expr) bool { return leaf.isRowValue() && leadsFrom(leaf.Path, table) })
	}
	for _, fact := range q.Facts {
		onRows(fact.Where, fact.Table)
		for i, group := range fact.Groups {
			if onRows(group, fact.Table); len(fact.Groups) != len(q.Facts[0].Groups) || group.Type != q.Facts[0].Groups[i].Type {
				t.Fatal("the facts' groups differ")
			}
		}
	}
	for _, a := range q.Aggregates {
		table := q.Facts[a.Fact].Table
		onRows(a.Arg, table)
		if onRows(a.Filter, table); !leadsFrom(a.Grain, table) || a.Arg == nil && a.Function != Count {
			t.Fatalf("bad aggregate %s", a.Text)
		}
	}
	results := []*Expr{q.Having}
	for _, output := range q.Outputs {
		results = append(results, output.Expr)
	}
	for _, key := range q.Order {
		results = append(results, key.Expr)
	}
	for _, e := range results {
		if !q.Grouped {
			onRows(e, q.Facts[0].Table)
			continue
		}
		checkTree(t, e, func(leaf *Expr) bool {
			return leaf.Op == OpGroup && q.Facts[0].Groups[leaf.Index].Type == leaf.Type || leaf.Op == OpAggregate && q.Aggregates[leaf.Index].Type == leaf.Type
		})
	}
}

func leadsFrom(path graph.Path, table *graph.Table) bool {
	for _, join := range path {
		if join.Child != table && join.Child != table.Original {
			return false
		}
		table = join.Parent
	}
	return true
}

func checkTree(t *testing.T, root *Expr, allowed func(leaf *Expr) bool) {
	if root == nil {
		return
	}
	root.Walk(func(e *Expr) {
		if len(e.Args) == 0 && e.Op != OpConstant && !allowed(e) || !wellTyped(e) {
			t.Fatalf("bad node %s in %s", show(e), show(root))
		}
		checkTree(t, e.Inner, func(leaf *Expr) bool { return leaf.Op == OpColumn && len(leaf.Path) == 0 })
	})
}

func alike(a, b schema.Type) bool { return a == b || a.IsExact() && b.IsExact() && a.Scale == b.Scale }

func wellTyped(e *Expr) bool {
	t := e.Type
	all := func(test func(i int, arg schema.Type) bool) bool {
		for i, arg := range e.Args {
			if arg.Type.Kind == schema.Unknown || !test(i, arg.Type) {
				return false
			}
		}
		return true
	}
	if t.Kind == schema.Decimal && (t.Precision < max(t.Scale, 1) || t.Precision > schema.MaxPrecision) {
		return false
	}
	switch e.Op {
	case OpConstant:
		return e.Value.Null || t.Kind != schema.Unknown && (!t.IsExact() || t.Holds(e.Value.Int))
	case OpCast:
		return t.Kind != schema.Unknown && all(func(_ int, arg schema.Type) bool { return arg != t })
	case OpAdd, OpSubtract:
		return t.IsNumber() && all(func(_ int, arg schema.Type) bool { return alike(arg, t) })
	case OpMultiply:
		return t.Scale == e.Args[0].Type.Scale+e.Args[1].Type.Scale &&
			all(func(_ int, arg schema.Type) bool { return arg.IsNumber() && arg.IsExact() == t.IsExact() })
	case OpDivide:
		return all(func(_ int, arg schema.Type) bool { return arg == doubleType && t == doubleType })
	case OpEqual, OpNotEqual, OpLess, OpLessEqual, OpGreater, OpGreaterEqual:
		return t == booleanType && all(func(_ int, arg schema.Type) bool { return alike(arg, e.Args[0].Type) })
	case OpIn:
		return len(e.Values) > 0 && !slices.ContainsFunc(e.Values, func(v schema.Value) bool { return v.Null })
	case OpAnd, OpOr, OpNot:
		return (len(e.Args) == 1) == (e.Op == OpNot) && all(func(i int, arg schema.Type) bool {
			return arg == booleanType && (e.Op == OpNot || e.Args[i].Op != e.Op)
		})
	case OpCase:
		return len(e.Args)%2 == 1 && all(func(i int, arg schema.Type) bool {
			if i%2 == 0 && i < len(e.Args)-1 {
				return arg == booleanType
			}
			return arg == t
		})
	case OpCoalesce:
		return all(func(_ int, arg schema.Type) bool { return arg == t })
	case OpCall:
		signature, known := Functions[e.Function]
		return known && t.Kind != schema.Unknown && (signature.Result == schema.Unknown || signature.Result == t.Kind) &&
			(signature.Variadic || len(e.Args) == len(signature.Params) || e.Function == "substring") &&
			all(func(i int, arg schema.Type) bool {
				return map[Param]bool{
					ParamString: arg == stringType, ParamInteger: arg == integerType, ParamDouble: arg == doubleType, ParamNumber: arg.IsNumber(),
					ParamTime: arg.IsTime(), ParamClock: arg.IsTime() && arg != instantType, ParamAny: arg == t,
				}[signature.Params[min(i, len(signature.Params)-1)]]
			})
	}
	return true
}
