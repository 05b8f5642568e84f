package exec

import (
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema/expr"
)

// hierarchy returns an op for descendant_of or ancestor_at. Both settle every row of the table once.
func (p *program) hierarchy(n *plan.Node) *op {
	key, h := placedNode{n, n.Hierarchy.Root}, n.Hierarchy
	if n.Op == expr.OpDescendantOf {
		if p.lookups[key] == nil {
			p.lookups[key] = p.descendants(n)
		}
		return p.lookUp(p.lookups[key], p.slots(n.Hop), n)
	}
	if p.lookups[key] == nil {
		p.lookups[key] = p.ancestors(h, int64(n.Index))
	}
	ancestors, slots := p.lookups[key].packed, p.slots(n.Hop)
	found := p.newOp(func(f *frame, s *state) { vector.Unpack(ancestors, s.newIndexes(f.rows.N), 0, f.indexes(slots)) })
	inner := p.remote(h.Inner, h.Root, func(f *frame, s *state) []uint32 { return f.indexes(found) })
	return p.newOp(func(f *frame, s *state) {
		s.values.Reset(vector.Ints, 0)
		s.values.Append(f.values(inner))
		for i, ancestor := range f.indexes(found) {
			if ancestor == 0 {
				s.values.AllMarks()[i] = vector.Null
			}
		}
	})
}

// unsettled is the answer of a row that takes its parent's.
const unsettled = ^uint32(0)

// inherit gives each slot the answer that own gives it or, where that is unsettled, its nearest ancestor. With none,
// the answer is 0. It visits each row twice at most, however deep the hierarchy.
func (r *run) inherit(h *plan.Hierarchy, n *plan.Node, own func(answers []uint32, first int, v *vector.Vector)) []uint32 {
	r.charge(8 * h.Root.Rows)
	answers, parents := make([]uint32, h.Root.Rows+1), make([]uint32, h.Root.Rows+1)
	p := r.newProgram(h.Root, h.Root.Rows)
	value, dataMap := p.value(n), r.column(h.Parents)
	p.eachRun(func(f *frame) {
		first := int(f.firstSlot())
		own(answers[first:first+f.rows.N], first, f.values(value))
		copy(parents[first:], dataMap.slots(f.segment)[f.rows.First:][:f.rows.N])
	})
	for slot := range answers {
		top := uint32(slot)
		for answers[top] == unsettled {
			if parents[top] == top {
				parents[top] = 0
			}
			top = parents[top]
		}
		for at := uint32(slot); at != top; at = parents[at] {
			answers[at] = answers[top]
		}
	}
	return answers
}

func (r *run) descendants(n *plan.Node) *flat {
	const markShift = 1 // an answer is a truth value below a failure's mark
	answers := r.inherit(n.Hierarchy, n.Hierarchy.Inner, func(answers []uint32, _ int, condition *vector.Vector) {
		for i := range answers {
			answers[i] = unsettled
			if !condition.Marked(i) && condition.Ints[i] == 1 {
				answers[i] = 1
			} else if condition.Marked(i) && condition.Marks[i] != vector.Null {
				answers[i] = uint32(condition.Marks[i]) << markShift
			}
		}
	})
	table := &flat{packed: vector.NewPacked(&r.arena, len(answers), 0, 1, 1), marks: make([]vector.Mark, len(answers))}
	for slot, answer := range answers {
		table.packed.Bytes[slot], table.marks[slot] = byte(answer&1), vector.Mark(answer>>markShift)
	}
	table.marks[0] = vector.Null
	table.dropIdleMarks()
	return table
}

// ancestors finds the slot of each row's ancestor at a level.
func (r *run) ancestors(h *plan.Hierarchy, level int64) *flat {
	answers := r.inherit(h, h.Level, func(answers []uint32, first int, levels *vector.Vector) {
		for i, own := range levels.Ints {
			if own == level {
				answers[i] = uint32(first + i)
			} else if own > level {
				answers[i] = unsettled
			}
		}
	})
	return &flat{packed: vector.AsPacked(answers)}
}
