package differential

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// expr is one expression, as joinmap's text and as reference SQL.
type expr struct {
	valueType
	text, sql    string
	reads, tests []string // the routes of its columns: tests in the conditions of a case, reads elsewhere
	samples      []string // values that it takes, if known
	approximate  bool     // its last digits depend on the order of rows, so nothing may be built on it
}

func (e expr) isConstant() bool { return len(e.reads)+len(e.tests) == 0 }

// compose builds an expression from two templates, in which {0}, {1}, … stand for args.
func compose(t valueType, text, sql string, args ...expr) expr {
	e := expr{valueType: t}
	var texts, sqls []string
	for i, arg := range args {
		slot := fmt.Sprintf("{%d}", i)
		texts, sqls = append(texts, slot, arg.text), append(sqls, slot, arg.sql)
		e.reads, e.tests = append(e.reads, arg.reads...), append(e.tests, arg.tests...)
	}
	e.text, e.sql = strings.NewReplacer(texts...).Replace(text), strings.NewReplacer(sqls...).Replace(sql)
	return e
}

// alike is compose for what both engines write the same way.
func alike(t valueType, template string, args ...expr) expr {
	return compose(t, template, template, args...)
}

// slots returns the list "{first}, …, {last}".
func slots(first, last int) string {
	var list []string
	for i := first; i <= last; i++ {
		list = append(list, fmt.Sprintf("{%d}", i))
	}
	return strings.Join(list, ", ")
}

// generator draws expressions.
type generator struct {
	dice
	leaves []expr                     // what expressions may read
	zone   string                     // in which the reference reads clocks
	params map[string]json.RawMessage // nil where parameters are not allowed
	depth  int                        // levels of nesting left

	outputPrefix string // of the names in select, which must hide no column
	logicGuards  bool   // and, or and where may guard a value that would fail
	everywhere   []expr // leaves to add to those of any routes
}

// A production draws one form of expression of a kind. It reports false if what it drew could fail.
type production func(k kind) (expr, bool)

// over returns a generator that reads other leaves.
func (g *generator) over(leaves []expr) *generator {
	other := *g
	other.leaves = leaves
	return &other
}

// expr draws an expression of one of the kinds, which fails on no row.
func (g *generator) expr(kinds ...kind) expr {
	if g.depth <= 0 || g.chance(30) {
		return g.leaf(kinds...)
	}
	return g.compound(kinds...)
}

func (g *generator) compound(kinds ...kind) expr {
	g.depth--
	defer func() { g.depth++ }()
	for {
		k := oneOf(g.dice, kinds...)
		if likely := oneOf(g.dice, g.leaves...).kind; slices.Contains(kinds, likely) && g.chance(80) {
			k = likely
		}
		if e, ok := oneOf(g.dice, g.productions(k)...)(k); ok {
			return e
		}
	}
}

func (g *generator) productions(k kind) []production {
	var own []production
	switch k {
	case boolean:
		own = []production{g.threshold, g.threshold, g.threshold, g.comparison, g.inList, g.inRange, g.like, g.nullTest, g.logic, g.logic, g.guarded}
	case integer:
		own = []production{g.arithmetic, g.arithmetic, g.rounding, g.numberCast, g.timePart, g.measurement, g.guarded}
	case decimal:
		own = []production{g.arithmetic, g.arithmetic, g.arithmetic, g.rounding, g.numberCast}
	case double:
		own = []production{g.floating, g.floating, g.numberCast, g.timePart, g.guarded}
	case text:
		own = []production{g.textFunction, g.textFunction, g.concatenation}
	default:
		own = []production{g.truncation, g.truncation, g.shift, g.timeCast}
	}
	return slices.Concat(own, own, []production{g.caseWhen, g.caseOf, g.choice})
}

// leaf draws a leaf of one of the kinds; now and then, or if there is none, a constant.
func (g *generator) leaf(kinds ...kind) expr {
	var fitting []int
	for i := range g.leaves {
		if slices.Contains(kinds, g.leaves[i].kind) && !g.leaves[i].approximate {
			fitting = append(fitting, i)
		}
	}
	if len(fitting) > 0 && g.chance(92) {
		return g.leaves[oneOf(g.dice, fitting...)]
	}
	t := g.valueType(oneOf(g.dice, kinds...), false)
	if t.kind == decimal {
		t.scale = max(t.scale, 1) // without a point it would be an integer
	}
	if g.chance(5) {
		return compose(t, "cast(null as "+t.declared()+")", "NULL::"+t.sqlType())
	}
	return g.constant(t, g.value(t), false)
}

// constant writes a value as a literal or a parameter. If it meets a value of its type, a time may be a bare string.
func (g *generator) constant(t valueType, value string, meets bool) expr {
	e := expr{valueType: t, sql: engine.Quote(value) + "::" + t.sqlType()}
	switch isTime := slices.Contains(timeKinds, t.kind); {
	case t.kind == double:
		e.text = "cast(" + engine.Quote(value) + " as double)"
		if t.dyadic {
			e.text = "(" + value + "e0)"
		}
	case isTime && (!meets || g.chance(50)):
		e.text = string(t.kind) + " " + engine.Quote(value)
	case g.params != nil && g.chance(25):
		e.text = g.parameter(jsonValue(t.kind, value))
	case isTime || t.kind == text:
		e.text = engine.Quote(value)
	case strings.HasPrefix(value, "-"):
		e.text = "(" + value + ")"
	default:
		e.text = value
	}
	return e
}

func (g *generator) parameter(value any) string {
	name := fmt.Sprintf("p%d", len(g.params))
	g.params[name] = mustJSON(value)
	return ":" + name
}

func jsonValue(k kind, value string) any {
	if k == boolean || k == integer || k == decimal {
		return json.RawMessage(value)
	}
	return value
}

func mustJSON(value any) json.RawMessage {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return json.RawMessage(strings.TrimSpace(encoded.String()))
}

// likely draws a value that e may well take.
func (d dice) likely(e expr) string {
	if len(e.samples) > 0 && d.chance(85) {
		if value := oneOf(d, e.samples...); value != null {
			return value
		}
	}
	t := e.valueType
	t.whole = max(1, min(t.whole, oneOf(d, 1, 2, 4)))
	return d.value(t)
}

// family lists the kinds that mix with k, narrowest first.
func family(k kind) []kind {
	for _, kinds := range [][]kind{numberKinds, timeKinds} {
		if slices.Contains(kinds, k) {
			return kinds
		}
	}
	return []kind{k}
}

// unify converts the SQL of values, in place, to the type in which they meet. It reports false if one may not fit.
func (g *generator) unify(values ...*expr) (valueType, bool) {
	t := values[0].valueType
	t.dyadic = true
	for _, e := range values {
		if kinds := family(t.kind); slices.Index(kinds, e.kind) > slices.Index(kinds, t.kind) {
			t.kind = e.kind
		}
		t.whole, t.scale = max(t.whole, e.whole), max(t.scale, e.scale)
		t.extreme, t.dyadic = t.extreme || e.extreme, t.dyadic && e.addsExactly()
	}
	if t.kind == double {
		t.scale = 0
	}
	for _, e := range values {
		e.sql = g.convert(*e, t)
	}
	// Zones' offsets in far years are not whole minutes, and differ between editions of the zone data.
	return t, (t.kind != decimal || t.whole+t.scale <= maxDigits) && (t.kind != timestampTZ || !t.extreme)
}

// addsExactly reports whether sums of the type's values, as doubles, are exact.
func (t valueType) addsExactly() bool {
	return t.kind == double && t.dyadic || t.kind == integer && t.whole <= 9
}

// convert returns the SQL for e as type t.
func (g *generator) convert(e expr, t valueType) string {
	switch {
	case e.kind == t.kind && t.kind != decimal:
		return e.sql
	case t.kind == timestampTZ:
		return fmt.Sprintf("timezone('%s', (%s)::TIMESTAMP)", g.zone, e.sql)
	case e.kind == timestampTZ:
		return fmt.Sprintf("timezone('%s', %s)::%s", g.zone, e.sql, t.sqlType())
	case e.kind == decimal && t.kind == double, e.kind == double && t.kind == decimal:
		return "(" + e.sql + ")::VARCHAR::" + t.sqlType() // DuckDB's direct cast may round wrongly
	}
	return "(" + e.sql + ")::" + t.sqlType()
}
