package differential

import "fmt"

// doubleDigits bounds computed doubles so far below infinity that their squares still add up.
const doubleDigits = 100

// fits reports whether every value within the type's bounds is a value of its kind.
func (t valueType) fits() bool {
	switch t.kind {
	case integer:
		return t.whole < integerDigits
	case decimal:
		return t.whole+t.scale <= maxDigits
	}
	return t.whole <= doubleDigits && !t.extreme
}

func (g *generator) arithmetic(k kind) (expr, bool) {
	a, b := g.expr(k), g.expr(integer, k)
	if g.chance(50) {
		a, b = b, a
	}
	e := g.calculate(k, a, oneOf(g.dice, "+", "-", "*", "*", "%"), b)
	return e, e.fits()
}

// calculate applies an operator to exact numbers, for a result of kind k.
func (g *generator) calculate(k kind, a expr, op string, b expr) expr {
	t := valueType{kind: k, whole: a.whole + b.whole, scale: a.scale + b.scale}
	if op == "*" {
		a.sql, b.sql = g.convert(a, valueType{kind: k, scale: a.scale}), g.convert(b, valueType{kind: k, scale: b.scale})
	} else {
		t, _ = g.unify(&a, &b)
		t.whole++
	}
	if op == "%" {
		return compose(t, oneOf(g.dice, "({0} % {1})", "mod({0}, {1})"), "({0} % nullif({1}, 0))", a, b)
	}
	return alike(t, "({0} "+op+" {1})", a, b)
}

// mayOverflow draws arithmetic with no regard to bounds, so that the engines must agree on whether it fails.
func (g *generator) mayOverflow() expr {
	return g.calculate(integer, g.leaf(integer), oneOf(g.dice, "+", "-", "*"), g.leaf(integer))
}

func (g *generator) rounding(k kind) (expr, bool) {
	e := g.expr(k)
	t := e.valueType
	t.whole++
	function, places := oneOf(g.dice, "round", "round", "trunc", "floor", "ceil", "abs", "-"), ""
	switch function {
	case "abs", "-":
		return alike(e.valueType, "("+function+"({0}))", e), e.fits()
	case "round", "trunc":
		n := g.between(-2, 3)
		t.scale, places = max(0, min(t.scale, n)), fmt.Sprintf(", %d", n)
		t.whole = max(t.whole, 1-n)
	default:
		t.scale = 0
	}
	e.sql = g.convert(e, valueType{kind: decimal, scale: e.scale})
	call := function + "({0}" + places + ")"
	return compose(t, call, call+"::"+t.sqlType(), e), t.fits() && t.whole+e.scale <= maxDigits
}

func (g *generator) numberCast(k kind) (expr, bool) {
	e := g.expr(numberKinds...)
	t := valueType{kind: k, whole: e.whole + 1, dyadic: e.addsExactly()}
	if k == decimal {
		t.scale = g.between(0, 4)
	}
	ok := t.fits() && !e.extreme && (e.kind != double || e.dyadic)
	text := oneOf(g.dice, "cast({0} as "+t.declared()+")", "(({0})::"+t.declared()+")")
	if e.kind == k && k != double && g.chance(30) {
		text = "cast(cast({0} as string) as " + t.declared() + ")"
	}
	e.sql = g.convert(e, t)
	return compose(t, text, "{0}", e), ok
}

func (g *generator) floating(kind) (expr, bool) {
	a, b := g.expr(double), g.expr(numberKinds...)
	op := oneOf(g.dice, "+", "-", "*", "/", "/", "sqrt", "floor", "round")
	if op == "/" {
		a = g.expr(numberKinds...)
	}
	t := valueType{kind: double, whole: max(a.whole, b.whole) + 1, extreme: a.extreme || b.extreme}
	a.sql, b.sql = g.convert(a, t), g.convert(b, t)
	switch op {
	case "+", "-":
		t.dyadic = a.dyadic && b.addsExactly() && t.whole <= 10
	case "*":
		t.whole = a.whole + b.whole
	case "/":
		t.whole = a.whole + maxDigits
		return compose(t, "({0} / {1})", "({0} / nullif({1}, 0))", a, b), t.fits()
	case "sqrt":
		return alike(t, "sqrt(abs({0}))", a), t.fits()
	default:
		return alike(t, op+"({0})", a), t.fits()
	}
	return alike(t, "({0} "+op+" {1})", a, b), t.fits()
}

// measurement draws an integer that is worked out from a value of another kind.
func (g *generator) measurement(kind) (expr, bool) {
	t := valueType{kind: integer, whole: 7}
	switch g.IntN(5) {
	case 0:
		return alike(t, "length({0})", g.expr(text)), true
	case 1:
		return alike(t, "strpos({0}, {1})", g.expr(text), g.fragment()), true
	case 2:
		return alike(t, "({0} - {1})", g.expr(date), g.expr(date)), true
	case 3:
		return compose(t, "sign({0})", "sign({0})::BIGINT", g.expr(exactKinds...)), true
	}
	return compose(t, "cast({0} as integer)", "({0})::BIGINT", g.expr(boolean)), true
}
