package explain

import "github.com/joinmap/joinmap/schema"

// offsetPattern matches the end of a time that has an offset. Its first group is the part before the offset.
const offsetPattern = `'(:[0-9][0-9]([.][0-9]+)?) ?([Zz]|UTC|[+-][0-9:]+)$'`

// convert writes a cast. Where the two databases' own casts differ from each other, or follow the session's time zone,
// it spells the rule out.
func (w *writer) convert(value string, from, to schema.Type) string {
	switch {
	case from.Kind == schema.String:
		return w.parse(call("trim", value), to)
	case to.Kind == schema.String:
		return w.format(value, from)
	case to.Kind == schema.Double:
		return toDouble(value, from)
	case from.Kind == schema.Double && to.Kind == schema.Decimal:
		return cast(cast(value, stringType), to)
	case to.Kind == schema.Boolean:
		return "(" + value + " <> 0)"
	case from.Kind == schema.Boolean:
		return cast("CAST("+value+" AS INTEGER)", to)
	case from.Kind == schema.TimestampTZ:
		return cast(inZone(w.zone, value), to)
	case to.Kind == schema.TimestampTZ && from.Kind == schema.Date:
		return w.startOfDay(cast(value, timestampType))
	case to.Kind == schema.TimestampTZ:
		return inZone(w.zone, value)
	}
	return cast(value, to)
}

// toDouble takes long decimals through text, since DuckDB's own cast rounds them twice.
func toDouble(value string, from schema.Type) string {
	const exactDigits = 15
	if from.Precision > exactDigits {
		value = cast(value, stringType)
	}
	return cast(value, doubleType)
}

// inZone turns an instant into the time on a zone's clock, or back.
func inZone(zone, value string) string { return call("timezone", quoteText(zone), unwrapped(value)) }

// startOfDay returns the first instant of a midnight, which may occur twice.
func (w *writer) startOfDay(midnight string) string {
	if w.zone == "UTC" {
		return inZone(w.zone, midnight)
	}
	return call("least", inZone(w.zone, midnight), inZone(w.zone, midnight+" - INTERVAL '1 second'")+" + INTERVAL '1 second'")
}

func (w *writer) parse(text string, to schema.Type) string {
	clock := call("regexp_replace", text, offsetPattern, quoteText(`\1`))
	switch to.Kind {
	case schema.Boolean:
		return fill("CASE WHEN lower({0}) IN ('true', 't', 'yes', 'y', 'on', '1') THEN TRUE WHEN lower({0}) IN ('false', 'f', 'no', 'n', 'off', '0') THEN FALSE END", text)
	case schema.Timestamp:
		return cast(clock, to)
	case schema.TimestampTZ:
		return fill("CASE WHEN {0} = {1} THEN {2} ELSE {3} END", clock, text,
			inZone(w.zone, cast(text, timestampType)), cast(call("regexp_replace", text, offsetPattern, quoteText(`\1\3`)), to))
	default:
		return cast(text, to)
	}
}

func (w *writer) format(value string, from schema.Type) string {
	switch from.Kind {
	case schema.Decimal:
		return cast(cast(value, widest(from)), stringType)
	case schema.Double:
		return fill("replace(replace(regexp_replace({0}, '[.]0$', ''), 'inf', 'Infinity'), 'nan', 'NaN')", cast(value, stringType))
	case schema.TimestampTZ:
		clock := inZone(w.zone, value)
		offset := "extract(epoch FROM " + clock + " - " + inZone("UTC", value) + ")"
		return fill("({0} || CASE WHEN {1} < 0 THEN '-' ELSE '+' END || "+
			"regexp_replace(CAST(TIME '00:00' + abs({1}) * INTERVAL '1 second' AS VARCHAR), '(:00)+$', ''))", cast(clock, stringType), offset)
	default:
		return cast(value, stringType)
	}
}
