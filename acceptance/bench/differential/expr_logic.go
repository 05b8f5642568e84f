package differential

import (
	"slices"
	"strings"
)

var (
	booleanType = valueType{kind: boolean}
	comparisons = []string{"=", "<>", "!=", "<", "<=", ">", ">="}
)

// condition draws a test of the sort that filters hold, seldom a bare column.
func (g *generator) condition() expr { return g.compound(boolean) }

func (g *generator) likelyConstant(e expr) expr {
	return g.constant(e.valueType, g.likely(e), !e.isConstant())
}

func (g *generator) threshold(kind) (expr, bool) {
	e := g.expr(allKinds...)
	op := oneOf(g.dice, comparisons...)
	return alike(booleanType, oneOf(g.dice, "({0} "+op+" {1})", "({0} "+op+" {1})", "({1} "+op+" {0})"), e, g.likelyConstant(e)), true
}

func (g *generator) comparison(kind) (expr, bool) {
	a := g.expr(allKinds...)
	b := g.expr(family(a.kind)...)
	_, ok := g.unify(&a, &b)
	op := oneOf(g.dice, slices.Concat(comparisons, []string{"is distinct from", "is not distinct from"})...)
	return alike(booleanType, "({0} "+op+" {1})", a, b), ok
}

func (g *generator) inRange(kind) (expr, bool) {
	e := g.expr(allKinds...)
	return alike(booleanType, "({0} "+oneOf(g.dice, "", "", "not ")+"between {1} and {2})", e, g.likelyConstant(e), g.likelyConstant(e)), true
}

func (g *generator) inList(kind) (expr, bool) {
	e := g.expr(allKinds...)
	if g.params != nil && e.kind != double && !e.isConstant() && g.chance(40) {
		return g.inParameter(e), true
	}
	args := []expr{e}
	for range oneOf(g.dice, 1, 2, 3, 12) {
		args = append(args, g.likelyConstant(e))
	}
	ok := true
	if g.chance(15) {
		other := g.expr(e.kind)
		_, ok = g.unify(&args[0], &other)
		ok = ok && other.scale <= e.scale
		args = append(args, other)
	}
	list := slots(1, len(args)-1) + oneOf(g.dice, "", "", "", "", ", null")
	return alike(booleanType, "({0} "+oneOf(g.dice, "", "", "not ")+"in ("+list+"))", args...), ok
}

func (g *generator) inParameter(e expr) expr {
	values, sqls := []any{}, []string{}
	for range oneOf(g.dice, 0, 1, 3, 40) {
		value := g.likely(e)
		values, sqls = append(values, jsonValue(e.kind, value)), append(sqls, g.constant(e.valueType, value, false).sql)
	}
	sql := "({0} IN (" + strings.Join(sqls, ", ") + "))"
	if len(values) == 0 {
		sql = "false"
	}
	switch name := g.parameter(values); g.IntN(5) {
	case 0:
		return compose(booleanType, "({0} not in "+name+")", "(NOT "+sql+")", e)
	case 1:
		return compose(booleanType, "("+name+" is null or {0} in "+name+")", sql, e)
	case 2:
		name = g.parameter(nil)
		return compose(booleanType, "("+name+" is null or {0} in "+name+")", "true", e)
	default:
		return compose(booleanType, "({0} in "+name+")", sql, e)
	}
}

func (g *generator) nullTest(kind) (expr, bool) {
	e, test := g.expr(allKinds...), "null"
	if e.kind == boolean {
		test = oneOf(g.dice, "null", "true", "false")
	}
	return alike(booleanType, "({0} is "+oneOf(g.dice, "", "not ")+test+")", e), true
}

func (g *generator) logic(kind) (expr, bool) {
	operand := func() expr {
		if g.depth < 0 {
			return g.leaf(boolean)
		}
		return g.condition()
	}
	switch g.IntN(6) {
	case 0:
		return alike(booleanType, "(not {0})", operand()), true
	case 1:
		return alike(booleanType, "({0} and {1} or {2} and {3})", operand(), operand(), operand(), operand()), true
	}
	return alike(booleanType, "({0} "+oneOf(g.dice, "and", "or")+" {1})", operand(), operand()), true
}

// asTest marks an expression as a condition of a case, whose columns do not decide an aggregate's grain.
func asTest(e expr) expr {
	e.reads, e.tests = nil, slices.Concat(e.reads, e.tests)
	return e
}

// branches draws values that meet in a type of kind k.
func (g *generator) branches(k kind) (a, b expr, t valueType, ok bool) {
	kinds := family(k)
	a, b = g.expr(k), g.expr(kinds[:slices.Index(kinds, k)+1]...)
	if g.chance(50) {
		a, b = b, a
	}
	t, ok = g.unify(&a, &b)
	return a, b, t, ok
}

func (g *generator) caseWhen(k kind) (expr, bool) {
	if g.depth < 0 {
		return expr{}, false
	}
	a, b, t, ok := g.branches(k)
	if g.chance(30) {
		return alike(t, "case when {2} then {0} when {3} then {1} end", a, b, asTest(g.condition()), asTest(g.condition())), ok
	}
	return alike(t, "case when {2} then {0} else {1} end", a, b, asTest(g.condition())), ok
}

func (g *generator) caseOf(k kind) (expr, bool) {
	a, b, t, ok := g.branches(k)
	subject := g.leaf(allKinds...)
	return alike(t, "case {2} when {3} then {0} when {4} then null else {1} end",
		a, b, asTest(subject), g.likelyConstant(subject), g.likelyConstant(subject)), ok
}

func (g *generator) choice(k kind) (expr, bool) {
	if g.chance(25) {
		e := g.expr(k)
		return alike(e.valueType, "nullif({0}, {1})", e, g.likelyConstant(e)), true
	}
	a, b, t, ok := g.branches(k)
	e := alike(t, oneOf(g.dice, "coalesce", "coalesce", "greatest", "least")+"({0}, {1})", a, b)
	return e, ok
}
