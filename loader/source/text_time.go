package source

import (
	"strings"
	"time"
	"unicode"

	"github.com/joinmap/joinmap/schema"
)

const (
	isoDateLength = len("2006-01-02")
	// microDigits is the digits of a second that a timestamp holds.
	microDigits = 6
	// centuryPivot is the first two-digit year that is read as 19xx, as in POSIX.
	centuryPivot = 69
)

// The everyday spellings of dates, as patterns for matchDate.
var (
	certainDates = []string{"Y~M~D", "D_N_Y", "N_D_Y", "D-N-y", "Y_N_D"}
	orderedDates = map[readings][]string{
		dayFirst:   {"D~M~Y", "D/M/y"},
		monthFirst: {"M~D~Y", "M/D/y"},
		yearFirst:  {"y/m/d"},
	}
)

// moment is a cell that reads as a date, maybe with a time of day.
type moment struct {
	micros       int64 // in UTC if zoned
	clock, zoned bool
	certain      bool // it is the same in every reading
}

// scanMoment reads a trimmed cell. It refuses digits below a microsecond, which a timestamp would lose.
func (f *textFormat) scanMoment(text string, order readings) (moment, bool) {
	if f.datePattern != "" {
		if m, ok := matchMoment(text, f.datePattern); ok {
			return m, true
		}
	}
	m, ok := scanISO(text)
	if !ok && f.datePattern == "" {
		if m, ok := matchMoment(text, orderedDates[order]...); ok {
			return m, true
		}
	}
	if !ok {
		m, ok = matchMoment(text, certainDates...)
	}
	m.certain = true
	return m, ok
}

func scanISO(text string) (moment, bool) {
	wall, offset, zoned, ok := schema.ParseTimestamp(text)
	const point = len("2006-01-02T15:04:05")
	if ok && len(text) > point+1+microDigits && text[point] == '.' {
		fraction := text[point+1:]
		fraction = fraction[:countDigits(fraction)]
		ok = len(strings.TrimRight(fraction, "0")) <= microDigits
	}
	return moment{micros: wall - int64(offset)*schema.MicrosPerSecond, clock: len(text) > isoDateLength, zoned: zoned}, ok
}

// matchMoment reads a date in one of the patterns, then maybe a time of day.
func matchMoment(text string, patterns ...string) (m moment, ok bool) {
	for _, pattern := range patterns {
		days, rest, ok := matchDate(text, pattern)
		if ok && rest != "" {
			m, ok = scanClock(rest)
		}
		if ok {
			m.micros += days * schema.MicrosPerDay
			return m, true
		}
		m = moment{}
	}
	return m, false
}

// scanClock reads what follows a date: an ISO time, but the hour may have one digit and be followed by AM or PM.
func scanClock(text string) (moment, bool) {
	if text = strings.TrimPrefix(text, ","); text == "" || text[0] != ' ' && text[0] != 'T' {
		return moment{}, false
	}
	text = strings.TrimLeft(text[1:], " ")
	hour, text, ok := takeDigits(text, 1, 2)
	if half := text[max(len(text)-len("AM"), 0):]; strings.EqualFold(half, "AM") || strings.EqualFold(half, "PM") {
		text, ok = strings.TrimSpace(text[:len(text)-len(half)]), ok && hour >= 1 && hour <= 12
		if hour %= 12; half[0]|0x20 == 'p' {
			hour += 12
		}
	}
	iso := append(make([]byte, 0, 64), "1970-01-01T"...)
	m, valid := scanISO(string(append(append(iso, byte('0'+hour/10), byte('0'+hour%10)), text...)))
	return m, ok && valid
}

// matchDate reads a date from the start of text. In a pattern, Y is a year of four digits and y of two; M and D are a
// month and a day of one or two digits, m and d of two; N is an English month's name; ~ is one of "/-."; _ is one or
// two of those, spaces or commas; and any other byte is itself.
func matchDate(text, pattern string) (days int64, rest string, ok bool) {
	var year, month, day int
	for i := range len(pattern) {
		switch symbol := pattern[i]; symbol {
		case 'Y':
			year, text, ok = takeDigits(text, 4, 4)
		case 'y':
			year, text, ok = takeDigits(text, 2, 2)
			year = 1900 + centuryPivot + (year+100-centuryPivot)%100
		case 'M':
			month, text, ok = takeDigits(text, 1, 2)
		case 'm':
			month, text, ok = takeDigits(text, 2, 2)
		case 'D':
			day, text, ok = takeDigits(text, 1, 2)
		case 'd':
			day, text, ok = takeDigits(text, 2, 2)
		case 'N':
			month, text, ok = takeMonthName(text)
		case '~':
			text, ok = takeAny(text, "/-.")
		case '_':
			text, ok = takeAny(text, "/-., ")
			text, _ = takeAny(text, ", ")
		default:
			text, ok = strings.CutPrefix(text, pattern[i:i+1])
		}
		if !ok {
			return 0, "", false
		}
	}
	if month < 1 || month > 12 || day < 1 || day > schema.DaysInMonth(year, month) {
		return 0, "", false
	}
	return schema.DaysOf(year, month, day), text, true
}

func takeDigits(text string, least, most int) (value int, rest string, ok bool) {
	at := 0
	for ; at < min(most, len(text)) && text[at]-'0' <= 9; at++ {
		value = value*10 + int(text[at]-'0')
	}
	return value, text[at:], at >= least
}

func takeAny(text, set string) (rest string, ok bool) {
	if text == "" || strings.IndexByte(set, text[0]) < 0 {
		return text, false
	}
	return text[1:], true
}

// takeMonthName takes a name, or its first three letters or more.
func takeMonthName(text string) (month int, rest string, ok bool) {
	length := 0
	for length < len(text) && (text[length]|0x20)-'a' < 26 {
		length++
	}
	for month := time.January; month <= time.December && length >= len("Jan"); month++ {
		if name := month.String(); length <= len(name) && strings.EqualFold(name[:length], text[:length]) {
			return int(month), text[length:], true
		}
	}
	return 0, text, false
}

// dateFormatParts gives the symbol and the part of a date for each word of a date_format, the longest first.
var dateFormatParts = []struct {
	word         string
	symbol, part byte
}{
	{"YYYY", 'Y', 'Y'}, {"YY", 'y', 'Y'}, {"MONTH", 'N', 'M'}, {"MMMM", 'N', 'M'}, {"MMM", 'N', 'M'}, {"MON", 'N', 'M'},
	{"MM", 'M', 'M'}, {"M", 'M', 'M'}, {"DD", 'D', 'D'}, {"D", 'D', 'D'},
}

// compileDateFormat turns a date_format into a pattern for matchDate. It drops a time of day, which needs no format.
func compileDateFormat(format string) (string, error) {
	const allParts = len("YMD")
	var pattern, parts []byte
	rest := strings.ToUpper(format)
next:
	for rest != "" && (len(parts) < allParts || !strings.Contains(rest, "H")) {
		for _, word := range dateFormatParts {
			if after, ok := strings.CutPrefix(rest, word.word); ok && !strings.Contains(string(parts), string(word.part)) {
				pattern, parts, rest = append(pattern, word.symbol), append(parts, word.part), after
				continue next
			}
		}
		switch after := strings.TrimLeft(rest, "/-., "); {
		case after != rest:
			pattern, rest = append(pattern, '_'), after
		case rest[0] > unicode.MaxASCII:
			pattern, rest = append(pattern, rest[0]), rest[1:]
		default:
			parts, rest = nil, ""
		}
	}
	if len(parts) != allParts {
		return "", invalid("format.date_format is %s; write the year (YYYY or YY), month (MM or MON) and day (DD) "+
			"once each, as in DD/MM/YYYY", quote(format))
	}
	if len(pattern) == allParts { // with no separators, only widths tell the parts apart
		return strings.NewReplacer("M", "m", "D", "d").Replace(string(pattern)), nil
	}
	return string(pattern), nil
}
