package exec

import (
	"slices"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/analytics/plan"
	"github.com/joinmap/joinmap/internal/hashtable"
	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// pairsPerRow is how many possible pairs of a group and a key a bitmap may have for each row, before hashing is faster.
const pairsPerRow = 64

// onceEach lets one row count for each group and key: a distinct value, or the parent row that must not count twice.
// The scan only finds those rows; they are aggregated after the workers' findings are merged.
type onceEach struct {
	keying keying
	direct coding // each row's key; if it has no op, pairs are hashed
	width  int    // the bits of a group in the bitmap
	listed bool   // the rows are needed, not just their number
}

// firstRows is the first row that one worker has seen of each pair.
type firstRows struct {
	seen  kernel.Bitmap
	table hashtable.Table // its tags are the groups
	// These list the rows, if they are needed. Codes are kept only with a bitmap.
	groups, slots, codes []uint32

	columns kernel.KeyColumns
	ids     []uint32
	held    int
}

func (g *grouping) newOnceEach(fd *feed) *onceEach {
	var keys []plan.Key
	if fd.perValue != nil {
		keys = g.planner.Keys(fd.perValue)
	}
	if fd.perGrain {
		keys = append(keys, plan.Key{Hop: fd.grain})
	}
	o := &onceEach{keying: g.program.keying(keys), listed: true}
	size, dense := o.keying.size()
	o.width = (size + 63) &^ 63
	if pairs := uint64(g.direct.size+1) * uint64(o.width); dense && g.direct.op != nil && pairs < 1<<40 &&
		g.pays(int(pairs)/pairsPerRow, max(g.demand, minDirectGroups)) && g.affords(g.Workers*int(pairs)/8) {
		o.direct = o.keying.combine(g.program)
		o.listed = fd.sampled != nil || fd.culprit != "" || slices.ContainsFunc(fd.tallies, func(t *tally) bool {
			return t.Accumulator != kernel.NarrowSum || t.arg != g.planner.Plan(g.origin, one)
		})
	}
	return o
}

// bit returns a pair's place in the bitmap, where kernel.NoGroup comes first.
func (o *onceEach) bit(group, code uint32) uint { return uint(group+1)*uint(o.width) + uint(code) }

func (o *onceEach) add(g *grouping, firsts *firstRows, f *frame, groups []uint32) {
	if o.direct.op == nil {
		if firsts.ids == nil {
			firsts.table = o.keying.newTable(&g.arena)
		}
		o.addHashed(g.run, firsts, f, groups)
	} else {
		if firsts.seen == nil {
			firsts.seen = g.newBitmap((g.direct.size + 1) * o.width)
		}
		o.addDirect(g.run, firsts, groups, f.indexes(o.direct.op), f.slots)
	}
	g.recharge(&firsts.held, firsts.table.Bytes()+12*cap(firsts.slots))
}

func (o *onceEach) addDirect(r *run, firsts *firstRows, groups, codes []uint32, slotsOf func() []uint32) {
	seen := firsts.seen
	if !o.listed {
		for i, group := range groups {
			seen.Add(o.bit(group, codes[i]))
		}
		return
	}
	fresh, n, width := vector.Sized(firsts.ids, len(groups)+1), 0, uint(o.width)
	for i, group := range groups {
		bit := uint(group+1)*width + uint(codes[i])
		word := seen[bit/64]
		fresh[n], seen[bit/64] = uint32(i), word|1<<(bit%64)
		n += int(^word>>(bit%64)) & int(min(group+1, 1))
	}
	if firsts.ids = fresh; n == 0 {
		return
	}
	add := func(list, values []uint32) []uint32 {
		list = r.extend(list, n)
		vector.Unpack(vector.AsPacked(values), list[len(list)-n:], 0, fresh[:n])
		return list
	}
	firsts.groups, firsts.slots, firsts.codes = add(firsts.groups, groups), add(firsts.slots, slotsOf()), add(firsts.codes, codes)
}

// extend returns list with n more arbitrary elements.
func (r *run) extend(list []uint32, n int) []uint32 {
	if len(list)+n > cap(list) {
		list = append(vector.Borrow[uint32](&r.arena, 2*(len(list)+n))[:0], list...)
	}
	return list[:len(list)+n]
}

func (o *onceEach) addHashed(r *run, firsts *firstRows, f *frame, groups []uint32) {
	firsts.columns.Reset()
	firsts.columns.Tags = groups
	o.keying.addColumns(&firsts.columns, f)
	keys, slots := firsts.columns.Keys, f.slots()
	firsts.ids = vector.Sized(firsts.ids, len(groups))
	if slices.Contains(groups, kernel.NoGroup) {
		positions := firsts.ids[:0]
		for i, group := range groups {
			if group != kernel.NoGroup {
				positions = append(positions, uint32(i))
			}
		}
		keys, slots = firsts.columns.Pick(positions), vector.Picked(slots, positions)
	}
	firsts.table.Insert(keys, firsts.ids[:len(slots)])
	firsts.listNew(r, firsts.ids[:len(slots)], keys.Tags, slots)
}

// listNew lists the rows whose pair has the next id.
func (firsts *firstRows) listNew(r *run, ids, groups, slots []uint32) {
	n := len(firsts.slots)
	keptGroups, keptSlots := r.extend(firsts.groups, len(ids)), r.extend(firsts.slots, len(ids))
	for i, id := range ids {
		if keptGroups[n], keptSlots[n] = groups[i], slots[i]; int(id) == n {
			n++
		}
	}
	firsts.groups, firsts.slots = keptGroups[:n], keptSlots[:n]
}

func (o *onceEach) merge(g *grouping, into, from *firstRows, targets []uint32, last bool) {
	switch {
	case o.direct.op == nil:
		ids := make([]uint32, len(from.slots))
		if renumber(from.groups, targets); len(ids) != 0 {
			renumber(from.table.Keys(0, len(ids)).Tags, targets)
		}
		g.absorb(&into.table, from.table.Keys, ids, last)
		into.listNew(g.run, ids, from.groups, from.slots)
	case o.listed:
		o.addDirect(g.run, into, from.groups, from.codes, func() []uint32 { return from.slots })
	default:
		into.seen.Union(from.seen)
	}
}

// finish aggregates the rows that count.
func (o *onceEach) finish(g *grouping, fd *feed, state *feedState) {
	firsts, states := &state.firsts, g.merged.states
	if !o.listed {
		if firsts.seen == nil { // no row passed
			return
		}
		for group := range uint32(g.direct.size) {
			for _, count := range fd.tallies {
				counts := count.in(states)
				*counts.Word(group) = int64(firsts.seen[o.bit(group, 0)/64:][:o.width/64].Count())
			}
		}
		return
	}
	p := g.newProgram(g.origin, len(firsts.slots))
	fd.compileArguments(p)
	check := func(*frame, []uint32) {}
	if fd.culprit != "" {
		check = p.oneValueCheck(fd)
	}
	f := p.newFrame()
	defer f.release()
	g.eachBlock(0, len(firsts.slots), func(from, to int) {
		f.setSlots(firsts.slots[from:to])
		check(f, firsts.groups[from:to])
		fd.accumulate(g, states, state, f, firsts.groups[from:to])
	})
}

// oneValueCheck returns a function that fails when it meets a group's grain row again, which is with another value.
func (p *program) oneValueCheck(fd *feed) func(f *frame, groups []uint32) {
	var (
		pairs   hashtable.Table
		columns kernel.KeyColumns
		ids     []uint32
		grain   = p.slots(fd.grain)
	)
	return func(f *frame, groups []uint32) {
		columns.Reset()
		words := columns.AddWords(len(groups))
		for i, slot := range f.indexes(grain) {
			words[i] = int64(groups[i])<<32 | int64(slot)
		}
		before := pairs.Len()
		ids = vector.Sized(ids, len(groups))
		if pairs.Insert(columns.Keys, ids); pairs.Len() != before+len(groups) {
			parallel.Check(schema.Errorf(schema.CodeInvalid,
				"%s counts each row of %s once, but its case gives one such row two values; "+
					"drop the else, or use per_row to count once for each row of %s", fd.culprit, fd.grain.Table.Name, p.origin.Table.Name))
		}
	}
}
