package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/joinmap/joinmap/schema"
	"github.com/joinmap/joinmap/schema/expr"
)

const (
	rowNumber     = "row_number() OVER ()"
	evaluatedOnce = "MATERIALIZED " // so that every use sees the same numbers
	unionAll      = "\nUNION ALL\n"
)

var (
	integerType   = schema.Type{Kind: schema.Integer}
	doubleType    = schema.Type{Kind: schema.Double}
	stringType    = schema.Type{Kind: schema.String}
	timestampType = schema.Type{Kind: schema.Timestamp}
)

// selection is a SELECT. Empty clauses are left out.
type selection struct {
	columns       []string
	from          string
	where, having string
	groupBy       int // how many of the first columns
	orderBy       []string
	paging        string
}

func (s selection) String() string {
	positions := make([]string, s.groupBy)
	for i := range positions {
		positions[i] = strconv.Itoa(i + 1)
	}
	sql := "SELECT " + strings.Join(s.columns, ",\n  ")
	for _, clause := range [][2]string{
		{"FROM ", s.from}, {"WHERE ", unwrapped(s.where)}, {"GROUP BY ", strings.Join(positions, ", ")}, {"HAVING ", s.having},
		{"ORDER BY ", strings.Join(s.orderBy, ", ")}, {"", s.paging},
	} {
		if clause[1] != "" {
			sql += "\n" + clause[0] + clause[1]
		}
	}
	return sql
}

func paging(limit, offset int) string {
	var clauses []string
	if limit != expr.NoLimit {
		clauses = append(clauses, "LIMIT "+strconv.Itoa(limit))
	}
	if offset > 0 {
		clauses = append(clauses, "OFFSET "+strconv.Itoa(offset))
	}
	return strings.Join(clauses, " ")
}

// nested encloses a SELECT, and indents it. Line breaks within quoted names are left alone; strings have none.
func nested(sql string) string {
	var out strings.Builder
	var quote byte
	out.WriteString("(\n  ")
	for _, c := range []byte(sql) {
		switch out.WriteByte(c); {
		case c == '\n' && quote == 0:
			out.WriteString("  ")
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return out.String() + "\n)"
}

// unwrapped drops the parentheses around a value. A value starts with one only if all of it is enclosed.
func unwrapped(value string) string {
	if strings.HasPrefix(value, "(") {
		return value[1 : len(value)-1]
	}
	return value
}

func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

// all returns the conjunction of the conditions that are not empty.
func all(conditions ...string) string {
	return strings.Join(slices.DeleteFunc(conditions, func(c string) bool { return c == "" }), " AND ")
}

// when returns a value that is null unless a condition, which may be empty, holds.
func when(condition, value string) string {
	if condition == "" {
		return value
	}
	return "CASE WHEN " + condition + " THEN " + value + " END"
}

// fill puts args in place of {0}, {1} and so on.
func fill(template string, args ...string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(template, "{")
		if out.WriteString(before); !found {
			return out.String()
		}
		out.WriteString(args[after[0]-'0'])
		template = after[len("0}"):]
	}
}

// inCodePointOrder makes a value compare as it does in joinmap, whatever the database's locale.
func inCodePointOrder(value string, t schema.Type) string {
	if t.Kind == schema.String {
		return "(" + value + ` COLLATE "C")`
	}
	return value
}

func compare(left, operator, right string, t schema.Type) string {
	if operator != "=" && operator != "<>" {
		left = inCodePointOrder(left, t)
	}
	return left + " " + operator + " " + right
}

func sortKey(value string, t schema.Type, descending bool) string {
	if value = unwrapped(inCodePointOrder(value, t)); descending {
		value += " DESC"
	}
	return value + " NULLS LAST"
}

func typeName(t schema.Type) string {
	switch t.Kind {
	case schema.Integer, schema.Unknown:
		return "BIGINT"
	case schema.Double:
		return "DOUBLE PRECISION"
	case schema.String:
		return "VARCHAR"
	default:
		return strings.ToUpper(t.String())
	}
}

func cast(value string, t schema.Type) string {
	return "CAST(" + unwrapped(value) + " AS " + typeName(t) + ")"
}

func nullOf(t schema.Type) string { return cast("NULL", t) }

// widest returns the decimal of t's scale with the most digits.
func widest(t schema.Type) schema.Type { return schema.DecimalType(schema.MaxPrecision, t.Scale) }

// quoteName replaces a zero byte, which no database's names hold and at which clients would cut the statement short.
func quoteName(name string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(name, `"`, `""`), "\x00", "\uFFFD") + `"`
}

// quoteText gives a literal that means the same whether or not the database takes backslashes for escapes, and that
// holds no control character.
func quoteText(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\\' || r == '\'':
			out.WriteString(string(r) + string(r))
		case r == 0 || r > unicode.MaxASCII && unicode.IsControl(r):
			fmt.Fprintf(&out, "' || chr(%d) || E'", r)
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return "(E'" + out.String() + "')"
}

// literal returns a value as it is written beside another, from which it takes its width.
func literal(v schema.Value, t schema.Type) string {
	const shortDigits = 18
	text := t.Format(v, nil)
	switch {
	case v.Null || t.Kind == schema.Unknown:
		return nullOf(t)
	case t.Kind == schema.String:
		return quoteText(text)
	case t.Kind == schema.Boolean:
		return strings.ToUpper(text)
	case t.IsTime():
		return timeLiteral(int64(v.Int.Lo), t, text)
	case t.Kind == schema.Double || len(text) > shortDigits:
		return cast(quoteText(text), t)
	case v.Int.Hi < 0:
		return "(" + text + ")"
	}
	return text
}

// timeLiteral counts from 1970 before the year 1, which databases spell differently.
func timeLiteral(n int64, t schema.Type, text string) string {
	days, clock := n, int64(0)
	if t.Kind != schema.Date {
		days, clock = schema.SplitTimestamp(n)
	}
	if days >= schema.DaysOf(1, 1, 1) {
		return typeName(t) + " " + quoteText(text)
	}
	early := fmt.Sprintf("(DATE '1970-01-01' - %d)", -days)
	if t.Kind != schema.Date {
		early = "(" + early + " + " + interval(strconv.FormatInt(clock, 10), "microsecond") + ")"
	}
	if t.Kind == schema.TimestampTZ {
		return inZone("UTC", early)
	}
	return early
}
