package differential

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/acceptance/bench/engine"
)

// query is a request to joinmap, and the SQL that must give the same answer.
type query struct {
	request     object
	outputs     []expr
	sql         string
	conflicts   []string // SQL that gives a row if a case gives a counted row two values, so that the query must fail
	mayOverflow bool     // if the SQL overflows, so must the query

	want  engine.Answer
	codes []string // if any, joinmap must refuse the query with one of these
}

func (q *query) mayFail() bool { return q.mayOverflow || len(q.conflicts) > 0 }

func (g *generator) outputName(i int) string { return fmt.Sprint(g.outputPrefix, i+1) }

var parameterPattern = regexp.MustCompile(`:(p\d+)`)

func (m *model) drawQuery(d dice) *query {
	g := &generator{dice: d, outputPrefix: "o", logicGuards: m.logicGuards, params: map[string]json.RawMessage{}}
	g.zone, g.depth = oneOf(g.dice, "UTC", oneOf(g.dice, zones...)), oneOf(g.dice, 0, 0, 1, 1, 2, 3)
	var q *query
	if g.chance(15) {
		q = g.queryOfFacts(m.tables)
	} else {
		q = g.query(oneOf(g.dice, m.tables[oneOf(g.dice, 0, len(m.tables)-2):]...))
	}
	used := object{}
	for _, name := range parameterPattern.FindAllStringSubmatch(string(mustJSON(q.request)), -1) {
		used[name[1]] = g.params[name[1]]
	}
	if len(used) > 0 {
		q.request["params"] = used
	}
	if g.zone != "UTC" {
		q.request["timezone"] = g.zone
	}
	return q
}

// query draws a query from a table.
func (g *generator) query(from *table) *query {
	routes := route{name: root, table: from}.routes()
	for i, r := range routes {
		if only, _ := from.onlyRoute(r.table); only == r.name && g.chance(20) {
			routes[i].prefix = oneOf(g.dice, "", schemaName+".") + r.table.name + "."
		}
	}
	q := &query{request: object{"from": from.name}}
	var guards []expr
	if g.logicGuards && g.chance(30) {
		guards = g.guardByWhere(routes)
	}
	where := g.where(q, routes, guards...)
	switch shape := g.IntN(11); {
	case shape < 3:
		g.listRows(q, from, routes, where)
	case shape < 4:
		q.request["distinct"] = true
		g.group(q, grouping{facts: []*table{from}, where: where, keys: g.keys(routes, g.between(1, 3))})
	case shape < 5: // a report's many totals of the table's own columns, which the engine adds up together
		by := grouping{facts: []*table{from}, where: where, keys: g.keys(routes, g.between(0, 2))}
		for range g.between(4, 10) {
			a := g.aggregateAmong(routes[:1], "count(*)", "sum", "sum", "sum", "avg")
			a.fact = from
			by.aggregates = append(by.aggregates, a)
		}
		g.group(q, by)
	default:
		by := grouping{facts: []*table{from}, where: where, keys: g.keys(routes, oneOf(g.dice, 0, 1, 1, 1, 2, 2, 3))}
		for range g.between(1, 4) {
			a := g.aggregate(routes)
			a.fact = from
			by.aggregates = append(by.aggregates, a)
		}
		g.group(q, by)
	}
	return q
}

// where draws the query's filter, which holds the given tests too, and returns its SQL.
func (g *generator) where(q *query, routes []route, tests ...expr) string {
	for range oneOf(g.dice, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3) {
		test := g.on(g.focus(routes)...).condition()
		if g.chance(20) {
			test = alike(booleanType, "({0} is not true)", test) // also passes nulls, of which far routes hold many
		}
		tests = slices.Insert(tests, g.IntN(len(tests)+1), test)
	}
	texts, sqls := []string{}, []string{"true"}
	for _, test := range tests {
		texts, sqls = append(texts, test.text), append(sqls, test.sql)
	}
	if len(texts) > 0 {
		q.request["where"] = strings.Join(texts, " and ")
	}
	return strings.Join(sqls, " AND ")
}

func (g *generator) listRows(q *query, from *table, routes []route, where string) {
	for range g.between(1, 4) {
		q.outputs = append(q.outputs, g.on(g.focus(routes)...).expr(allKinds...))
	}
	if q.mayOverflow = g.chance(5); q.mayOverflow {
		q.outputs = append(q.outputs, g.on(g.focus(routes)...).mayOverflow())
	}
	columns, order := g.finish(q, g.on(g.focus(routes)...), `"`+root+`"._row`)
	q.sql = "SELECT " + columns + from.from(columns+where+order) + " WHERE " + where + order
}

// finish writes the request's select, and draws its order and limits. It returns the SQL's columns and last clauses.
func (g *generator) finish(q *query, sortable *generator, lastOrder ...string) (columns, clauses string) {
	var selects, sqls, orders, sqlOrders []string
	for i, e := range q.outputs {
		selects, sqls = append(selects, e.text+" as "+g.outputName(i)), append(sqls, "("+e.sql+")::"+e.sqlType()+" AS "+g.outputName(i))
	}
	q.request["select"] = selects
	for range oneOf(g.dice, 0, 1, 1, 2) {
		i := g.IntN(len(q.outputs))
		key := q.outputs[i]
		key.text = oneOf(g.dice, g.outputName(i), fmt.Sprint(i+1), key.text)
		if sortable != nil && g.chance(30) {
			key = sortable.expr(allKinds...)
		}
		if !key.approximate && !key.isConstant() {
			direction, nulls := oneOf(g.dice, "", " asc", " desc", " desc"), oneOf(g.dice, "", "", "", " nulls first")
			orders = append(orders, key.text+direction+nulls)
			sqlOrders = append(sqlOrders, "("+key.sql+")::"+key.sqlType()+direction+cmp.Or(nulls, " NULLS LAST"))
		}
	}
	if orders != nil {
		q.request["order_by"] = orders
	}
	if all := slices.Concat(sqlOrders, lastOrder); len(all) > 0 {
		clauses = " ORDER BY " + strings.Join(all, ", ")
	}
	if q.mayFail() {
		return strings.Join(sqls, ", "), clauses // whether a value that is left out fails is not specified
	}
	if g.chance(50) {
		q.request["limit"] = oneOf(g.dice, g.between(0, 3), 1, 3, 10, 10, 25, 70, 70, 300)
		clauses += fmt.Sprint(" LIMIT ", q.request["limit"])
	}
	if len(lastOrder) > 0 && g.chance(12) {
		q.request["offset"] = oneOf(g.dice, 0, 1, 2, 5, 64, 500)
		clauses += fmt.Sprint(" OFFSET ", q.request["offset"])
	}
	return strings.Join(sqls, ", "), clauses
}
