package differential

// risk draws a value that would fail on some rows, and a guard that is true only where it does not.
// The value's SQL is null where the guard is not true.
func (g *generator) risk(k kind) (guard, value expr, ok bool) {
	e, t := g.leaf(integer, text), valueType{kind: integer, whole: 18}
	test, risky := "({0} between -900 and 900)", "({0} * 1000000000000000)"
	switch {
	case k == double:
		e = g.leaf(numberKinds...)
		e.sql = g.convert(e, valueType{kind: double})
		t, test, risky = valueType{kind: double, whole: e.whole}, "({0} >= 0)", "sqrt({0})"
	case e.kind == text:
		test, risky = "({0} in ('1', '07', '107', ' 1'))", "cast({0} as bigint)"
	}
	return alike(booleanType, test, e), compose(t, risky, "CASE WHEN "+test+" THEN "+risky+" END", e), !e.extreme && !e.isConstant()
}

// guarded draws a risky value behind a case, an and or an or.
func (g *generator) guarded(k kind) (expr, bool) {
	guard, value, ok := g.risk(k)
	if k != boolean {
		return alike(value.valueType, "case when {0} then {1} end", asTest(guard), value), ok
	}
	template := oneOf(g.dice, "({0} and {1} > 1)", "({1} > 1 and {0})", "({1} > 1 or not {0})")
	return alike(booleanType, template, guard, value), ok && g.logicGuards
}

// guardByWhere returns a condition for where, if it finds one, and lets all that is drawn later use the risky value.
func (g *generator) guardByWhere(routes []route) []expr {
	guard, value, ok := g.on(g.focus(routes)...).risk(oneOf(g.dice, integer, double))
	if !ok {
		return nil
	}
	g.everywhere = []expr{value, value, value}
	return []expr{guard}
}
