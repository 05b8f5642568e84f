package source

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

const (
	// headBytes is where titles and header must lie: room for maxColumns long names.
	headBytes = 1 << 20
	// headRecords is how many records are weighed to find the delimiter and the header.
	headRecords = 100
)

// delimiters are those that need no format.delimiter. On a tie the first wins: it is least likely to be part of a name.
const delimiters = "\t;|,"

// csvFile is a text file whose header has been read.
type csvFile struct {
	File
	format    *textFormat
	size      int64
	delimiter byte
	fields    []field
	rowsStart int64 // the offset in the text after the header
}

// where names the line that holds an offset. Counting lines only now keeps that off the fast path.
func (f *csvFile) where(offset int64) string {
	var w window
	if err := w.open(f.File, f.format, 0); err != nil {
		return f.Name
	}
	defer w.close()
	lines, err := w.skipLines(math.MaxInt, offset)
	if err != nil {
		return f.Name
	}
	return fmt.Sprintf("%s, line %d", f.Name, lines+1)
}

func (f *csvFile) notText(offset int64) error {
	return invalid("%s: this is not text in the expected encoding (UTF-8, unless format.encoding says otherwise); "+
		"set format.encoding, as in \"windows-1252\", or check that the file is CSV", f.where(offset))
}

func (f *csvFile) badRecord(offset int64, problem any) error {
	return schema.Errorf(schema.CodeBadRow, "%s: %s", f.where(offset), problem)
}

// openCSV finds a file's delimiter, its fields and where its rows start.
func (j *job) openCSV(file File, w *window) (*csvFile, error) {
	f := &csvFile{File: file, format: &j.text}
	info, err := os.Stat(file.Path)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", file.Name, err)
	}
	f.size = info.Size()
	if err := w.open(file, f.format, 0); err != nil {
		return nil, err
	}
	defer w.close()
	if j.text.skip != nil {
		if _, err := w.skipLines(*j.text.skip, math.MaxInt64); err != nil {
			return nil, err
		}
	}
	text, err := w.fill(headBytes)
	if err != nil {
		return nil, err
	}
	if at := f.format.firstUndecoded(text); at >= 0 {
		return nil, f.notText(w.offset + int64(at))
	}
	layout := j.text.findLayout(text)
	f.delimiter, f.rowsStart = layout.delimiter, w.offset
	names, err := f.fieldNames(layout, j.listed, w.atEnd)
	f.fields = nameFields(names)
	return f, err
}

// fieldNames reads the header, or stands in for it.
func (f *csvFile) fieldNames(l layout, listed []Column, whole bool) ([]string, error) {
	var first headRecord
	if len(l.records) > 0 {
		first = l.records[0]
	}
	start := f.rowsStart + int64(first.start)
	switch {
	case first.width > maxColumns:
		return nil, invalid("%s: there are %d columns, and a table has at most %d", f.where(start), first.width, maxColumns)
	case f.format.noHeader:
		names := make([]string, max(first.width, len(listed)))
		for i, column := range listed {
			names[i] = column.From
		}
		return names, nil
	case first.flaw == strayQuote, first.flaw == openQuote && whole:
		return nil, invalid("%s: in the header, %s", f.where(start), first.flaw)
	case first.width == 0 && whole:
		return nil, invalid("%s has no header: it is empty, or format.skip passes its end", f.Name)
	case first.width == 0:
		return nil, invalid("%s has no header in its first %d MiB; check that it is CSV, or set format.skip", f.Name, headBytes>>20)
	case strings.Contains(strings.Join(first.cells, ""), "\x00"):
		return nil, f.notText(start)
	case f.format.skip == nil && l.hasTwoHeaders():
		return nil, invalid("%s: this line and the next both look like headers; set format.skip to the number of lines "+
			"above the right one", f.where(start))
	}
	f.rowsStart += int64(first.next)
	return first.cells, nil
}

// headRecord is a record near the start of a file, split by some delimiter.
type headRecord struct {
	start, next int
	cells       []string
	width       int // 0 if it has a flaw
	filled      int // the cells that are not blank
	flaw        flaw
	spaced      bool // an empty row follows
}

// layout is one way to read the start of a file.
type layout struct {
	delimiter byte
	titles    int
	records   []headRecord // after the titles
}

// findLayout picks the delimiter under which the most records are as wide as the header.
func (f *textFormat) findLayout(text []byte) layout {
	if f.delimiter != 0 {
		return f.layoutBy(text, f.delimiter)
	}
	var best layout
	for _, delimiter := range []byte(delimiters) {
		l := f.layoutBy(text, delimiter)
		if len(l.records) == 0 || l.records[0].width < 2 {
			continue
		}
		if best.records == nil || slices.Compare(l.score(), best.score()) > 0 {
			best = l
		}
	}
	if best.records == nil {
		return f.layoutBy(text, noDelimiter)
	}
	return best
}

func (l layout) score() []int {
	return []int{agreement(l.records), -l.titles, l.records[0].width}
}

// agreement returns the percentage of the records after the first that are as wide as it.
func agreement(records []headRecord) int {
	if len(records) == 1 {
		return 100
	}
	agreeing := 0
	for _, record := range records[1:] {
		if record.width == records[0].width {
			agreeing++
		}
	}
	return 100 * agreeing / (len(records) - 1)
}

func (f *textFormat) layoutBy(text []byte, delimiter byte) layout {
	records := splitHead(splitter{cellText: cellText{text: text}, delimiter: delimiter})
	l := layout{delimiter: delimiter}
	if f.skip == nil && !f.noHeader {
		l.titles = countTitles(records, delimiter)
	}
	l.records = records[l.titles:]
	return l
}

// splitHead returns the first records that are not blank. After a flaw it goes on with the next line.
func splitHead(s splitter) (records []headRecord) {
	spans := make([]span, min(maxColumns, len(s.text)))
	for at := 0; at < len(s.text) && len(records) < headRecords; {
		record := headRecord{start: at}
		if record.next, record.width, record.flaw = s.record(at, spans, 1); record.flaw != noFlaw {
			record.width, record.next = 0, afterLineBreak(s.text, at+strings.IndexAny(view(s.text[at:]), "\r\n"))
		}
		for _, span := range spans[:min(record.width, len(spans))] {
			cell := view(s.bytes(span))
			if record.cells = append(record.cells, cell); strings.TrimSpace(cell) != "" {
				record.filled++
			}
		}
		if at = record.next; record.flaw != noFlaw || !s.isBlank(record.start, at) {
			records = append(records, record)
		} else if len(records) > 0 {
			records[len(records)-1].spaced = true
		}
	}
	return records
}
