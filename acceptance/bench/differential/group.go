package differential

import (
	"fmt"
	"slices"
	"strings"
)

// grouping is what a grouped query computes before its outputs.
type grouping struct {
	facts      []*table
	dimension  *table // without `from`: the table from which the routes of where and keys start
	where      string
	keys       []expr
	aggregates []aggregate
}

// keys draws group keys, often a parent's unique column with others that it determines, or a child's key.
func (g *generator) keys(routes []route, count int) []expr {
	var keys []expr
	for len(keys) < count {
		r := oneOf(g.dice, routes...)
		switch shape := g.IntN(10); {
		case shape < 2:
			keys = append(keys, r.read(r.table.columns[0]))
			routes = oneOf(g.dice, routes, r.routes())
		case shape < 3 && len(r.table.foreign) > 0:
			keys = append(keys, r.read(oneOf(g.dice, r.table.foreign...).columns[0]))
		default:
			if key := g.on(g.focus(routes)...).expr(allKinds...); !key.isConstant() {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// queryOfFacts draws a query without `from`, whose aggregates run from tables that all reach one dimension.
func (g *generator) queryOfFacts(tables []*table) *query {
	var by grouping
	var reaching []*table
	for tries := 0; tries < 5 && len(reaching) < 2; tries++ {
		by.dimension = oneOf(g.dice, tables...)
		reaching = slices.DeleteFunc(slices.Clone(tables), func(t *table) bool {
			_, ok := t.onlyRoute(by.dimension)
			return !ok
		})
	}
	named := func(t *table) []route { return route{root, t, t.name + "."}.routes() }
	q := &query{request: object{}}
	by.where, by.keys = g.where(q, named(by.dimension)), g.keys(named(by.dimension), g.between(0, 2))
	for count := g.between(2, 4); len(by.aggregates) < count; {
		fact := oneOf(g.dice, reaching...)
		if a := g.aggregate(named(fact)); len(a.reads) > 0 {
			a.fact = fact
			by.aggregates = append(by.aggregates, a)
			if !slices.Contains(by.facts, fact) {
				by.facts = append(by.facts, fact)
			}
		}
	}
	g.group(q, by)
	return q
}

// group draws the outputs, having and order of a grouped query, and writes its SQL.
func (g *generator) group(q *query, by grouping) {
	var keys, totals []expr
	var keyNames, columns, facts []string
	for i, key := range by.keys {
		key.sql, key.reads = fmt.Sprint("g", i), []string{"group"}
		keys, keyNames = append(keys, key), append(keyNames, key.sql)
	}
	for i, a := range by.aggregates {
		columns = append(columns, fmt.Sprintf("%s AS a%d", strings.ReplaceAll(a.sql, "{v}", fmt.Sprint("v", i)), i))
		a.sql, a.reads, q.mayOverflow = fmt.Sprint("a", i), []string{"aggregate"}, q.mayOverflow || a.mayOverflow
		totals = append(totals, a.expr)
	}
	for _, fact := range by.facts {
		facts = append(facts, by.rows(q, fact, keyNames))
	}
	grouped := g.over(slices.Concat(keys, totals, totals))
	q.outputs = slices.Concat(keys, totals)
	if e := grouped.expr(allKinds...); slices.Contains(e.reads, "aggregate") {
		q.outputs = slices.Insert(q.outputs, g.IntN(len(q.outputs)+1), e)
	}
	having := "true"
	if !q.mayFail() && g.chance(15) {
		named := slices.Clone(q.outputs)
		for i := range named {
			named[i].text = oneOf(g.dice, named[i].text, g.outputName(i))
		}
		test := g.over(named).condition()
		q.request["having"], having = test.text, test.sql
	}
	outputs, order := g.finish(q, grouped, keyNames...)
	q.sql = fmt.Sprintf("SELECT %s FROM (SELECT %s FROM (%s) GROUP BY (%s)) WHERE %s%s", outputs, strings.Join(slices.Concat(keyNames, columns), ", "),
		strings.Join(facts, " UNION ALL BY NAME "), strings.Join(keyNames, ", "), having, order)
}

// rows returns the SQL for a fact's rows: their keys, and what each gives to each of the fact's aggregates.
// A parent's value is kept on just one of its children in each group.
func (by grouping) rows(q *query, fact *table, keyNames []string) string {
	rebase := strings.NewReplacer()
	if by.dimension != nil {
		name, _ := fact.onlyRoute(by.dimension)
		rebase = strings.NewReplacer(`"`+root, `"`+name)
	}
	var inner, conflicts []string
	outer := slices.Clone(keyNames)
	for i, key := range by.keys {
		inner = append(inner, rebase.Replace(key.sql)+" AS "+keyNames[i])
	}
	for i, a := range by.aggregates {
		if a.fact != fact {
			continue
		}
		value, row := fmt.Sprint("v", i), fmt.Sprint("r", i)
		if a.grain == root {
			inner, outer = append(inner, a.value+" AS "+value), append(outer, value)
			continue
		}
		inner = append(inner, fmt.Sprintf("%s AS %s, CASE WHEN %[1]s IS NOT NULL THEN %[3]s END AS %s", route{name: a.grain}.row(), row, a.value, value))
		counted := strings.Join(append(slices.Clone(keyNames), row), ", ")
		outer = append(outer, fmt.Sprintf("CASE WHEN row_number() OVER (PARTITION BY %s, %s IS NULL) = 1 THEN %[2]s END AS %[2]s", counted, value))
		if a.mayConflict {
			conflicts = append(conflicts, fmt.Sprintf("GROUP BY %s HAVING count(DISTINCT %s) > 1 LIMIT 1", counted, value))
		}
	}
	columns, where := strings.Join(inner, ", "), rebase.Replace(by.where)
	from := " FROM (SELECT " + columns + fact.from(columns+where) + " WHERE " + where + ") "
	for _, conflict := range conflicts {
		q.conflicts = append(q.conflicts, "SELECT 1"+from+conflict)
	}
	return "SELECT " + strings.Join(outer, ", ") + from
}
