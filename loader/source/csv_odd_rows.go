package source

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/joinmap/joinmap/schema"
)

const (
	// labelBytes is how much of a line's start may hold the label of a totals row: the delimiters of empty cells, and a word.
	labelBytes = maxColumns + 32
	// minValueRows is how many rows of values make the text above them look like units.
	minValueRows = 2
)

// totalsLabel matches a line whose first filled cell says that it sums up the others.
var totalsLabel = regexp.MustCompile(`(?i)^[\s",;|]*((?:grand )?totals?|sum|summe|gesamt|totaal|totale)[:" ]*[\t,;|]`)

// oddRow is a row that is loaded, since it may be data, but that looks like something else.
type oddRow struct {
	offset int64
	cell   string
	field  int // of the cell, in a row of units
}

// findUnits returns the first row if it holds only text, and some of that stands above nothing but values.
func (f *csvFile) findUnits(l layout, offset int64) *oddRow {
	if f.format.noHeader || len(l.records) < 2+minValueRows || l.records[1].holdsValues() {
		return nil
	}
	first, rest := l.records[1], l.records[2:]
	for field, cell := range first.cells {
		if cell = strings.TrimSpace(cell); cell == "" || f.format.isNullMarker(cell) {
			continue
		}
		if !slices.ContainsFunc(rest, func(r headRecord) bool { return field >= len(r.cells) || !isValue(r.cells[field]) }) {
			return &oddRow{offset + int64(first.start), strings.Clone(cell), field}
		}
	}
	return nil
}

// findTotals looks at the last line of the text read so far.
func (f *csvFile) findTotals(text []byte, offset int64) {
	if text = bytes.TrimRight(text, "\r\n "+delimiters); len(text) == 0 {
		return
	}
	start := bytes.LastIndexAny(text, "\r\n") + 1
	f.totals = nil
	if label := totalsLabel.FindSubmatch(text[start:min(len(text), start+labelBytes)]); label != nil {
		f.totals = &oddRow{offset: offset + int64(start), cell: string(label[1])}
	}
}

// warnOfOddRows reports the first row of units and the first of totals, in any file.
func (l *csvLoad) warnOfOddRows() {
	if l.Warn == nil {
		return
	}
	for i, f := range l.files {
		if f.units == nil {
			continue
		}
		at := slices.IndexFunc(l.targets, func(t target) bool { return t.fields[i] == f.units.field })
		if at >= 0 && !l.targets[at].Declared && l.plans[at].typ.Kind == schema.String {
			l.Warn(fmt.Sprintf("%s: %s makes column %s text; if this row holds units, remove it and give the types in `columns`",
				f.where(f.units.offset), quote(f.units.cell), quote(l.targets[at].Name)))
			break
		}
	}
	if i := slices.IndexFunc(l.files, func(f *csvFile) bool { return f.totals != nil }); i >= 0 {
		f := l.files[i]
		l.Warn(fmt.Sprintf("%s: the last row, %s, was loaded as data; if it holds totals, sums count them twice, so remove it",
			f.where(f.totals.offset), quote(f.totals.cell)))
	}
}
