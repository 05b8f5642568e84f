package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/joinmap/joinmap/api/client"
	"github.com/joinmap/joinmap/schema"
)

// maxPadding is the width to which a column is padded at most, so that one huge value does not widen every line.
const maxPadding = 120

// printTable prints an answer in the json format as aligned columns, with numbers to the right.
func printTable(out io.Writer, answer io.Reader) error {
	var result client.QueryResult
	if err := json.NewDecoder(answer).Decode(&result); err != nil {
		return err
	}
	var header []string
	var isNumber []bool
	for _, column := range result.Columns {
		columnType, err := schema.ParseType(column.Type)
		header, isNumber = append(header, printable(column.Name, "")), append(isNumber, err == nil && columnType.IsNumber())
	}
	lines := [][]string{header, make([]string, len(header))}
	for _, row := range result.Rows {
		if len(row) != len(header) {
			return fmt.Errorf("a row has %d values for %d columns", len(row), len(header))
		}
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = string(value) // numbers keep every digit
			if value[0] == '"' {
				if err := json.Unmarshal(value, &cells[i]); err != nil {
					return err
				}
			}
			cells[i] = printable(cells[i], "")
		}
		lines = append(lines, cells)
	}
	widths := make([]int, len(header))
	for i := range widths {
		for _, cells := range lines {
			widths[i] = max(widths[i], min(uniseg.StringWidth(cells[i]), maxPadding))
		}
		lines[1][i] = strings.Repeat("-", widths[i])
	}
	buffered := bufio.NewWriter(out)
	for _, cells := range lines {
		for i, cell := range cells {
			padding := strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(cell), 0))
			if isNumber[i] {
				cells[i] = padding + cell
			} else if i < len(cells)-1 {
				cells[i] = cell + padding
			}
		}
		fmt.Fprintln(buffered, strings.Join(cells, "  "))
	}
	return buffered.Flush()
}

// printable escapes the characters that a terminal would act on, but for those in keep.
func printable(text, keep string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && !strings.ContainsRune(keep, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
