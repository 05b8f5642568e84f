package exec

import (
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/vector"
)

// maxDomain is the most values of a column on which a node is evaluated: as many as a dictionary holds.
const maxDomain = 1 << 21

// lookUp returns an op that reads a node's precomputed values at an op's indexes.
func (p *program) lookUp(table *flat, indexes *op, n *plan.Node) *op {
	return p.newOp(func(f *frame, s *state) { table.gather(&s.values, f.indexes(indexes), n.Nullable || n.Fallible) })
}

// onParent evaluates a node for every slot of a hop, once in a query.
func (r *run) onParent(n *plan.Node, hop *plan.Hop) *flat {
	return r.precompute(placedNode{n, hop}, func() *program { return r.newProgram(hop, hop.Rows) })
}

// overDomain evaluates a node for every code of its one column, once in a query.
func (r *run) overDomain(n *plan.Node) *flat {
	return r.precompute(placedNode{node: n}, func() *program { return r.domainProgram(n.Sole) })
}

func (r *run) precompute(key placedNode, where func() *program) *flat {
	if r.lookups[key] == nil {
		p := where()
		r.charge(flatBytes(key.node, p.origin.Rows+1))
		value, table := p.value(key.node), newFlat(&r.arena, key.node, p.origin.Rows+1)
		p.eachSlot(func(f *frame, slot int) {
			r.charge(madeBytes(key.node, f.values(value)))
			table.put(slot, f.values(value))
		})
		table.dropIdleMarks()
		r.lookups[key] = table
	}
	return r.lookups[key]
}

func (p *program) hasSmallDomain(n *plan.Node) bool {
	if n.Sole == nil || n.Sole == n && n.Stored == nil || p.onDomain {
		return false
	}
	codes := n.Sole.Codes()
	return codes != 0 && codes <= maxDomain && p.pays(domainCost*codes, p.demand)
}

// domainProgram returns a program whose slots are the codes of a column.
func (r *run) domainProgram(column *plan.Node) *program {
	domain := plan.Unstored(column.Codes() - 1)
	domain.Total = false
	p := r.newProgram(domain, domain.Rows)
	p.onDomain = true
	p.valueOps[column] = p.newOp(func(f *frame, s *state) {
		s.values.Reset(vector.Ints, f.rows.N)
		vector.Unpack(vector.AsPacked(f.slots()).Affine(column.Step(), column.Lo-column.Step()), s.values.Ints, 0, nil)
		if f.segment == scattered {
			s.values.AllMarks()[0] = vector.Null
		}
	})
	return p
}
