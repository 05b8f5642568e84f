package source

import (
	"slices"
	"strings"
)

// countTitles returns how many records stand above the header. Taking a header for a title would lose a row in
// silence, so a title must look like one, and what follows it must look like a table.
func countTitles(records []headRecord, delimiter byte) int {
	if len(records) == 0 {
		return 0
	}
	if delimiter == noDelimiter {
		if len(records) > 2 && records[0].spaced && !records[1].spaced && !records[1].holdsValues() {
			return 1
		}
		return 0
	}
	for at := 1; at < len(records); at++ {
		header := records[at]
		if header.filled < 2 || agreement(records[at:]) <= 50 || header.isComment() && agreement(records[at:]) < 100 {
			continue
		}
		if areTitles(records[:at], header) && header.canFollow(records[at-1], delimiter, at == len(records)-1) {
			return at
		}
	}
	return 0
}

// areTitles reports whether each record is a lone cell, a comment, or of another width in a block above an empty row.
func areTitles(records []headRecord, header headRecord) bool {
	spaced := false
	for _, record := range slices.Backward(records) {
		spaced = spaced || record.spaced
		switch {
		case record.width != header.width:
			if record.filled > 1 && !spaced && !record.isComment() {
				return false
			}
		case record.filled == 1: // a spreadsheet pads a title to the table's width
			if record.cells[0] == "" && !spaced {
				return false
			}
		case !record.isComment() || record.filled == record.width && !strings.HasPrefix(record.cells[0], "# ") || len(record.cells[0]) <= len("# "):
			if !spaced || record.filled == record.width || record.cells[record.width-1] != "" || record.filled >= header.filled {
				return false
			}
		}
	}
	return true
}

// canFollow reports whether a record passes for the header under a title, rather than for the first row under a header.
func (r headRecord) canFollow(title headRecord, delimiter byte, last bool) bool {
	if r.holdsValues() && (!title.spaced || isValue(r.cells[0])) {
		return false
	}
	if title.spaced || title.isComment() || strings.HasPrefix(strings.Join(title.cells, ""), "sep=") {
		return true
	}
	// "Doe, Jane" under "name" is a value of the only column.
	return !last && (delimiter != ',' || !strings.HasPrefix(r.cells[1], " "))
}

func (r headRecord) isComment() bool { return len(r.cells) > 0 && strings.HasPrefix(r.cells[0], "#") }

func (r headRecord) holdsValues() bool { return slices.ContainsFunc(r.cells, isValue) }

// isValue reports whether a cell reads as anything but text.
func isValue(cell string) bool {
	column := textColumn{format: new(textFormat)}
	column.observe(cell, place{}, false)
	return strings.TrimSpace(cell) != "" && column.alive() != 0
}

// hasTwoHeaders reports whether the header has gaps, as a row of group names does, above a full row of text that is
// unlike the row after it.
func (l layout) hasTwoHeaders() bool {
	if len(l.records) < 3 {
		return false
	}
	first, second := l.records[0], l.records[1]
	return first.filled < first.width && second.filled == first.width && !second.holdsValues() && l.records[2].holdsValues()
}
