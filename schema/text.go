package schema

import (
	"cmp"
	"strconv"
	"time"
)

// Format returns a value as answers show it, without quotes. A timestamptz is shown in zone, or in UTC if that is nil.
func (t Type) Format(v Value, zone *time.Location) string {
	if v.Null || t.Kind == Unknown {
		return "null"
	}
	switch n := int64(v.Int.Lo); t.Kind {
	case Boolean:
		return strconv.FormatBool(n != 0)
	case Double:
		return string(AppendDouble(nil, v.Float))
	case String:
		return v.String
	case Date:
		return string(AppendDate(nil, n))
	case Timestamp:
		return string(AppendTimestamp(nil, n, nil))
	case TimestampTZ:
		return string(AppendTimestamp(nil, n, cmp.Or(zone, time.UTC)))
	default:
		return string(AppendDecimal(nil, v.Int, t.Scale))
	}
}
