package expr

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joinmap/joinmap/schema"
)

const (
	monthNames = "January February March April May June July August September October November December"
	dayNames   = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
	// nameWidth is the longest of those, to which PostgreSQL pads them.
	nameWidth  = 9
	shortWidth = 3
)

// formatFields lists the fields of to_char, each before any that it starts with.
var formatFields = []struct {
	code, function string
	width          int
	names          string // in place of the numbers from 1
}{
	{"YYYY", "year", 4, ""}, {"YY", "year", 2, ""}, {"IYYY", "isoyear", 4, ""}, {"IW", "week", 2, ""}, {"ID", "isodow", 1, ""},
	{"Q", "quarter", 1, ""}, {"MM", "month", 2, ""}, {"DDD", "doy", 3, ""}, {"DD", "day", 2, ""},
	{"HH24", "hour", 2, ""}, {"MI", "minute", 2, ""}, {"SS", "second", 2, ""},
	{"MONTH", "month", nameWidth, monthNames}, {"MON", "month", shortWidth, monthNames},
	{"DAY", "isodow", nameWidth, dayNames}, {"DY", "isodow", shortWidth, dayNames},
}

// toChar writes PostgreSQL's to_char of a time, with a constant format, in terms of other functions.
func (b *binder) toChar(value, format operand) *Expr {
	clock := b.made(b.argument(value, ParamClock))
	if clock.isNull() || format.isNull() {
		return null(stringType)
	}
	parts, hasField := []*Expr{}, false
	for rest := b.constantText(format); rest != ""; {
		b.spend(termWeight)
		var text string
		switch r, size := utf8.DecodeRuneInString(rest); {
		case unicode.IsLetter(r):
			var field *Expr
			field, rest = b.formatField(clock, rest, format.at)
			parts, hasField = append(parts, field), true
			continue
		case r == '"':
			text, rest, _ = strings.Cut(rest[size:], `"`)
		default:
			text, rest = rest[:size], rest[size:]
		}
		parts = append(parts, textLiteral(text).expr())
	}
	switch {
	case !hasField:
		b.fail(format.at, "the format has no field; write one such as 'YYYY-MM'")
	case len(parts) == 1:
		return parts[0]
	}
	return b.function("||", stringType, parts...)
}

// formatField binds the field at the start of a format.
func (b *binder) formatField(clock operand, format string, at int) (text *Expr, rest string) {
	startsWith := func(code string) bool { return len(format) >= len(code) && strings.EqualFold(format[:len(code)], code) }
	padded := !startsWith("FM")
	if !padded {
		format = format[len("FM"):]
	}
	codes := make([]string, len(formatFields))
	for i, field := range formatFields {
		if codes[i] = field.code; !startsWith(field.code) {
			continue
		}
		written, rest := format[:len(field.code)], format[len(field.code):]
		number := b.scalar(field.function, []operand{clock})
		if field.names != "" {
			names := textLiteral(styledNames(field.names, written, field.width, padded)).expr()
			return b.function("split_part", stringType, names, textLiteral(",").expr(), number), rest
		}
		switch field.code {
		case "SS":
			number = b.cast(b.function("floor", doubleType, number), integerType)
		case "YY":
			number = b.function("mod", integerType, number, integer(100))
		}
		if text = b.cast(number, stringType); padded {
			width := integer(int64(field.width))
			if strings.HasSuffix(field.code, "YYY") { // lpad would cut a longer year
				width = b.function("greatest", integerType, width, b.function("length", integerType, text))
			}
			text = b.function("lpad", stringType, text, width, textLiteral("0").expr())
		}
		return text, rest
	}
	b.fail(at, "no field starts at %s; use %s, and double quotes around other letters", quoted(format), strings.Join(codes, ", "))
	return nil, ""
}

// styledNames joins names with commas, cut or padded to width, in the case in which their code is written.
func styledNames(names, code string, width int, padded bool) string {
	list := strings.Fields(names)
	for i, name := range list {
		if padded {
			name += strings.Repeat(" ", width)
		}
		list[i] = name[:min(len(name), width)]
	}
	switch joined := strings.Join(list, ","); code {
	case strings.ToUpper(code):
		return strings.ToUpper(joined)
	case strings.ToLower(code):
		return strings.ToLower(joined)
	default:
		return joined
	}
}

// dateFields lists the fields of to_date, in the order of make_date's arguments.
var dateFields = []string{"YYYY", "MM", "DD"}

// toDate writes PostgreSQL's to_date, for a constant format of fixed-width numbers, in terms of other functions.
func (b *binder) toDate(value, format operand) *Expr {
	text, layout := b.as(value, schema.String), strings.ToUpper(b.constantText(format))
	parts, others := make([]*Expr, len(dateFields)), layout
	for i, field := range dateFields {
		before, after, found := strings.Cut(layout, field)
		if !found {
			parts[i] = integer(1)
			continue
		}
		args := []*Expr{text, integer(int64(utf8.RuneCountInString(before) + 1))}
		if after != "" { // the last field takes the rest, so that no digit is dropped
			args = append(args, integer(int64(len(field))))
		}
		parts[i], others = b.cast(b.function("substring", stringType, args...), integerType), strings.Replace(others, field, "-", 1)
	}
	// Casts ignore spaces, so a space between fields would let a field of one digit shift the others unnoticed.
	if !strings.Contains(layout, dateFields[0]) || strings.ContainsFunc(others, func(r rune) bool { return !unicode.IsPunct(r) }) {
		b.fail(format.at, "the format takes only punctuation, YYYY and perhaps MM and DD, once each, as in 'DD/MM/YYYY'")
	}
	return b.function("make_date", dateType, parts...)
}
