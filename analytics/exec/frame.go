package exec

import (
	"sync"

	"github.com/joinmap/joinmap/analytics/kernel"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
)

// scattered is the segment of a block whose rows may lie anywhere, or be slot 0.
const scattered = -1

// op is one step of a program. It gives either values or indexes (slots, codes, groups) for a block's rows.
// Workers share it; what changes is in their frames.
type op struct {
	id  int
	run func(f *frame, s *state)
}

// state is an op's result and scratch space in one frame.
type state struct {
	generation uint64
	values     vector.Vector
	indexes    []uint32 // buffer, or memory that is not the state's to change
	buffer     []uint32
	kernel     kernel.Kernel
	args       []*vector.Vector
	remote     *frame
	held       int // the bytes charged for the block's strings
	filled     int // how many values of a constant are in place
}

// newIndexes makes the state's indexes n arbitrary ones, for the caller to fill.
func (s *state) newIndexes(n int) []uint32 {
	s.buffer = vector.Sized(s.buffer, n)
	s.indexes = s.buffer
	return s.indexes
}

// frame is one worker's view of a block of rows, in which each op runs at most once.
type frame struct {
	program    *program
	states     []*state
	generation uint64

	segment int
	rows    store.Rows    // in the segment's chunks; a List holds slots
	holes   kernel.Bitmap // if not nil, the rows that count

	runSlots  []uint32
	selection []uint32
	mask      kernel.Bitmap // of the morsel
	passed    kernel.Bitmap // of the block
	places    []uint32
}

// frames keeps buffers from one query for the next.
var frames = sync.Pool{New: func() any { return new(frame) }}

func (p *program) newFrame() *frame {
	f := frames.Get().(*frame)
	f.program = p
	return f
}

// release gives up the frame, and with it every vector that it has returned.
func (f *frame) release() {
	const keptStates = 256 // more than all but rare queries need
	for _, s := range f.states[:min(len(f.states), f.program.size)] {
		if s.remote != nil {
			s.remote.release()
		}
		if s.values.Layout == vector.Strings {
			clear(s.values.Strings[:cap(s.values.Strings)]) // they point into files that may be unmapped
		}
		f.program.recharge(&s.held, 0)
		s.indexes, s.kernel, s.args, s.remote, s.filled = nil, nil, s.args[:0], nil, 0
	}
	if f.program = nil; len(f.states) <= keptStates {
		frames.Put(f)
	}
}

// crew is a frame for each worker that needs one.
type crew struct {
	program *program
	frames  []*frame
}

func (p *program) newCrew() crew { return crew{p, make([]*frame, p.Workers)} }

func (c crew) frame(worker int) *frame {
	if c.frames[worker] == nil {
		c.frames[worker] = c.program.newFrame()
	}
	return c.frames[worker]
}

func (c crew) release() {
	for _, f := range c.frames {
		if f != nil {
			f.release()
		}
	}
}

func (f *frame) setBlock(segment int, rows store.Rows) {
	f.generation++
	f.segment, f.rows, f.holes = segment, rows, nil
}

// setRun moves to n rows of one segment, from the row numbered first.
func (f *frame) setRun(first, n int) {
	size := f.program.origin.SegmentRows
	f.setBlock(first/size, store.Run(first%size, n))
	f.runSlots = f.runSlots[:0]
}

// setList moves to slots that lie in one segment, or are scattered.
func (f *frame) setList(segment int, slots []uint32) {
	f.setBlock(segment, store.Rows{First: -1 - segment*f.program.origin.SegmentRows, N: len(slots), List: slots})
}

// setSlots moves to any slots, of which there is at least one.
func (f *frame) setSlots(slots []uint32) {
	size := f.program.origin.SegmentRows
	segment := int(slots[0]-1) / size
	for _, slot := range slots {
		if uint(int(slot)-1-segment*size) >= uint(size) || slot == 0 {
			segment = scattered
			break
		}
	}
	f.setList(segment, slots)
}

// firstSlot returns the slot of a run's first row.
func (f *frame) firstSlot() uint32 {
	return uint32(f.segment*f.program.origin.SegmentRows + f.rows.First + 1)
}

// slots returns the block's own slots.
func (f *frame) slots() []uint32 {
	if f.rows.List != nil {
		return f.rows.List
	}
	if len(f.runSlots) == 0 {
		f.runSlots = vector.Sized(f.runSlots, f.rows.N)
		kernel.Sequence(f.runSlots, f.firstSlot())
	}
	return f.runSlots
}

func (f *frame) eval(o *op) *state {
	for len(f.states) < f.program.size {
		f.states = append(f.states, new(state))
	}
	s := f.states[o.id]
	if s.generation != f.generation {
		s.generation = f.generation
		o.run(f, s)
	}
	return s
}

// values returns an op's values for the block. They are valid until the frame moves, and only to be read.
func (f *frame) values(o *op) *vector.Vector { return &f.eval(o).values }

// indexes returns an op's indexes for the block, on the same terms.
func (f *frame) indexes(o *op) []uint32 { return f.eval(o).indexes }

// test sets f.passed to the block's rows for which a condition is true, and returns their number.
func (f *frame) test(condition *vector.Vector) int {
	f.passed = vector.Sized(f.passed, (f.rows.N+63)/64)
	kernel.MaskTrue(f.passed, condition)
	return f.passed.Count()
}
