package source

import (
	"math"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/joinmap/joinmap/internal/vector"
	"github.com/joinmap/joinmap/schema"
)

const (
	uint64Digits = 20
	// maxDecimalDigits is that of a 256-bit decimal, the widest that writers make.
	maxDecimalDigits = 76
	uuidBytes        = 16
	float16Bytes     = 2
	int96Bytes       = 12
)

// parquetColumn says how a top-level field is stored, and what it means.
type parquetColumn struct {
	leaf        int // its place among a row group's chunks
	physical    format.Type
	width       int // the bytes of each value, if they are fixed
	optional    bool
	isText      bool // its bytes are its values
	unsupported bool
	typ         schema.Type
	// interpret turns physical values into those of typ, in place. If nil, they are so already.
	interpret func(*vector.Vector) *misfit
	// asText is set for timestamps in nanoseconds. It is used instead of interpret for a column of strings.
	asText func(*vector.Vector) *misfit
}

var physicalWidths = map[format.Type]int{format.Int32: 4, format.Int64: 8, format.Int96: int96Bytes, format.Float: 4, format.Double: 8}

func describeColumn(element format.SchemaElement, leaf int) parquetColumn {
	if !isLeaf(element) || element.RepetitionType.V == format.Repeated {
		return parquetColumn{unsupported: true}
	}
	c := parquetColumn{leaf: leaf, physical: element.Type.V, width: physicalWidths[element.Type.V]}
	c.optional = element.RepetitionType.V == format.Optional
	if c.physical == format.FixedLenByteArray {
		c.width = int(element.TypeLength.V)
	}
	c.unsupported = !c.setType(logicalType(element)) || c.physical == format.FixedLenByteArray && c.width < 1
	return c
}

// logicalType returns an element's annotation, which old writers give as a converted type. nil is none.
func logicalType(element format.SchemaElement) any {
	if element.LogicalType.Value != nil {
		return element.LogicalType.Value
	}
	if !element.ConvertedType.Valid {
		return nil
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := element.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: element.Scale.V, Precision: element.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{IsSigned: true}
	default:
		return converted
	}
}

func (c *parquetColumn) isBinary() bool {
	return c.physical == format.ByteArray || c.physical == format.FixedLenByteArray
}

// setType reports whether the annotation is supported, and suits the physical type.
func (c *parquetColumn) setType(logical any) bool {
	integers := c.physical == format.Int32 || c.physical == format.Int64
	binary := c.isBinary()
	switch logical := logical.(type) {
	case nil:
		return c.setPhysicalType()
	case *format.NullType:
		c.interpret = func(v *vector.Vector) *misfit { setNulls(v, schema.Type{}, v.Len()); return nil }
		return true
	case *format.StringType, *format.EnumType, *format.JsonType:
		return binary && c.setPhysicalType()
	case *format.IntType:
		c.setIntegerType(logical.IsSigned)
		return integers
	case *format.DecimalType:
		return (integers || binary) && c.setDecimalType(int(logical.Precision), int(logical.Scale))
	case *format.DateType:
		c.typ.Kind, c.interpret = schema.Date, dates
		return integers
	case *format.TimeType:
		unit := unitOf(logical.Unit)
		c.typ.Kind, c.interpret = schema.String, func(v *vector.Vector) *misfit { return timesOfDay(v, unit) }
		return integers && unit != 0
	case *format.TimestampType:
		c.setTimestampType(unitOf(logical.Unit), logical.IsAdjustedToUTC)
		return c.physical == format.Int64 && unitOf(logical.Unit) != 0
	case *format.UUIDType:
		c.typ.Kind, c.interpret = schema.String, uuids
		return binary && c.width == uuidBytes
	case *format.Float16Type:
		c.typ.Kind, c.interpret = schema.Double, float16s
		return binary && c.width == float16Bytes
	}
	return false
}

func (c *parquetColumn) setPhysicalType() bool {
	switch c.physical {
	case format.Boolean:
		c.typ.Kind = schema.Boolean
	case format.Int32, format.Int64:
		c.typ.Kind = schema.Integer
	case format.Int96:
		c.setFineTimestampType(int96Instant, false)
	case format.Float, format.Double:
		c.typ.Kind = schema.Double
	case format.ByteArray, format.FixedLenByteArray:
		c.typ.Kind, c.interpret, c.isText = schema.String, checkText, true
	default:
		return false
	}
	return true
}

func (c *parquetColumn) setIntegerType(signed bool) {
	switch c.typ.Kind = schema.Integer; {
	case signed:
	case c.physical == format.Int64:
		c.typ, c.interpret = schema.DecimalType(uint64Digits, 0), uint64s
	default:
		c.interpret = func(v *vector.Vector) *misfit {
			for i := range v.Ints {
				v.Ints[i] &= math.MaxUint32
			}
			return nil
		}
	}
}

func (c *parquetColumn) setDecimalType(precision, scale int) bool {
	t := schema.DecimalType(precision, scale)
	c.typ, c.interpret = t, func(v *vector.Vector) *misfit { return decimals(v, t) }
	if precision > schema.MaxPrecision {
		c.typ, c.interpret = schema.Type{Kind: schema.String}, func(v *vector.Vector) *misfit { return decimalTexts(v, scale) }
		return c.isBinary() && precision <= maxDecimalDigits && scale >= 0 && scale <= precision
	}
	return precision >= 1 && scale >= 0 && scale <= precision
}

func (c *parquetColumn) setTimestampType(unit time.Duration, utc bool) {
	if unit == time.Nanosecond {
		c.setFineTimestampType(nanosInstant, utc)
		return
	}
	c.typ, c.interpret = timestampType(utc), func(v *vector.Vector) *misfit { return timestamps(v, unit) }
}

func (c *parquetColumn) setFineTimestampType(read instantReader, utc bool) {
	c.typ = timestampType(utc)
	c.interpret = func(v *vector.Vector) *misfit { return fineTimestamps(v, read, utc) }
	c.asText = func(v *vector.Vector) *misfit { return fineTimestampTexts(v, read, utc) }
}

func timestampType(utc bool) schema.Type {
	if utc {
		return schema.Type{Kind: schema.TimestampTZ}
	}
	return schema.Type{Kind: schema.Timestamp}
}

func unitOf(unit format.TimeUnit) time.Duration {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.Millisecond
	case *format.MicroSeconds:
		return time.Microsecond
	case *format.NanoSeconds:
		return time.Nanosecond
	}
	return 0
}
