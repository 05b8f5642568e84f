package match

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// timelines serves joins whose other conditions all read one child column, such as as-of joins and validity ranges.
// Each parent then matches a few intervals of that column's values, so a key's outcome changes only in steps. They are
// worked out once, and a child costs one binary search.
type timelines struct {
	lines []timeline // by id
	froms []int64    // each step's least value; a timeline starts at null
	slots []uint32   // each step's outcome
}

// timeline locates one key's steps.
type timeline struct{ first, steps int }

func (m *Matcher) chooseOnTimelines(ctx context.Context) error {
	t := &timelines{lines: make([]timeline, m.groups.ids())}
	sweeps := make([]sweep, len(m.groups.batches)-1)
	err := m.groups.eachBatch(ctx, func(batch, fromID, toID int) {
		steps := int(m.groups.starts[toID]-m.groups.starts[fromID]) + 1
		s := sweep{rules: m.rules, froms: make([]int64, 0, steps), slots: make([]uint32, 0, steps)}
		for id := fromID; id < toID; id++ {
			if rows := m.groups.of(id); len(rows) > 0 {
				t.lines[id] = s.addTimeline(rows)
			}
		}
		sweeps[batch] = sweep{froms: s.froms, slots: s.slots}
	})
	if err != nil {
		return err
	}
	t.join(sweeps, m.groups.batches)
	m.choose = func() chooser {
		s := &stepSearch{timelines: t, read: m.rules.axes[0]()}
		return s.choose
	}
	return nil
}

// join puts the batches' steps end to end, after one step that serves all ids without parents.
func (t *timelines) join(sweeps []sweep, batches []int) {
	steps := 1
	for i := range sweeps {
		steps += len(sweeps[i].froms)
	}
	t.froms, t.slots = make([]int64, 1, steps), make([]uint32, 1, steps)
	for batch := range sweeps {
		for id := batches[batch]; id < batches[batch+1]; id++ {
			t.lines[id].first += len(t.froms) * bit(t.lines[id].steps > 0)
		}
		t.froms, t.slots = append(t.froms, sweeps[batch].froms...), append(t.slots, sweeps[batch].slots...)
	}
}

// stepSearch is one worker's state for searching timelines.
type stepSearch struct {
	*timelines
	read   reader
	values [blockRows]int64
	ranges [blockRows]timeline
}

// choose takes one step of every row's binary search at a time, so that their cache misses overlap.
func (s *stepSearch) choose(at block, ids []int64, slots []uint32) error {
	values, ranges, froms := s.values[:len(ids)], s.ranges[:len(ids)], s.froms
	if err := s.read(at, values); err != nil {
		return err
	}
	longest := 0
	for i, id := range ids {
		ranges[i] = s.lines[id]
		longest = max(longest, ranges[i].steps)
	}
	for ; longest > 1; longest -= longest / 2 {
		for i, value := range values {
			r := &ranges[i]
			half := r.steps >> 1
			r.first += half & -bit(froms[r.first+half] <= value)
			r.steps -= half
		}
	}
	for i := range ranges {
		slots[i] = s.slots[ranges[i].first]
	}
	return nil
}

// interval is a range of child values, both ends included, that a parent matches.
type interval struct {
	from, to int64
	candidate
}

// sweep builds timelines.
type sweep struct {
	*rules
	froms     []int64
	slots     []uint32
	intervals []interval
	holes     []int64
	open      intervalHeap // those that have begun; one that has ended leaves when it comes to the top
}

func (s *sweep) addTimeline(rows []uint32) timeline {
	s.intervals, s.open = slices.Grow(s.intervals[:0], len(rows)), s.open[:0]
	for _, row := range rows {
		s.addIntervals(row)
	}
	slices.SortFunc(s.intervals, func(a, b interval) int { return cmp.Compare(a.from, b.from) })
	first, waiting := len(s.froms), s.intervals
	for at := int64(null); ; {
		for ; len(waiting) > 0 && waiting[0].from == at; waiting = waiting[1:] {
			s.begin(waiting[0])
		}
		slot, until := s.outcome(at)
		if at == null || slot != s.slots[len(s.slots)-1] {
			s.froms, s.slots = append(s.froms, at), append(s.slots, slot)
		}
		if len(waiting) > 0 {
			until = min(until, waiting[0].from-1)
		}
		if until == math.MaxInt64 {
			return timeline{first, len(s.froms) - first}
		}
		at = until + 1
	}
}

// addIntervals adds a parent's range of values, cut at those that it must differ from.
func (s *sweep) addIntervals(row uint32) {
	from, to := int64(null), int64(math.MaxInt64)
	s.holes = s.holes[:0]
	for i := range s.tests {
		bound := s.tests[i].bounds[row]
		if bound == null {
			continue
		}
		from = max(from, null+1)
		switch s.tests[i].kind {
		case atLeast:
			from = max(from, bound)
		case atMost:
			to = min(to, -bound)
		case differs:
			s.holes = append(s.holes, bound)
		}
	}
	add := func(from, to int64) {
		if from <= to {
			s.intervals = append(s.intervals, interval{from, to, s.candidate(row)})
		}
	}
	slices.Sort(s.holes)
	for _, hole := range s.holes {
		add(from, min(to, hole-1))
		from = max(from, hole+1)
	}
	add(from, to)
}

// begin opens an interval. One with a better grade than all others and no end makes them moot, as in an as-of join.
func (s *sweep) begin(next interval) {
	if len(s.open) > 0 && next.to == math.MaxInt64 && next.grade < s.open[0].grade {
		s.open = s.open[:0]
	}
	s.open.push(next)
}

// outcome returns the slot for a value, and the last value to which it holds unless another interval begins.
func (s *sweep) outcome(at int64) (slot uint32, until int64) {
	best, second := s.open.top(at), noInterval
	if s.mindsTies() && len(s.open) > 1 {
		s.open.pop()
		second = s.open.top(at)
		s.open.push(best)
	}
	return s.settle(best.candidate, second.candidate), min(best.to, second.to)
}

var noInterval = interval{null, math.MaxInt64, nobody}

// intervalHeap is a binary heap with the best candidate on top. container/heap would allocate for each push.
type intervalHeap []interval

// top returns the best interval that has not ended before at.
func (h *intervalHeap) top(at int64) interval {
	for ; len(*h) > 0; h.pop() {
		if (*h)[0].to >= at {
			return (*h)[0]
		}
	}
	return noInterval
}

func (h *intervalHeap) push(next interval) {
	*h = append(*h, next)
	heap, at := *h, len(*h)-1
	for ; at > 0 && next.before(heap[(at-1)/2].candidate); at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = next
}

func (h *intervalHeap) pop() {
	heap, size := *h, len(*h)-1
	last, at := heap[size], 0
	for child := 1; child < size; child = 2*at + 1 {
		child += bit(child+1 < size && heap[child+1].before(heap[child].candidate))
		if !heap[child].before(last.candidate) {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at], *h = last, heap[:size]
}
