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
