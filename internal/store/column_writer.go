package store

import (
	"fmt"
	"slices"
	"sync"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// ColumnWriter collects the chunks of one column, in any order. It is safe for concurrent use.
type ColumnWriter struct {
	writer     *Writer
	typ        schema.Type
	dictionary dictionary
	pieces     []*Chunk // of the dictionary, as stored before

	mu     sync.Mutex
	chunks []*Chunk
}

// NewColumn starts a column. If previous, a column of the same type, is not nil, its chunks stay unless their
// segments are written again.
func (w *Writer) NewColumn(t schema.Type, segmentRows int, previous *Column) (*ColumnWriter, error) {
	c := &ColumnWriter{writer: w, typ: t, dictionary: dictionary{maxDistinct: segmentRows / minRepeats}}
	if previous == nil {
		return c, nil
	}
	c.chunks, c.pieces = slices.Clone(previous.Chunks), previous.Dictionary
	if slices.ContainsFunc(c.chunks, func(chunk *Chunk) bool { return chunk.Encoding == EncodingPlain }) {
		c.dictionary.abandoned.Store(true)
		return c, nil
	}
	reader := w.store.NewReader(w.ctx)
	defer reader.Close()
	entries, err := reader.Dictionary(previous)
	c.dictionary.add(entries)
	return c, err
}

func (c *ColumnWriter) set(segment int, chunk *Chunk) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.chunks) <= segment {
		c.chunks = append(c.chunks, nil)
	}
	c.chunks[segment] = chunk
}

// Finish returns the column of the first segments, under a new id. The caller names it.
func (c *ColumnWriter) Finish(segments int) (*Column, error) {
	if len(c.chunks) < segments || slices.Contains(c.chunks[:segments], nil) {
		return nil, fmt.Errorf("finish column: not all of %d segments were written", segments)
	}
	column := &Column{ID: NewID(), Type: c.typ, Chunks: c.chunks[:segments:segments]}
	if !slices.ContainsFunc(column.Chunks, func(chunk *Chunk) bool { return chunk.Encoding == EncodingCodes }) {
		return column, nil
	}
	column.Dictionary = slices.Clone(c.pieces)
	entries := &c.dictionary.entries
	if entries.Len() <= column.DictionaryLen() {
		return column, nil
	}
	if len(column.Dictionary) >= maxDictionaryPieces {
		column.Dictionary = nil
	}
	added := entries.Keys(column.DictionaryLen(), entries.Len()).Strings[0]
	piece := &Encoded{data: Data{Chunk: &Chunk{Rows: len(added)}}}
	piece.encodePlain(&vector.Vector{Layout: vector.Strings, Strings: added})
	column.Dictionary = append(column.Dictionary, piece.data.Chunk)
	return column, c.writer.writeFile([]*Encoded{piece})
}
