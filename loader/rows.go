package loader

import (
	"fmt"
	"sync"

	"github.com/joinmap/joinmap/internal/parallel"
	"github.com/joinmap/joinmap/internal/store"
	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/loader/source"
	"github.com/joinmap/joinmap/schema"
)

// rowWriter writes a table's loaded columns: the rows of before, in the columns' new types, and then new ones.
// It is a source.Sink.
type rowWriter struct {
	*step
	before     *store.Manifest
	rewriteAll bool

	columns []shapedColumn
	writers []*store.ColumnWriter

	mu      sync.Mutex
	pending map[int][]*store.Encoded // by segment, until all of its columns have come
}

func (s *step) newRows(before *store.Manifest) *rowWriter { return &rowWriter{step: s, before: before} }

// Start implements source.Sink. The files of an earlier start are left to the collector.
func (w *rowWriter) Start(columns []source.Column) error {
	shaped := make([]shapedColumn, len(columns))
	for i, column := range columns {
		shaped[i] = shapedColumn{column, findStored(w.before, store.RoleLoaded, column.Name)}
	}
	return w.start(shaped)
}

func (w *rowWriter) start(columns []shapedColumn) (err error) {
	w.columns, w.writers, w.pending = columns, make([]*store.ColumnWriter, len(columns)), map[int][]*store.Encoded{}
	for i, column := range columns {
		var previous *store.Column
		if w.keepsChunks(column) {
			previous = column.stored
		}
		if w.writers[i], err = w.writer.NewColumn(column.Type, w.before.SegmentRows, previous); err != nil {
			return err
		}
	}
	return nil
}

// keepsChunks reports whether a column's stored chunks hold its values, as they do when a decimal only gains digits.
func (w *rowWriter) keepsChunks(column shapedColumn) bool {
	if column.stored == nil || w.rewriteAll {
		return false
	}
	from, to := column.stored.Type, column.Type
	return from.Kind == to.Kind && from.Scale == to.Scale && from.Precision <= to.Precision
}

// Write implements source.Sink.
func (w *rowWriter) Write(segment, column int, values *vector.Vector) error {
	if segment < w.before.Segments() {
		whole, err := w.earlier(w.columns[column], segment)
		if err != nil {
			return err
		}
		whole.Append(values)
		values = whole
	}
	if segment*w.before.SegmentRows+values.Len() > store.MaxRows {
		return schema.Errorf(schema.CodeTooLarge, "a table holds at most %d rows; split it", store.MaxRows)
	}
	chunk, err := w.writers[column].Encode(values)
	if err != nil {
		return err
	}
	w.mu.Lock()
	w.pending[segment] = append(w.pending[segment], chunk)
	chunks := w.pending[segment]
	if len(chunks) < len(w.columns) {
		w.mu.Unlock()
		return nil
	}
	delete(w.pending, segment)
	w.mu.Unlock()
	return w.writer.WriteSegment(segment, chunks...)
}

// earlier returns the values that a segment held before, in the column's new type.
func (w *rowWriter) earlier(column shapedColumn, segment int) (*vector.Vector, error) {
	values, rows := new(vector.Vector), w.before.SegmentLen(segment)
	if column.stored == nil || column.stored.Chunks[segment].Nulls == rows {
		values.Reset(vector.LayoutOf(column.Type), rows)
		vector.Fill(values.AllMarks(), vector.Null)
		return values, nil
	}
	if err := w.reader.Read(column.stored, segment, values); err != nil || column.keepsValues() {
		return values, err
	}
	values, err := source.Convert(values, column.stored.Type, column.Type)
	if err != nil {
		return nil, fmt.Errorf("column %q, in the rows that the table holds: %w", column.Name, err)
	}
	return values, nil
}

// finish returns the manifest, once the added rows have been written.
func (w *rowWriter) finish(added int) (*store.Manifest, error) {
	untouched := w.before.Segments()
	if added > 0 {
		untouched = w.before.Rows / w.before.SegmentRows
	}
	if err := parallel.For(w.ctx, parallel.Workers(), untouched, func(_, segment int) error { return w.convert(segment) }); err != nil {
		return nil, err
	}
	manifest := withColumns(w.before, make([]*store.Column, len(w.columns)))
	manifest.Rows += added
	for i, shaped := range w.columns {
		if added == 0 && shaped.keepsValues() && !w.rewriteAll {
			manifest.Columns[i] = shaped.renamed()
			continue
		}
		column, err := w.writers[i].Finish(manifest.Segments())
		if err != nil {
			return nil, err
		}
		column.Name, column.From, column.Role = shaped.Name, shaped.From, store.RoleLoaded
		manifest.Columns[i] = column
	}
	return manifest, nil
}

// convert rewrites the columns of an earlier segment that are new or have a new type.
func (w *rowWriter) convert(segment int) error {
	var chunks []*store.Encoded
	for i, column := range w.columns {
		if w.keepsChunks(column) {
			continue
		}
		values, err := w.earlier(column, segment)
		if err != nil {
			return err
		}
		chunk, err := w.writers[i].Encode(values)
		if err != nil {
			return err
		}
		chunks = append(chunks, chunk)
	}
	if len(chunks) == 0 {
		return nil
	}
	return w.writer.WriteSegment(segment, chunks...)
}
