package exec

import (
	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/hashtable"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

// group aggregates each fact table, and returns a hop whose rows are the groups. Keys and aggregates become its nodes,
// which are evaluated only for the groups that having, order and limit ask about.
func (r *run) group(q *expr.Query) *plan.Hop {
	facts, aggregates := make([]*grouping, len(q.Facts)), make([]aggregate, len(q.Aggregates))
	for i, fact := range q.Facts {
		facts[i] = r.newGrouping(fact)
		for at, a := range q.Aggregates {
			if a.Fact == i {
				aggregates[at] = facts[i].addAggregate(a, len(q.Facts) > 1 || len(fact.Groups) == 0)
			}
		}
		facts[i].compute()
	}
	var (
		members [][]uint32 // for each fact, its group in each row
		hop     *plan.Hop
	)
	if len(facts) == 1 {
		members = [][]uint32{facts[0].found()}
		hop = plan.Unstored(len(members[0]))
		facts[0].defineKeys(hop, members[0])
	} else {
		hop, members = r.lineUp(facts)
	}
	for at, a := range aggregates {
		a.Index, a.Hop = at, hop
		groups := members[q.Aggregates[at].Fact]
		r.leaves[r.planner.Define(a.Node)] = func(p *program) *op {
			scratch := p.newOp(func(*frame, *state) {})
			return p.newOp(func(f *frame, s *state) { a.result(&s.values, f.values(scratch), s.lookUp(f, groups)) })
		}
	}
	return hop
}

// lookUp sets the state's indexes to the block's elements of byRow.
func (s *state) lookUp(f *frame, byRow []uint32) []uint32 {
	vector.Unpack(vector.AsPacked(byRow), s.newIndexes(f.rows.N), -1, f.slots())
	return s.indexes
}

func keyNode(hop *plan.Hop, index int, like *plan.Node) *plan.Node {
	return &plan.Node{Expr: expr.Expr{Op: expr.OpGroup, Index: index, Type: like.Type}, Hop: hop,
		Layout: like.Layout, Lo: like.Lo, Hi: like.Hi, Nullable: like.Nullable}
}

// witnesses replaces groups by their witnesses.
func (g *grouping) witnesses(groups []uint32) []uint32 {
	for i := 0; i < len(groups) && g.home == g.origin; i++ {
		groups[i] = uint32(*g.merged.states.Word(groups[i]))
	}
	return groups
}

func (g *grouping) defineKeys(hop *plan.Hop, groups []uint32) {
	for i, key := range g.keys {
		g.leaves[g.planner.Define(keyNode(hop, i, key))] = func(p *program) *op {
			return p.remote(key, g.home, func(f *frame, s *state) []uint32 { return g.witnesses(s.lookUp(f, groups)) })
		}
	}
}

// lineUp matches the groups of several facts by their keys' values, null with null.
func (r *run) lineUp(facts []*grouping) (*plan.Hop, [][]uint32) {
	var (
		table   hashtable.Table
		values  = make([]vector.Vector, len(facts[0].keys))
		members = make([][]uint32, len(facts))
		held    int
	)
	for i, g := range facts {
		g.eachKeyBlock(func(groups []uint32, keys []*vector.Vector, columns hashtable.Keys) {
			known, rows, fresh := table.Len(), make([]uint32, len(groups)), []uint32(nil)
			table.Insert(columns, rows)
			members[i] = padded(members[i], table.Len())
			for at, row := range rows {
				if members[i][row] = groups[at]; int(row) >= known {
					fresh = append(fresh, uint32(at))
				}
			}
			var added vector.Vector
			for k, key := range keys {
				added.Gather(key, fresh)
				values[k].Append(&added)
			}
			r.recharge(&held, 2*table.Bytes())
		})
	}
	hop := plan.Unstored(table.Len())
	for i := range members {
		members[i] = padded(members[i], hop.Rows)
	}
	for k := range values {
		like := &plan.Node{Expr: facts[0].keys[k].Expr, Layout: facts[0].keys[k].Layout, Nullable: true}
		if like.Type.Kind == schema.Decimal {
			like.Layout = vector.Wides
		} else if len(values[k].Ints) != 0 {
			like.Lo, like.Hi = vector.Bounds(values[k].Ints)
		}
		r.leaves[r.planner.Define(keyNode(hop, k, like))] = func(p *program) *op {
			return p.newOp(func(f *frame, s *state) {
				vector.Unpack(vector.AsPacked(f.slots()).Affine(1, -1), s.newIndexes(f.rows.N), 0, nil)
				s.values.Gather(&values[k], s.indexes)
			})
		}
	}
	return hop, members
}

func padded(groups []uint32, n int) []uint32 {
	for len(groups) < n {
		groups = append(groups, kernel.NoGroup)
	}
	return groups
}

// eachKeyBlock visits the groups with their keys, also as columns that are laid out alike for every fact.
func (g *grouping) eachKeyBlock(visit func(groups []uint32, keys []*vector.Vector, columns hashtable.Keys)) {
	groups := g.found()
	p := g.newProgram(g.home, len(groups))
	ops, keys := make([]*op, len(g.keys)), make([]*vector.Vector, len(g.keys))
	for k, key := range g.keys {
		if key.Type.Kind == schema.Decimal { // one fact's may be narrow where another's is wide
			key = g.planner.Widened(key)
		}
		ops[k] = p.value(key)
	}
	f := p.newFrame()
	defer f.release()
	var columns kernel.KeyColumns
	g.eachBlock(0, len(groups), func(from, to int) {
		f.setSlots(g.witnesses(append([]uint32(nil), groups[from:to]...)))
		columns.Reset()
		for k, op := range ops {
			keys[k] = f.values(op)
			columns.AddValues(keys[k], 0)
			columns.AddNulls(keys[k])
		}
		visit(groups[from:to], keys, columns.Keys)
	})
}
