package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tolerance is the relative error allowed between doubles, which the engines add up in different orders.
const tolerance = 1e-9

// Answer is a query's result. A cell is nil, a bool, an Exact, a float64, a string or a time.Time in UTC.
type Answer struct {
	Columns []Column // only in joinmap's answers
	Rows    [][]any
}

// Column is a column of joinmap's answer.
type Column struct{ Name, Type string }

// Kind is the column's type, less a decimal's precision and scale.
func (c Column) Kind() string {
	kind, _, _ := strings.Cut(c.Type, "(")
	return kind
}

// Exact is an integer or a decimal, with every digit but the zeros that end its fraction.
type Exact string

func exactOf(text string) Exact {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return Exact(text)
}

var timeLayouts = map[string]string{"date": time.DateOnly, "timestamp": "2006-01-02T15:04:05", "timestamptz": time.RFC3339}

// Cell reads a value of the column from joinmap's text for it, or returns nil for nil.
func (c Column) Cell(value any) (any, error) {
	if value == nil {
		return nil, nil
	}
	switch text := fmt.Sprint(value); c.Kind() {
	case "string":
		return text, nil
	case "boolean":
		return strconv.ParseBool(text)
	case "integer", "decimal":
		return exactOf(text), nil
	case "double":
		return strconv.ParseFloat(text, 64)
	default:
		instant, err := time.Parse(timeLayouts[c.Kind()], text)
		return instant.UTC(), err
	}
}

// NewAnswer reads, in place, rows that hold joinmap's text for each value.
func NewAnswer(columns []Column, rows [][]any) (answer Answer, err error) {
	for _, row := range rows {
		if len(row) != len(columns) {
			return Answer{}, fmt.Errorf("a row has %d values for %d columns", len(row), len(columns))
		}
		for i, column := range columns {
			if row[i], err = column.Cell(row[i]); err != nil {
				return Answer{}, fmt.Errorf("column %s: %w", column.Name, err)
			}
		}
	}
	return Answer{columns, rows}, nil
}

// DecodeJSON decodes body, and keeps every digit of its numbers.
func DecodeJSON(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// DecodeAnswer reads an answer in joinmap's default format.
func DecodeAnswer(body []byte) (Answer, error) {
	var raw Answer
	if err := DecodeJSON(body, &raw); err != nil {
		return Answer{}, fmt.Errorf("decode joinmap's answer: %w", err)
	}
	return NewAnswer(raw.Columns, raw.Rows)
}

// Compare returns the first difference between joinmap's answer and DuckDB's, order included.
func Compare(joinmap, duckDB Answer) error {
	for i := range min(len(joinmap.Rows), len(duckDB.Rows)) {
		if !slices.EqualFunc(joinmap.Rows[i], duckDB.Rows[i], sameCell) {
			return fmt.Errorf("row %d differs: joinmap has %s and DuckDB %s (of %d and %d rows)",
				i+1, formatRow(joinmap.Rows[i]), formatRow(duckDB.Rows[i]), len(joinmap.Rows), len(duckDB.Rows))
		}
	}
	if len(joinmap.Rows) != len(duckDB.Rows) {
		return fmt.Errorf("joinmap has %d rows and DuckDB %d", len(joinmap.Rows), len(duckDB.Rows))
	}
	return nil
}

func sameCell(a, b any) bool {
	x, xIsDouble := a.(float64)
	y, yIsDouble := b.(float64)
	if !xIsDouble || !yIsDouble {
		return a == b
	}
	return x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y))
}

func formatRow(row []any) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		switch v := cell.(type) {
		case nil:
			cells[i] = "null"
		case string:
			cells[i] = strconv.Quote(v)
		case float64:
			cells[i] = strconv.FormatFloat(v, 'e', -1, 64)
		case time.Time:
			cells[i] = v.Format(time.RFC3339Nano)
		default:
			cells[i] = fmt.Sprint(v)
		}
	}
	return "[" + strings.Join(cells, ", ") + "]"
}

// Head prints the first rows of the answer.
func (a Answer) Head(rows int) string {
	text := fmt.Sprintf("%d rows", len(a.Rows))
	for _, row := range a.Rows[:min(rows, len(a.Rows))] {
		text += "\n  " + formatRow(row)
	}
	return text
}
