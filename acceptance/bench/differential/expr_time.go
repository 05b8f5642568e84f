package differential

import "fmt"

// onClock returns e with SQL that gives its time on the clock of the zone.
func (g *generator) onClock(e expr) expr {
	e.sql = g.convert(e, valueType{kind: timestamp})
	return e
}

// fromClock returns e, whose SQL gives a time on the clock of the zone, with SQL that gives e's own type.
func (g *generator) fromClock(e expr) expr {
	e.sql = g.convert(expr{valueType: valueType{kind: timestamp}, sql: e.sql}, e.valueType)
	return e
}

func (g *generator) timePart(k kind) (expr, bool) {
	e := g.expr(timeKinds...)
	if k == double {
		t := valueType{kind: double, whole: 12}
		if g.chance(50) {
			return compose(t, "second({0})", "(microsecond({0}) / 1e6)", g.onClock(e)), true
		}
		return compose(t, "epoch({0})", "(epoch_us({0}) / 1e6)", e), !e.extreme
	}
	part := oneOf(g.dice, "year", "year", "quarter", "month", "month", "day", "hour", "minute", "doy", "week", "isoyear", "isodow", "dow")
	text := oneOf(g.dice, part+"({0})", "extract("+part+" from {0})", "date_part('"+part+"', {0})")
	return compose(valueType{kind: integer, whole: 4}, text, "date_part('"+part+"', {0})::BIGINT", g.onClock(e)), true
}

func (g *generator) truncation(k kind) (expr, bool) {
	e := g.expr(k)
	unit := oneOf(g.dice, "year", "quarter", "month", "month", "week", "day", "day", "hour", "minute", "second")
	call := "date_trunc('" + unit + "', {0})"
	if k == timestampTZ && (unit == "hour" || unit == "minute" || unit == "second") {
		// The instant keeps its offset, also in an hour that the clock repeats.
		sql := "make_timestamptz(epoch_us({1}) - epoch_us({0}) + epoch_us(" + call + "))"
		return compose(e.valueType, call, sql, g.onClock(e), e), true
	}
	return g.fromClock(alike(e.valueType, call, g.onClock(e))), true
}

func (g *generator) shift(k kind) (expr, bool) {
	op := oneOf(g.dice, "+", "-")
	if k == date {
		e, days := g.expr(date), g.expr(integer)
		return compose(e.valueType, "({0} "+op+" {1})", "({0} "+op+" ({1})::INTEGER)", e, days), !e.extreme && days.whole <= 3
	}
	e := g.expr(k)
	if k == timestamp {
		e = g.expr(date, timestamp)
	}
	unit, count := oneOf(g.dice, "year", "month", "day", "hour", "minute"), oneOf(g.dice, 1, 1, 2, 13)
	text := fmt.Sprintf("({0} %s interval '%d %s')", op, count, unit)
	if k == timestampTZ && (unit == "hour" || unit == "minute") {
		return compose(e.valueType, text, fmt.Sprintf("make_timestamptz(epoch_us({0}) %s epoch_us(interval '%d %s'))", op, count, unit), e), true
	}
	return g.fromClock(alike(valueType{kind: k}, text, g.onClock(e))), !e.extreme
}

func (g *generator) timeCast(k kind) (expr, bool) {
	e, inZone := g.expr(timeKinds...), *g
	t, text := valueType{kind: k, extreme: e.extreme}, "cast({0} as "+string(k)+")"
	if k != date && e.kind != date && e.kind != k && g.chance(30) {
		inZone.zone = oneOf(g.dice, zones...)
		text = "({0} at time zone '" + inZone.zone + "')"
	}
	e.sql = inZone.convert(e, t)
	return compose(t, text, "{0}", e), k != timestampTZ || !e.extreme
}
