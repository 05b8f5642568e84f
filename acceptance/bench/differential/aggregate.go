package differential

import (
	"fmt"
	"slices"
	"strings"
)

// sumDigits is how many digits a sum over one of the model's tables may add to its terms'.
const sumDigits = 4

// aggregate is one aggregate call or measure.
type aggregate struct {
	expr               // its sql aggregates the column {v}
	value       string // the SQL of what a row gives to it: null if nothing
	grain       string // the route whose rows count once in a group
	mayConflict bool   // a case may give one such row two values
	mayOverflow bool
	fact        *table
}

// leavesItsTable reports whether a measure reads more than its table's own columns, which is all that an alias's twin has.
func (a aggregate) leavesItsTable() bool {
	return strings.Contains(a.value, `"`+root+".") || strings.Contains(a.value, "._L") || strings.Contains(a.value, "_up ")
}

// through returns a measure as read at the end of a route.
func (a aggregate) through(r route) aggregate {
	a.text, a.grain = r.prefix+a.text, r.name+strings.TrimPrefix(a.grain, root)
	a.value = strings.ReplaceAll(a.value, `"`+root, `"`+r.name)
	return a
}

// focus picks the few routes on which one expression works. The first route is the likeliest.
func (g *generator) focus(routes []route) []route {
	var chosen []route
	for range oneOf(g.dice, 1, 1, 1, 2, 3) {
		chosen = append(chosen, oneOf(g.dice, routes[0], oneOf(g.dice, routes...), oneOf(g.dice, routes...)))
	}
	return chosen
}

func (g *generator) aggregate(routes []route) aggregate {
	if r := oneOf(g.dice, routes...); len(r.table.measures) > 0 && g.chance(20) {
		return oneOf(g.dice, r.table.measures...).through(r)
	}
	return g.aggregateAmong(routes, "count(*)", "count", "count", "sum", "sum", "sum", "sum", "avg", "min", "max", "median", "quantile", "stddev")
}

func (g *generator) aggregateAmong(routes []route, functions ...string) aggregate {
	for {
		if a, ok := g.aggregateCall(routes, oneOf(g.dice, functions...)); ok {
			return a
		}
	}
}

func (g *generator) aggregateCall(routes []route, function string) (a aggregate, ok bool) {
	on, distinct, fraction := g.on(g.focus(routes)...), "", ""
	arg := on.expr(numberKinds...)
	switch function {
	case "count(*)":
		function, arg = "count", expr{text: "*", sql: "1"}
	case "count", "min", "max":
		arg = on.expr(allKinds...)
	case "quantile":
		fraction = oneOf(g.dice, ", 0", ", 0.25", ", 0.75", ", 1", ", 0.9", ", 0.333")
	case "sum":
		if a.mayOverflow = g.chance(3); a.mayOverflow {
			arg = on.mayOverflow()
		}
	}
	if arg.text != "*" && !a.mayOverflow && g.chance(4) { // a child's condition may give its parent two values
		arg = alike(arg.valueType, "case when {1} then {0} else {2} end", arg, asTest(g.on(routes[0]).condition()), g.likelyConstant(arg))
	}
	if a.expr, arg, ok = g.aggregateOf(function, fraction, arg); !ok {
		return a, false
	}
	a.grain = sharedRoute(arg.reads)
	a.mayConflict = slices.ContainsFunc(arg.tests, func(name string) bool { return !continues(name, a.grain) })
	if arg.text != "*" {
		if g.chance(10) {
			arg = alike(arg.valueType, "case when {1} then {0} end", arg, asTest(g.on(g.focus(routes)...).condition()))
		}
		if g.chance(10) {
			arg.text, a.grain, a.mayConflict = "per_row("+arg.text+")", root, false
		}
		if g.chance(map[bool]int{true: 50, false: 10}[function == "count"]) {
			distinct = "distinct "
		}
	}
	a.text, a.sql, a.value = function+"("+distinct+arg.text+fraction+")", strings.ReplaceAll(a.sql, "{v}", distinct+"{v}"), arg.sql
	a.reads, a.tests = arg.reads, arg.tests
	if g.chance(20) {
		filter := g.on(g.focus(routes)...).condition()
		a.text, a.value = a.text+" filter (where "+filter.text+")", "CASE WHEN "+filter.sql+" THEN "+a.value+" END"
	}
	return a, true
}

// aggregateOf returns the type and SQL of a function of arg, and arg as the function is to take it.
func (g *generator) aggregateOf(function, fraction string, arg expr) (result, taken expr, ok bool) {
	switch {
	case function == "count":
		return expr{valueType: valueType{kind: integer, whole: sumDigits}, sql: "count({v})"}, arg, true
	case function == "min" || function == "max":
		return expr{valueType: arg.valueType, sql: function + "({v})", samples: arg.samples}, arg, true
	case function == "sum" && arg.isExact():
		t := valueType{kind: decimal, whole: min(arg.whole, map[kind]int{integer: integerDigits, decimal: maxDigits}[arg.kind]) + sumDigits, scale: arg.scale}
		return expr{valueType: t, sql: "sum({v})::" + t.sqlType()}, arg, t.fits()
	}
	result = expr{valueType: valueType{kind: double, whole: arg.whole + sumDigits}}
	result.approximate = !arg.addsExactly() || function == "stddev" || fraction == ", 0.9" || fraction == ", 0.333"
	if function == "avg" && arg.isExact() {
		result.sql = "(sum({v})::VARCHAR::DOUBLE / count({v}))"
		return result, arg, arg.whole+arg.scale+sumDigits <= maxDigits
	}
	ok = arg.fits() && (function != "stddev" || arg.addsExactly() && arg.whole <= 6)
	if result.approximate && function != "stddev" {
		arg = alike(arg.valueType, "abs({0})", arg) // terms of one sign cannot cancel, so the error stays relative
	}
	arg.sql = g.convert(arg, result.valueType)
	result.sql = fmt.Sprintf("%s({v}%s)", strings.Replace(function, "quantile", "quantile_cont", 1), fraction)
	return result, arg, ok
}
