package match

import (
	"context"
	"iter"
	"math"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/schema/graph"
)

// blockRows is how many rows pass through each step together: enough for their cache misses to overlap, and few enough
// for the buffers of all steps to stay in the first-level cache.
const blockRows = 512

// The stand-ins for null. Numbers that come near the first are compared as text, and no valid UTF-8 is the second.
const (
	null     = math.MinInt64
	nullText = "\xff"
)

// side is the child or the parent of a join.
type side struct{ *store.Manifest }

func (in Input) side(table *graph.Table) *side { return &side{in.Manifests[table.Key()]} }

func (in Input) stored(column *graph.Column) *store.Column {
	return in.Manifests[column.Table.Key()].Column(column.Name)
}

// block is a run of rows within a segment.
type block struct {
	segment, from, rows int
}

func (s *side) blocks(segment int) iter.Seq[block] {
	return func(yield func(block) bool) {
		rows := s.SegmentLen(segment)
		for from := 0; from < rows && yield(block{segment, from, min(blockRows, rows-from)}); from += blockRows {
		}
	}
}

func (s *side) firstRow(at block) int { return at.segment*s.SegmentRows + at.from }

// A term makes readers, one for each worker. A reader gives a value for each row of a block; strings are valid until
// its next call.
type (
	termOf[T any] = func() func(at block, out []T) error
	term          = termOf[int64]
	reader        = func(at block, out []int64) error
)

// scan passes all of a term's values to visit, in parallel. One worker visits a segment's blocks, in order.
func scan[T any](ctx context.Context, s *side, values termOf[T], visit func(worker int, at block, values []T)) error {
	readers := make([]func(block, []T) error, parallel.Workers())
	return parallel.For(ctx, len(readers), s.Segments(), func(worker, segment int) error {
		if readers[worker] == nil {
			readers[worker] = values()
		}
		buffer := make([]T, blockRows)
		for at := range s.blocks(segment) {
			if err := readers[worker](at, buffer[:at.rows]); err != nil {
				return err
			}
			visit(worker, at, buffer[:at.rows])
		}
		return nil
	})
}

// collect returns all of a term's values, by row.
func collect(ctx context.Context, s *side, values term) ([]int64, error) {
	all := make([]int64, s.Rows)
	return all, scan(ctx, s, values, func(_ int, at block, values []int64) { copy(all[s.firstRow(at):], values) })
}

// valueAt returns a term's value for one row.
func valueAt(s *side, values term, row int) (int64, error) {
	var out [1]int64
	err := values()(block{row / s.SegmentRows, row % s.SegmentRows, 1}, out[:])
	return out[0], err
}

// mapped returns a term whose values are those of another, changed in place. Each worker gets its own change.
func mapped[T any](values termOf[T], newChange func() func(values []T)) termOf[T] {
	return func() func(block, []T) error {
		read, change := values(), newChange()
		return func(at block, out []T) error {
			if err := read(at, out); err != nil {
				return err
			}
			change(out)
			return nil
		}
	}
}

// masked returns a parent's term with blank in each row that is not eligible.
func masked[T any](values termOf[T], eligible [][]uint64, blank T) termOf[T] {
	if eligible == nil {
		return values
	}
	return func() func(block, []T) error {
		read := values()
		return func(at block, out []T) error {
			err := read(at, out)
			bitmap := eligible[at.segment]
			for i := range out {
				if row := at.from + i; bitmap[row/64]>>(row%64)&1 == 0 {
					out[i] = blank
				}
			}
			return err
		}
	}
}

// bit turns a condition into 0 or 1 without a branch.
func bit(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
