package match

import (
	"context"
	"slices"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
)

const (
	maxOrphanSamples = 5 // distinct keys: enough to recognise what is wrong
	// sampledOrphans is how many of the first orphans are read for samples, since millions may share one key.
	sampledOrphans = 256
)

// tally is the figures of one segment.
type tally struct {
	nullKeys, orphans int
	firstOrphans      []int
}

// Summarize returns the figures of a finished map, without its epochs. A row with no parent has a null key if one of
// its equality columns is null, and is otherwise an orphan. Samples are the first keys of orphans, in row order.
func Summarize(ctx context.Context, in Input, mapColumn *store.Column) (store.MapInfo, error) {
	tallies := make([]tally, len(mapColumn.Chunks))
	buffers := make([]vector.Vector, parallel.Workers())
	err := parallel.For(ctx, len(buffers), len(tallies), func(worker, segment int) error {
		if mapColumn.Chunks[segment].Min > noParent {
			return nil
		}
		return tallies[segment].count(in, mapColumn, segment, &buffers[worker])
	})
	if err != nil {
		return store.MapInfo{}, err
	}
	var info store.MapInfo
	var orphans []int
	for _, t := range tallies {
		info.NullKeys += t.nullKeys
		info.Orphans += t.orphans
		orphans = append(orphans, t.firstOrphans[:min(len(t.firstOrphans), sampledOrphans-len(orphans))]...)
	}
	info.Matched = in.side(in.Join.Child).Rows - info.NullKeys - info.Orphans
	keys := in.childKeys(in.Join.Conditions)
	for i := 0; i < len(orphans) && len(info.OrphanSamples) < maxOrphanSamples; i++ {
		key, err := keys.texts(orphans[i])
		if err != nil {
			return store.MapInfo{}, err
		}
		if !slices.ContainsFunc(info.OrphanSamples, func(sample []string) bool { return slices.Equal(sample, key) }) {
			info.OrphanSamples = append(info.OrphanSamples, key)
		}
	}
	return info, nil
}

func (t *tally) count(in Input, mapColumn *store.Column, segment int, buffer *vector.Vector) error {
	slots, err := in.Reader.Slots(mapColumn, segment)
	if err != nil {
		return err
	}
	var nulls vector.Vector
	for _, condition := range equalities(in.Join) {
		if column := in.stored(condition.Child); column.Chunks[segment].Nulls > 0 {
			if err := in.Reader.Read(column, segment, buffer); err != nil {
				return err
			}
			nulls.AddMarks(buffer.Marks)
		}
	}
	unmatched := 0
	for _, slot := range slots {
		unmatched += bit(slot == noParent)
	}
	for _, mark := range nulls.Marks {
		t.nullKeys += bit(mark != 0)
	}
	t.orphans = unmatched - t.nullKeys
	firstRow := segment * in.side(in.Join.Child).SegmentRows
	for i := 0; len(t.firstOrphans) < min(t.orphans, sampledOrphans); i++ {
		if slots[i] == noParent && !nulls.Marked(i) {
			t.firstOrphans = append(t.firstOrphans, firstRow+i)
		}
	}
	return nil
}
