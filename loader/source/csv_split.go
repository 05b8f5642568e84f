package source

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"
)

const (
	// maxRecordBytes is far above any real row. It stops a stray quote from swallowing the rest of a huge file.
	maxRecordBytes = 64 << 20
	// wordBytes is how much the splitter looks at in one step, and so how far it may read past the text's end.
	wordBytes = 8
	// noDelimiter is the delimiter of a file with one column.
	noDelimiter = '\n'
)

// flaw says why a record could not be split.
type flaw uint8

const (
	noFlaw flaw = iota
	openQuote
	strayQuote
	tooLong
)

func (f flaw) String() string {
	switch f {
	case openQuote:
		return `a quoted value is never closed; end it with ", and write a quote inside it as ""`
	case strayQuote:
		return `text follows a closing quote; write a quote inside a quoted value as ""`
	default:
		return fmt.Sprintf("the row is longer than %d MiB; look for a quote that is never closed", maxRecordBytes>>20)
	}
}

// splitter cuts text into records and cells. A quote is special only at the start of a field, or after spaces there.
type splitter struct {
	// text ends in a line break, and has wordBytes of capacity beyond it.
	text      []byte
	delimiter byte
	// unescaped holds the cells that had doubled quotes. All others point into text.
	unescaped []byte
}

// view returns bytes as a string, which is valid until they change.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// record splits the record that starts at an offset, and stores field i in cells[i*stride] if there is such a place.
// It returns where the next record starts, or where it found a flaw.
func (s *splitter) record(start int, cells []string, stride int) (next, fields int, _ flaw) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	padded := s.text[:len(s.text)+wordBytes]
	text, delimiters := view(padded), ones*uint64(s.delimiter)
	for at, slot := start, 0; ; at, slot = at+1, slot+stride {
		var cell string
		if first := text[at]; first == '"' || first == ' ' && s.opensQuote(at) {
			var flaw flaw
			if cell, at, flaw = s.quoted(at); flaw != noFlaw {
				return at, fields, flaw
			}
		} else {
			from := at
			for {
				// Find the first byte that is the delimiter, or a control character up to a carriage return.
				word := binary.LittleEndian.Uint64(padded[at : at+wordBytes])
				other := word ^ delimiters
				found := ((other-ones)&^other | (word-ones*('\r'+1))&^word) & highs
				if found == 0 {
					at += wordBytes
					continue
				}
				if at += bits.TrailingZeros64(found) / 8; s.endsField(text[at]) {
					break
				}
				at++
			}
			cell = text[from:at]
		}
		if fields++; uint(slot) < uint(len(cells)) {
			cells[slot] = cell
		}
		if isLineBreak(text[at]) {
			if at-start > maxRecordBytes {
				return at, fields, tooLong
			}
			return afterLineBreak(s.text, at), fields, noFlaw
		}
	}
}

func isLineBreak(b byte) bool { return b == '\n' || b == '\r' }

func (s *splitter) endsField(b byte) bool { return b == s.delimiter || isLineBreak(b) }

// afterLineBreak steps over the LF, CR or CRLF at an offset.
func afterLineBreak(text []byte, at int) int {
	if text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n' {
		return at + 2
	}
	return at + 1
}

func (s *splitter) skipSpaces(at int) int {
	for s.text[at] == ' ' && s.delimiter != ' ' {
		at++
	}
	return at
}

func (s *splitter) opensQuote(at int) bool { return s.text[s.skipSpaces(at)] == '"' }

// quoted returns a quoted field's content, and the offset of the delimiter or line break after it.
func (s *splitter) quoted(at int) (cell string, end int, _ flaw) {
	from, copied := s.skipSpaces(at)+1, len(s.unescaped)
	for {
		length := bytes.IndexByte(s.text[from:], '"')
		if length < 0 {
			return "", len(s.text), openQuote
		}
		if end = from + length + 1; s.text[end] != '"' {
			break
		}
		s.unescaped, from = append(s.unescaped, s.text[from:end]...), end+1
	}
	if cell = view(s.text[from : end-1]); len(s.unescaped) > copied {
		s.unescaped = append(s.unescaped, cell...)
		cell = view(s.unescaped[copied:])
	}
	if end = s.skipSpaces(end); !s.endsField(s.text[end]) {
		return "", end, strayQuote
	}
	return cell, end, noFlaw
}

// isBlank reports whether a record holds nothing but delimiters, white space and empty quotes.
func (s *splitter) isBlank(start, next int) bool {
	for at := start; at < next; at++ {
		switch b := s.text[at]; {
		case b == '"' && s.text[at+1] == '"' && s.text[at+2] != '"':
			at++
		case b != ' ' && b != '\t' && !s.endsField(b):
			return false
		}
	}
	return true
}

// guessRecordStart returns the first record start after an offset, given an earlier one, by counting the quotes between
// them. Quotes inside unquoted fields can make it wrong, so callers must check it against the record before.
func guessRecordStart(text []byte, known, after int) int {
	const maxLines = 1000 // of one quoted value; past that, a stray quote is likelier
	quotes, first := bytes.Count(text[known:after], []byte{'"'}), 0
	for lines := 0; lines < maxLines && after < len(text); lines++ {
		end := after + strings.IndexAny(view(text[after:]), "\r\n")
		quotes += bytes.Count(text[after:end], []byte{'"'})
		if after = afterLineBreak(text, end); quotes%2 == 0 {
			return after
		}
		if first == 0 {
			first = after
		}
	}
	return first
}
