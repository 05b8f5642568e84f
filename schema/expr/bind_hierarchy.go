package expr

import (
	"math"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/graph"
)

// hierarchy binds descendant_of and ancestor_at.
func (b *binder) hierarchy(n *node) *Expr {
	ref := b.hierarchyColumn(n)
	column := columnAt(nil, ref.column)
	column.Text = b.text[n.args[0].from:n.args[0].to]

	uses := b.columnUses + b.aggregateUses
	second := b.bind(n.args[1])
	if b.columnUses+b.aggregateUses != uses || second.Expr != nil && readsRows(second.Expr) {
		b.fail(second.at, "the second argument of %s must be a constant", n.text)
	}
	b.use(ref.path)
	if n.text == "descendant_of" {
		return b.build(&Expr{Op: OpDescendantOf, Type: booleanType, Path: ref.path, Tree: ref.table, Inner: b.in(b.made(column), second)})
	}
	level := b.as(b.single(second), schema.Integer)
	switch {
	case level.isNull() || column.isNull():
		return null(column.Type)
	case !level.isKnown() || level.int64() < 0 || level.int64() > math.MaxInt32:
		b.fail(second.at, "the level must be a constant integer; a root has level 0")
	}
	return b.build(&Expr{Op: OpAncestorAt, Type: column.Type, Path: ref.path, Tree: ref.table, Inner: column, Index: int(level.int64())})
}

// readsRows finds what an output's name may bring into an expression.
func readsRows(e *Expr) (reads bool) {
	e.Walk(func(part *Expr) { reads = reads || part.Op == OpAggregate || part.isRowValue() })
	return reads
}

func (e *Expr) isRowValue() bool {
	return e.Op == OpColumn || e.Op == OpDescendantOf || e.Op == OpAncestorAt
}

func (b *binder) hierarchyColumn(call *node) reference {
	first := call.args[0]
	if first.kind != nodeName {
		b.fail(first.from, "the first argument of %s must be a column", call.text)
	}
	ref := b.resolve(first)
	self := ref.table.SelfJoin()
	switch {
	case ref.column.Role == graph.Measure:
		b.fail(first.from, "the first argument of %s must be a column, not a measure", call.text)
	case self == nil:
		b.fail(first.from, "%s needs a hierarchy, but %s has no join to itself", call.text, ref.table)
	}
	b.require(self)
	if level := ref.table.Column(graph.LevelColumn); level != nil {
		b.require(level)
	}
	return ref
}
