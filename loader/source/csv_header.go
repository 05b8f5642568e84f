package source

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

// headBytes is where titles and header must lie: room for maxColumns long names.
const headBytes = 1 << 20

// csvFile is a text file whose header has been read.
type csvFile struct {
	File
	format    *textFormat
	size      int64
	delimiter byte
	fields    []field
	rowsStart int64 // the offset in the text after the header
	// The rows that may not be data, or nil.
	units, totals *oddRow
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
	f.fields, f.units = nameFields(names), f.findUnits(layout, w.offset)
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
