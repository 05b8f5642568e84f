package differential

import (
	"fmt"
	"strings"
)

var textType = valueType{kind: text}

// fragment draws a constant that strings often hold.
func (g *generator) fragment() expr { return g.constant(textType, oneOf(g.dice, syllables...), false) }

// pattern draws a pattern for like, by putting wildcards into a value that e may take.
func (d dice) pattern(e expr) string {
	var pattern strings.Builder
	pattern.WriteString(oneOf(d, "", "%"))
	letters := []rune(d.likely(e))
	for _, letter := range letters[:min(len(letters), d.between(1, 8))] {
		switch {
		case d.chance(20):
			pattern.WriteString(oneOf(d, "%", "_"))
		case strings.ContainsRune(`%_\`, letter):
			pattern.WriteString(`\` + string(letter))
		default:
			pattern.WriteRune(letter)
		}
	}
	return pattern.String() + oneOf(d, "", "%", "%")
}

func (g *generator) like(kind) (expr, bool) {
	e := g.expr(text)
	if g.chance(25) {
		return alike(booleanType, oneOf(g.dice, "starts_with", "ends_with", "contains")+"({0}, {1})", e, oneOf(g.dice, g.fragment(), g.leaf(text))), true
	}
	test := "({0} " + oneOf(g.dice, "like", "like", "not like", "ilike", "not ilike") + " {1}"
	return compose(booleanType, test+")", test+` ESCAPE '\')`, e, g.constant(textType, g.pattern(e), false)), true
}

func (g *generator) textFunction(kind) (expr, bool) {
	e, n := g.expr(text), g.between(-2, 5)
	switch function := oneOf(g.dice, "lower", "upper", "reverse", "trim", "ltrim", "rtrim", "left", "right",
		"substring", "substring", "replace", "repeat", "split_part", "lpad", "rpad"); function {
	case "trim", "ltrim", "rtrim":
		return alike(textType, function+oneOf(g.dice, "({0})", "({0}, {1})"), e, g.fragment()), true
	case "left", "right", "repeat":
		return alike(textType, fmt.Sprintf("%s({0}, %d)", function, n), e), true
	case "substring":
		count := g.between(0, 4)
		sql := fmt.Sprintf("substring({0}, %d, %d)", max(n, 1), max(0, count+min(n, 1)-1))
		return compose(textType, fmt.Sprintf(oneOf(g.dice, "substr({0}, %d, %d)", "substring({0} from %d for %d)"), n, count), sql, e), true
	case "replace":
		return alike(textType, "replace({0}, {1}, {2})", e, g.fragment(), g.leaf(text)), true
	case "split_part":
		return alike(textType, fmt.Sprintf("split_part({0}, {1}, %d)", n), e, g.fragment()), n != 0
	case "lpad", "rpad":
		return alike(textType, fmt.Sprintf("%s({0}, %d, {1})", function, n), e, g.fragment()), true
	default:
		return alike(textType, function+"({0})", e), true
	}
}

// concatenation leaves out doubles and zoned times, which DuckDB spells in its own way.
func (g *generator) concatenation(kind) (expr, bool) {
	e := g.expr(text, text, boolean, integer, decimal, date, timestamp)
	e.sql = "(" + g.convert(e, e.valueType) + ")::VARCHAR"
	if g.chance(25) {
		return compose(textType, "cast({0} as string)", "{0}", e), true
	}
	return alike(textType, oneOf(g.dice, "({0} || {1})", "({1} || {0})", "concat({0}, {1})", "concat_ws('-', {1}, {0})"), e, g.expr(text)), true
}
