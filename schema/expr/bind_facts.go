package expr

import (
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// factOf returns the number of the fact that scans a table.
func (b *binder) factOf(table *graph.Table) int {
	if at := slices.IndexFunc(b.facts, func(fact *Fact) bool { return fact.Table == table }); at >= 0 {
		return at
	}
	b.require(table)
	b.facts = append(b.facts, &Fact{Table: table})
	return len(b.facts) - 1
}

// enter makes names start at a fact.
func (b *binder) enter(fact int) { b.fact, b.table = fact, b.facts[fact].Table }

// tables returns the visible tables that pass a test, in order.
func (b *binder) tables(wanted func(*graph.Table) bool) (tables []*graph.Table) {
	b.spend(len(b.env.Graph.Tables) / termWeight)
	for _, table := range b.env.Graph.Tables {
		if wanted(table) && b.visible(table) {
			tables = append(tables, table)
		}
	}
	slices.SortFunc(tables, func(x, y *graph.Table) int { return strings.Compare(x.Key(), y.Key()) })
	return tables
}

func (b *binder) ownTables() []*graph.Table {
	return b.tables(func(t *graph.Table) bool { return schema.SameName(t.Schema, b.env.Schema) })
}

func (b *binder) tableSuggestion(name string) string {
	var names []string
	for _, table := range b.ownTables() {
		names = append(names, table.Name)
	}
	return suggestion(name, names)
}

// fromTable resolves a query's from.
func (b *binder) fromTable(from string) *graph.Table {
	schemaName, name, qualified := strings.Cut(from, ".")
	if !qualified {
		schemaName, name = b.env.Schema, from
	}
	table := b.env.Graph.Table(schemaName, name)
	if table == nil || !b.visible(table) {
		refuse("from: there is no table %s%s", quoted(schemaName+"."+name), b.tableSuggestion(name))
	}
	return table
}

// rootTable resolves the table that a name starts with in a query without from: one of the query's schema, or a schema
// and its table, or the only table of that name.
func (b *binder) rootTable(steps []string, at int) (table *graph.Table, rest []string) {
	if len(steps) == 0 {
		b.fail(at, "without from, every name must start with a table")
	}
	if table = b.env.Graph.Table(b.env.Schema, steps[0]); table != nil && b.visible(table) {
		return table, steps[1:]
	}
	if len(steps) > 1 {
		if table = b.env.Graph.Table(steps[0], steps[1]); table != nil && b.visible(table) {
			return table, steps[2:]
		}
	}
	named := b.tables(func(t *graph.Table) bool { return schema.SameName(t.Name, steps[0]) })
	switch len(named) {
	case 0:
		b.fail(at, "without from, every name must start with a table, and there is no table %s%s", quoted(steps[0]), b.tableSuggestion(steps[0]))
	case 1:
	default:
		b.fail(at, "several schemas have a table %s; write its schema first, as in %s", quoted(steps[0]), named[0])
	}
	return named[0], steps[1:]
}

func (b *binder) rootOf(name *node) *graph.Table {
	table, _ := b.rootTable(name.parts[:len(name.parts)-1], name.at)
	return table
}

// eachNode visits syntax from left to right, without entering a node for which visit returns false. It says whether
// each node is in a condition of a case or a filter.
func (b *binder) eachNode(n *node, depth int, inCondition bool, visit func(n *node, inCondition bool) bool) {
	if n == nil || !visit(n, inCondition) {
		return
	}
	checkDepth(depth, b.source, n.at)
	for i, arg := range n.args {
		isCondition := n.kind == nodeCase && (i == 0 || i%2 == 1 && i < len(n.args)-1)
		b.eachNode(arg, depth+1, inCondition || isCondition, visit)
	}
	b.eachNode(n.filter, depth+1, true, visit)
}

// ownTable returns the table that an aggregate runs from, in a query without from.
func (b *binder) ownTable(aggregate *node) *graph.Table {
	var roots, conditionRoots []*graph.Table
	b.eachNode(aggregate, 0, false, func(n *node, inCondition bool) bool {
		if n.kind == nodeName {
			list := &roots
			if inCondition {
				list = &conditionRoots
			}
			if root := b.rootOf(n); !slices.Contains(*list, root) {
				*list = append(*list, root)
			}
		}
		return true
	})
	if len(roots) == 0 {
		roots = conditionRoots
	}
	if len(roots) == 0 {
		b.fail(aggregate.at, "without from, an aggregate must name a column, to say whose rows it counts")
	}
	// Joins have no cycles, so a table that reaches all the others wins each round. If there is none, binding says so.
	own := roots[0]
	for _, root := range roots[1:] {
		if len(b.paths(root, func(t *graph.Table) bool { return t == own }, map[*graph.Table][]graph.Path{})) > 0 {
			own = root
		}
	}
	return own
}

// findFacts adds the tables of an item's aggregates and measures, in a query without from.
func (b *binder) findFacts(item *node) {
	b.eachNode(item, 0, false, func(n *node, _ bool) bool {
		if _, isAggregate := aggregateFunctions[n.text]; isAggregate && n.kind == nodeCall {
			b.factOf(b.ownTable(n))
			return false
		}
		if n.kind == nodeName && len(n.parts) > 1 && b.resolveFromRoot(n).column.Role == graph.Measure {
			b.factOf(b.rootOf(n))
		}
		return true
	})
}

// fromCandidates lists the tables with which a query that has no from would bind.
func (b *binder) fromCandidates(q *schema.Query, parsed *syntax) (names []string) {
	spent := budget(0) // shared, so that the search costs no more than one query may
	for _, table := range b.ownTables() {
		trial := &binder{env: b.env, clock: b.clock, bound: spent, parameters: b.parameters, scope: scope{params: q.Params}}
		if attempt(func() { trial.query(parsed, table) }) == nil {
			names = append(names, table.Name)
		}
		if spent = trial.bound; spent > maxWeight || len(names) > maxListed {
			break
		}
	}
	return names
}
