package source

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/vector"
)

// batch is any number of consecutive rows.
type batch struct {
	rows    int
	columns []vector.Vector
	text    []byte // what the columns' strings point into
}

// piece is the rows of a batch that lie in one segment.
type piece struct {
	*batch
	from, to int
}

// segmenter regroups batches into segments, and writes those in the background while the next batches are made.
type segmenter struct {
	*job
	width   int
	rows    int       // added so far
	segment int       // the first that has not been handed to writing
	full    [][]piece // the segments from there on
	open    []piece   // the segment after those
	writing errgroup.Group
	joined  []vector.Vector // each worker's column of one segment
	free    sync.Pool
}

// newSegmenter starts the sink. The caller must call wait or finish before it lets go of the sink.
func newSegmenter(j *job, columns []Column) (*segmenter, error) {
	s := &segmenter{job: j, width: len(columns), segment: j.FirstRow / j.SegmentRows, joined: make([]vector.Vector, j.workers)}
	return s, j.sink.Start(columns)
}

// newBatch returns an empty batch. It is safe for concurrent use.
func (s *segmenter) newBatch() *batch {
	b, ok := s.free.Get().(*batch)
	if !ok {
		return &batch{columns: make([]vector.Vector, s.width)}
	}
	b.rows, b.text = 0, b.text[:0]
	for i := range b.columns {
		b.columns[i].Reset(vector.Ints, 0)
	}
	return b
}

// add takes over the batch of the next rows.
func (s *segmenter) add(b *batch) {
	for from := 0; from < b.rows; {
		room := s.SegmentRows - (s.FirstRow+s.rows)%s.SegmentRows
		rows := min(room, b.rows-from)
		s.open = append(s.open, piece{b, from, from + rows})
		from, s.rows = from+rows, s.rows+rows
		if rows == room {
			s.full, s.open = append(s.full, s.open), nil
		}
	}
}

// flush starts to write the full segments, if there are any, once the earlier ones are written.
func (s *segmenter) flush(ctx context.Context) error {
	if len(s.full) == 0 {
		return nil
	}
	if err := s.wait(); err != nil {
		return err
	}
	if err := checkRowCount(s.FirstRow + s.rows); err != nil {
		return err
	}
	first, segments := s.segment, s.full
	s.segment, s.full = first+len(segments), nil
	s.writing.Go(func() error { return s.write(ctx, first, segments) })
	return nil
}

func (s *segmenter) write(ctx context.Context, first int, segments [][]piece) error {
	err := parallel.For(ctx, s.workers, len(segments)*s.width, func(worker, task int) error {
		segment, column, values := task/s.width, task%s.width, &s.joined[worker]
		values.Reset(vector.Ints, 0)
		for _, piece := range segments[segment] {
			part := piece.columns[column].Slice(piece.from, piece.to)
			values.Append(&part)
		}
		return s.sink.Write(first+segment, column, values)
	})
	for _, pieces := range segments {
		for _, piece := range pieces {
			if piece.to == piece.rows {
				s.free.Put(piece.batch)
			}
		}
	}
	return err
}

// wait returns when no write is running.
func (s *segmenter) wait() error { return s.writing.Wait() }

// finish writes the remaining rows.
func (s *segmenter) finish(ctx context.Context) error {
	if len(s.open) > 0 {
		s.full, s.open = append(s.full, s.open), nil
	}
	if err := s.flush(ctx); err != nil {
		return err
	}
	return s.wait()
}
