package expr

import (
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// item is a bound item of select.
type item struct {
	clause
	expr                     *Expr
	short, long              string // its name, and the one to take if that clashes
	hasColumns, hasAggregate bool
}

func (b *binder) selectItems(clauses []clause) []item {
	items := make([]item, 0, len(clauses))
	for i := range clauses {
		c := &clauses[i]
		if b.open(c).kind == nodeStar {
			items = b.appendColumns(items, c)
		} else {
			items = append(items, b.selectItem(c, strings.TrimSpace(c.source.text)))
		}
		if len(items) > maxOutputs {
			refuse("select has more than %d columns", maxOutputs)
		}
	}
	return items
}

func (b *binder) selectItem(c *clause, text string) item {
	columns, aggregates := b.columnUses, b.aggregateUses
	bound := item{clause: *c, short: text, long: text}
	if c.kind == nodeName {
		bound.short = b.resolveFromRoot(c.node).column.Name
		if len(c.parts) == 1 {
			bound.long = bound.short
		}
	}
	if c.alias != "" {
		bound.short, bound.long = c.alias, c.alias
	}
	bound.expr = b.value(c.node).Expr
	bound.hasColumns, bound.hasAggregate = b.columnUses > columns, b.aggregateUses > aggregates
	return bound
}

// appendColumns expands * into an item for each column.
func (b *binder) appendColumns(items []item, star *clause) []item {
	_, table := b.walk(star.parts, star.at)
	steps := strings.TrimSuffix(strings.TrimSpace(star.source.text), "*")
	for _, column := range table.Columns {
		if b.require(column); column.Role == graph.Measure || column.Role == graph.Hierarchy {
			continue
		}
		name := *star.node
		name.kind, name.parts = nodeName, append(slices.Clip(star.parts), column.Name)
		items = append(items, b.selectItem(&clause{source: star.source, node: &name}, steps+spelled(column.Name)))
	}
	return items
}

func nameOutputs(items []item) []Output {
	if len(items) == 0 {
		refuse("select is empty, since the table has no columns yet; load it or declare them")
	}
	shortUses := make(map[string]int, len(items))
	for _, it := range items {
		shortUses[schema.Fold(it.short)]++
	}
	outputs, taken := make([]Output, len(items)), make(map[string]bool, len(items))
	for i, it := range items {
		name := it.short
		if shortUses[schema.Fold(name)] > 1 {
			name = it.long
		}
		if taken[schema.Fold(name)] {
			it.fail(it.from, "two columns are named %s; give one another name with as", quoted(name))
		}
		taken[schema.Fold(name)], outputs[i] = true, Output{name, it.expr}
	}
	return outputs
}

// groups finds group keys among expressions.
type groups struct {
	numbers map[string]int // by Key
	weights map[int]bool   // spares making the key of nearly every other subtree
}

func (g *groups) find(e *Expr) (number int, found bool) {
	if g == nil || !g.weights[e.weight] {
		return 0, false
	}
	number, found = g.numbers[e.Key()]
	return number, found
}

// group gives each fact its groups, and rewrites outputs, having and the sort keys to run on them.
func (b *binder) group(q *Query, parsed *syntax, items []item, keys []*Expr) {
	found := &groups{map[string]int{}, map[int]bool{}}
	for i := range items {
		it := &items[i]
		// A distinct query of constants still needs a group, to give no row for an empty table.
		if it.hasAggregate || !it.hasColumns && (len(b.aggregates) > 0 || i > 0) {
			continue
		}
		b.open(&it.clause)
		b.spend(weightOf(it.expr) / literalWeight)
		key := it.expr.Key()
		_, repeated := found.numbers[key]
		if !repeated {
			found.numbers[key], found.weights[it.expr.weight] = len(found.numbers), true
		}
		for number, fact := range b.facts {
			e := it.expr
			if b.enter(number); number > 0 {
				e = b.value(it.node).Expr
			}
			if !repeated {
				fact.Groups = append(fact.Groups, e)
			}
		}
	}
	const message = "%s is neither a group nor inside an aggregate; add it to select, or aggregate it"
	for i := range items {
		b.open(&items[i].clause)
		q.Outputs[i].Expr = b.overGroups(items[i].expr, found, message)
	}
	if q.Having != nil {
		b.open(parsed.having)
		if q.Having = b.overGroups(q.Having, found, message); q.Having.isTruth(true) {
			q.Having = nil
		}
	}
	for i, key := range keys {
		b.open(&parsed.order[i])
		keys[i] = b.overGroups(key, found, message)
	}
}

// overGroups replaces the groups in e with OpGroup. Any other column is an error, whose message takes its text.
func (b *binder) overGroups(e *Expr, found *groups, message string) *Expr {
	b.spend(literalWeight + len(e.Values)/literalWeight)
	if e.Op == OpConstant {
		return e
	}
	if number, ok := found.find(e); ok {
		return &Expr{Op: OpGroup, Type: e.Type, Index: number, Text: e.Text}
	}
	if e.isRowValue() {
		b.fail(max(strings.LastIndex(b.text, e.Text), 0), message, quoted(e.Text))
	}
	if len(e.Args) == 0 {
		return e
	}
	rewritten := *e
	rewritten.Args = make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		rewritten.Args[i] = b.overGroups(arg, found, message)
	}
	return b.build(&rewritten)
}
