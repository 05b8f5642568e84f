package match

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/joinmap/joinmap/internal/parallel"
)

// rowsPerBatch is about how many parents make one task of the work on groups: enough to outweigh starting it.
const rowsPerBatch = 1 << 14

// groups lists the parent's rows by the id of their key. Rows that can match no child are left out.
type groups struct {
	starts  []uint32 // where each id's rows start; one more marks the end
	rows    []uint32
	batches []int // the first id of each task; one more marks the end
}

func (g *groups) ids() int { return len(g.starts) - 1 }

func (g *groups) of(id int) []uint32 { return g.rows[g.starts[id]:g.starts[id+1]] }

// eachBatch visits all ids, a range at a time, in parallel.
func (g *groups) eachBatch(ctx context.Context, visit func(batch, fromID, toID int)) error {
	return parallel.For(ctx, parallel.Workers(), len(g.batches)-1, func(_, batch int) error {
		visit(batch, g.batches[batch], g.batches[batch+1])
		return nil
	})
}

func (m *Matcher) groupParents(ctx context.Context) (*groups, error) {
	ids := make([]uint32, m.parent.Rows)
	err := scan(ctx, m.parent, m.index.parent, func(_ int, at block, values []int64) {
		first := m.parent.firstRow(at)
		narrow(ids[first:], values)
		for _, test := range m.rules.tests {
			for i, bound := range test.bounds[first:][:at.rows] {
				if bound == never {
					ids[first+i] = 0
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	g := sortByID(ids, int(m.index.max))
	if len(m.rules.versions) > 1 {
		err = g.eachBatch(ctx, func(_, fromID, toID int) {
			for id := fromID; id < toID; id++ {
				m.rules.regrade(g.of(id))
			}
		})
	}
	return g, err
}

// sortByID is a counting sort of the rows whose id is not 0.
func sortByID(ids []uint32, maxID int) *groups {
	g := &groups{starts: make([]uint32, maxID+2), batches: []int{0}}
	for _, id := range ids {
		g.starts[id]++
	}
	g.starts[0] = 0
	var end, batchStart uint32
	for id, count := range g.starts {
		if end-batchStart >= rowsPerBatch || id == g.ids() {
			g.batches, batchStart = append(g.batches, id), end
		}
		end += count
		g.starts[id] = end
	}
	g.rows = make([]uint32, end)
	for row, id := range slices.Backward(ids) {
		if id != 0 {
			g.starts[id]--
			g.rows[g.starts[id]] = uint32(row)
		}
	}
	return g
}

func narrow(slots []uint32, values []int64) {
	slots = slots[:len(values)]
	for i, value := range values {
		slots[i] = uint32(value)
	}
}

// chooseOnlyRows serves a join of equalities whose parent has no key twice.
func (m *Matcher) chooseOnlyRows(ctx context.Context) error {
	m.chooseByID(nil)
	if m.index.idsAreSlots {
		return nil
	}
	// Ids that are their own slots are filled in only if some others are not, since unwritten pages cost nothing.
	slots := make([]uint32, m.index.max+1)
	var reordered atomic.Bool
	err := scan(ctx, m.parent, m.index.parent, func(_ int, at block, ids []int64) {
		firstSlot := int64(m.parent.firstRow(at) + 1)
		moved := false
		for i, id := range ids {
			if slot := firstSlot + int64(i); id != slot && id != 0 {
				slots[id], moved = uint32(slot), true
			}
		}
		if moved {
			reordered.Store(true)
		}
	})
	if reordered.Load() {
		for id, slot := range slots {
			if slot == 0 {
				slots[id] = uint32(id)
			}
		}
		m.chooseByID(slots)
	}
	return err
}

// chooseWinners serves a join of equalities, where all children of a key have the same outcome.
func (m *Matcher) chooseWinners(ctx context.Context) error {
	slots := make([]uint32, m.groups.ids())
	m.chooseByID(slots)
	return m.groups.eachBatch(ctx, func(_, fromID, toID int) {
		for id := fromID; id < toID; id++ {
			best, second := nobody, nobody
			for _, row := range m.groups.of(id) {
				if c := m.rules.candidate(row); c.before(best) {
					best, second = c, best
				} else if c.before(second) {
					second = c
				}
			}
			slots[id] = m.rules.settle(best, second)
		}
	})
}

// chooseByID gives each child the slot listed for its id, or with no list the id itself.
func (m *Matcher) chooseByID(slotOf []uint32) {
	m.choose = func() chooser {
		return func(_ block, ids []int64, slots []uint32) error {
			if slotOf == nil {
				narrow(slots, ids)
				return nil
			}
			for i, id := range ids {
				slots[i] = slotOf[id]
			}
			return nil
		}
	}
}
