package source

import (
	"fmt"
	"strings"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

// blockRows is how many rows are split before they are converted a column at a time: few enough to stay in the cache,
// and no power of two, which would map each column's cells to the same cache lines.
const blockRows = 200

// emptySpans stands in for a column that a file lacks.
var emptySpans [blockRows]span

// chunk is the records of a window that start from one offset up to another, and what came of them.
type chunk struct {
	start, limit int
	end          int // where the next record starts; before limit if that one is not wholly in the window
	readers      []cellReader
	rows         *batch // nil if rows are not being delivered
	// broken reports a record that no types could mend; misfit, the first value that did not fit its plan.
	// They are functions since finding a line number is costly, and most speculative failures are dropped.
	broken, misfit func() error
}

// chunkParser is one worker's buffers.
type chunkParser struct {
	splitter
	spans  []span // blockRows for each field
	months monthCache
	places []place
	values vector.Vector
}

// parse splits and converts a chunk.
func (p *chunkParser) parse(s *csvScan, text []byte, c *chunk) {
	width := len(s.file.fields)
	p.splitter = splitter{cellText: cellText{text, p.extra}, delimiter: s.file.delimiter}
	p.spans = vector.Sized(p.spans, width*blockRows)
	*c = chunk{start: c.start, limit: c.limit, end: c.start, readers: c.readers[:0]}
	for i, column := range s.columns {
		c.readers = append(c.readers, cellReader{column, s.plans[i], s.file.delimiter == ',', &p.months})
	}
	if s.out != nil {
		c.rows = s.out.newBatch()
	}
	checked := c.start
	for more := true; more; {
		checked, more = p.splitBlock(s, c)
		if p.convertBlock(s, c); c.rows != nil && c.rows.rows == blockRows {
			c.rows.reserve(float64(c.limit-c.start) / float64(c.end-c.start))
		}
	}
	if at := s.text.firstUndecoded(text[c.start:checked]); at >= 0 {
		offset := s.window.offset + int64(c.start+at)
		c.broken = func() error { return s.file.notText(offset) }
	}
}

// splitBlock splits the next records into cells. It returns how far it has looked, and whether to go on.
func (p *chunkParser) splitBlock(s *csvScan, c *chunk) (looked int, more bool) {
	p.places, p.extra = p.places[:0], p.extra[:0]
	for c.end < c.limit {
		if len(p.places) == blockRows {
			return c.end, true
		}
		offset := s.window.offset + int64(c.end)
		next, fields, flaw := p.record(c.end, p.spans[len(p.places):], blockRows)
		if flaw != noFlaw && next-c.end > maxRecordBytes {
			flaw, next = tooLong, c.end
		}
		switch {
		case flaw == openQuote && !s.window.atEnd:
			return c.end, false
		case flaw != noFlaw:
			c.broken = func() error { return s.file.badRecord(offset, flaw) }
			return c.end, false
		case p.isBlank(c.end, next):
		case fields != len(s.file.fields):
			problem := s.file.wrongWidth(fields, view(p.text[c.end:next]))
			c.broken = func() error { return s.file.badRecord(offset, problem) }
			return next, false
		default:
			p.places = append(p.places, place{s.index, offset})
		}
		c.end = next
	}
	return c.end, false
}

func (f *csvFile) wrongWidth(fields int, record string) string {
	return fmt.Sprintf("the row %s has %d fields, not %d; quote values that hold the delimiter, or check format.delimiter "+
		"and format.skip", quote(strings.TrimRight(record, "\r\n")), fields, len(f.fields))
}

func (p *chunkParser) convertBlock(s *csvScan, c *chunk) {
	rows := len(p.places)
	var first *misfit
	var firstColumn string
	for i := range c.readers {
		reader, column := &c.readers[i], cells{cellText: p.cellText, places: p.places}
		if field := s.targets[i].fields[s.index]; field >= 0 {
			column.spans = p.spans[field*blockRows:][:rows]
		} else {
			column.spans = emptySpans[:rows]
		}
		if misfit := reader.read(&column, &p.values); misfit != nil && (first == nil || misfit.at < first.at) {
			first, firstColumn = misfit, reader.Name
		}
		if c.rows == nil || s.slots[i] < 0 {
			continue
		}
		if reader.plan.typ.Kind == schema.String {
			c.rows.keep(&column, p.values.Ints)
		}
		c.rows.columns[s.slots[i]].Append(&p.values)
	}
	if c.rows != nil {
		c.rows.rows += rows
	}
	if first != nil && c.misfit == nil {
		offset, misfit, column := p.places[first.at].offset, first, firstColumn
		c.misfit = func() error { return misfit.badRow(s.file.where(offset), column) }
	}
}
