package output

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

const (
	sheetDigits    = 15 // that a spreadsheet keeps of a number
	maxShownPlaces = 30 // in a number format
	microsPerMilli = 1000

	textStart, textEnd = `<c t="inlineStr"><is><t>`, `</t></is></c>`
	numberEnd          = `</v></c>`
)

// A sheet counts days from its own epoch. Before March 1900 programs disagree on the count.
var (
	sheetEpoch    = schema.DaysOf(1899, 12, 30)
	firstSheetDay = schema.DaysOf(1900, 3, 1)
	lastSheetDay  = schema.DaysOf(9999, 12, 31)
)

// sheetCell returns the cell that gives a value as a number, a date or a boolean if a sheet can hold all of it, and
// otherwise as text.
func sheetCell(t schema.Type, zone *time.Location, styles *sheetStyles) cell {
	plain := plainCell(t, zone)
	asText := enclosed(textStart, plain, textEnd)
	switch t.Kind {
	case schema.Boolean:
		return enclosed(`<c t="b"><v>`, plainCell(schema.Type{Kind: schema.Integer}, nil), numberEnd)
	case schema.Integer, schema.Decimal:
		start := styles.cellStart(strings.TrimSuffix("0."+strings.Repeat("0", min(t.Scale, maxShownPlaces)), "."))
		return func(dst []byte, v *vector.Vector, row int) []byte {
			number := plain(append(dst, start...), v, row)
			if !fitsSheet(number[len(dst)+len(start):]) {
				return asText(dst, v, row)
			}
			return append(number, numberEnd...)
		}
	case schema.Double:
		asNumber := enclosed("<c><v>", plain, numberEnd)
		return func(dst []byte, v *vector.Vector, row int) []byte {
			if !isFinite(v.Floats[row]) {
				return asText(dst, v, row)
			}
			return asNumber(dst, v, row)
		}
	case schema.Date:
		return timeCell(schema.MicrosPerDay, styles.cellStart("yyyy-mm-dd"), asText)
	case schema.Timestamp:
		return timeCell(1, styles.cellStart("yyyy-mm-dd hh:mm:ss"), asText)
	case schema.String:
		return func(dst []byte, v *vector.Vector, row int) []byte { return appendSheetText(dst, v.Strings[row]) }
	default: // a sheet's times have no offset
		return asText
	}
}

func fitsSheet(number []byte) bool {
	if len(number) <= sheetDigits {
		return true
	}
	significant := bytes.Trim(number, "-.0")
	return len(significant)-bytes.Count(significant, []byte(".")) <= sheetDigits
}

func timeCell(microsPerUnit int64, start string, asText cell) cell {
	return func(dst []byte, v *vector.Vector, row int) []byte {
		day, clock := schema.SplitTimestamp(v.Ints[row] * microsPerUnit)
		switch {
		case day < firstSheetDay || day > lastSheetDay || clock%microsPerMilli != 0:
			return asText(dst, v, row)
		case clock == 0:
			dst = strconv.AppendInt(append(dst, start...), day-sheetEpoch, 10)
		default:
			dst = schema.AppendDouble(append(dst, start...), float64(day-sheetEpoch)+float64(clock)/schema.MicrosPerDay)
		}
		return append(dst, numberEnd...)
	}
}

// sheetEscaped has the first bytes of all that appendSheetText may escape.
var sheetEscaped = newByteSet("<>&_\xef", true)

// appendSheetText appends a cell of text, which no spreadsheet runs. What XML cannot hold is written _xHHHH_.
func appendSheetText(dst []byte, text string) []byte {
	if !sheetEscaped.occursIn(text) && !strings.HasPrefix(text, " ") && !strings.HasSuffix(text, " ") {
		return append(append(append(dst, textStart...), text...), textEnd...)
	}
	dst = append(dst, `<c t="inlineStr"><is><t xml:space="preserve">`...)
	for i, r := range text {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '\r':
			dst = append(dst, '&', '#', 'x', hexDigits[r>>4], hexDigits[r&15], ';')
		case r < ' ' && r != '\t' && r != '\n', r == 0xFFFE, r == 0xFFFF, r == '_' && startsEscape(text[i:]):
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, textEnd...)
}

// startsEscape does not look for the closing underscore, which may be the start of the next character's escape.
func startsEscape(text string) bool {
	const length = len("_x0000")
	return len(text) > length && text[1] == 'x' && strings.Trim(text[2:length], hexDigits+"abcdef") == ""
}
