package source

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/joinmap/joinmap/schema"
)

func digits(r *rand.Rand, most int) string {
	text := make([]byte, 1+r.IntN(most))
	for i := range text {
		text[i] = byte('0' + r.IntN(10))
	}
	if len(text) > 1 {
		text[0] = byte('1' + r.IntN(9))
	}
	return string(text)
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

var cellMakers = []func(*rand.Rand) string{
	func(r *rand.Rand) string { return oneOf(r, "", "-") + digits(r, 9) },
	func(r *rand.Rand) string { return oneOf(r, "", "-") + digits(r, 20) },
	func(r *rand.Rand) string { return oneOf(r, "", "-") + digits(r, 6) + "." + digits(r, 4) },
	func(r *rand.Rand) string { return digits(r, 10) + "." + digits(r, 10) },
	func(r *rand.Rand) string { return digits(r, 5) + "," + digits(r, 4) },
	func(r *rand.Rand) string { return digits(r, 3) + oneOf(r, "e", ".5e-", ".E+") + digits(r, 2) },
	func(r *rand.Rand) string { return string(schema.AppendDate(nil, r.Int64N(400))) },
	func(r *rand.Rand) string { return string(schema.AppendTimestamp(nil, r.Int64N(1e15), nil)) },
	func(r *rand.Rand) string { return fmt.Sprintf("%d/%d/2024", 1+r.IntN(28), 1+r.IntN(12)) },
	func(r *rand.Rand) string { return oneOf(r, "true", "False", "tRUE") },
	func(r *rand.Rand) string {
		return oneOf(r, "", "NA", " ", " 5 ", "007", "5.", "1.2.3", "-", "1970-02-30", "1:2", "1.0_1", "01e1", "0.0e0")
	},
	func(r *rand.Rand) string {
		var text strings.Builder
		for range r.IntN(30) {
			text.WriteString(oneOf(r, "a", "é", " ", ",", ";", "\t", "\"", "\n", "\r\n", "-", "\x0e"))
		}
		return text.String()
	},
}

// randomColumn is mostly of one kind, with nulls, and maybe a few cells of another.
func randomColumn(r *rand.Rand, rows int) []string {
	common, rare := cellMakers[r.IntN(len(cellMakers))], cellMakers[r.IntN(len(cellMakers))]
	cells := make([]string, rows)
	for i := range cells {
		switch {
		case r.IntN(2*rows) == 0:
			cells[i] = rare(r)
		case r.IntN(10) > 0:
			cells[i] = common(r)
		}
	}
	return cells
}

// slowly converts a column with no splitter, no guess and no fast path. It returns nil if the load must fail.
func slowly(name string, cells []string, pointWins bool) []string {
	column := textColumn{format: new(textFormat)}
	for _, cell := range cells {
		if cell != "" {
			column.observe(cell, place{}, pointWins)
		}
	}
	if doubt, _ := column.ambiguity(); doubt != nil {
		return nil
	}
	plan := column.plan()
	texts := []string{name + " " + plan.typ.String()}
	for _, cell := range cells {
		switch value, ok := plan.parse(cell); {
		case !ok:
			return nil
		case value.Null || cell == "":
			texts = append(texts, "∅")
		default:
			texts = append(texts, plan.typ.Format(value, nil))
		}
	}
	return texts
}

func TestAnswersDoNotDependOnSplitting(t *testing.T) {
	loaded := 0
	const seeds = 300
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows, delimiter, lineBreak := 1+r.IntN(500), oneOf(r, ",", ";", "\t"), oneOf(r, "\n", "\r\n", "\r")
		lines, want, fails := slices.Repeat([]string{"x"}, rows+1), slices.Repeat([]string{"x"}, rows+1), false
		want[0] = "x string"
		for c := range 1 + r.IntN(4) {
			name, cells := fmt.Sprint("c", c), randomColumn(r, rows)
			for i, cell := range append([]string{name}, cells...) {
				if strings.ContainsAny(cell, delimiter+"\r\n") || strings.HasPrefix(strings.TrimLeft(cell, " "), `"`) || r.IntN(10) == 0 {
					cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
				}
				lines[i] += delimiter + cell
			}
			texts := slowly(name, cells, delimiter == ",")
			fails = fails || texts == nil
			for i, text := range texts {
				want[i] += "|" + text
			}
		}
		request := Request{Files: writeFiles(t, "csv", strings.Join(lines, lineBreak))}
		first := load(request, usual)
		if !fails {
			loaded++
			check(t, first, strings.Join(want, "\n"))
		} else if !strings.HasPrefix(first, "! bad_row") && !strings.HasPrefix(first, "! invalid") {
			t.Errorf("the load should fail, but gave:\n%.500s", first)
		}
		for range 3 {
			request.SegmentRows, request.FirstRow = 1<<r.IntN(9), r.IntN(100)
			check(t, load(request, tuning{1 + r.IntN(4), 1 << r.IntN(12), 0}), first)
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	if loaded < seeds/2 {
		t.Errorf("only %d of %d files could be loaded", loaded, seeds)
	}
}

func FuzzCSV(f *testing.F) {
	for _, text := range []string{
		"a,b\n1,2.5\n\"x\"\"\n\",-3e2\n", "Title\r\n\r\nd;n\r\n31.01.2024;1.234,50\r\n;;\r\n", "\ufeffa\n1/2/24 3:04 PM\n2024-01-01T00:00Z",
		"# c\n,a|b\t\n \"1\" ,(2.5)|NA\n", "a,b\n9223372036854775808,3 Jan 2024\n0.000000000000000001,2024-02-29\n",
	} {
		f.Add(text, uint8(0))
	}
	types := []string{"unknown", "integer", "decimal(18,2)", "double", "date", "timestamptz", "boolean"}
	files := writeFiles(f, "csv", "")
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		if err := os.WriteFile(files[0].Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		request := Request{Files: files, Previous: parseColumns(t, "a "+types[int(choice)%len(types)])}
		whole, split := load(request, usual), load(request, tuning{1, 1 + int(choice)/16, 0})
		if whole != split || strings.HasPrefix(whole, "! internal") || !utf8.ValidString(whole) {
			t.Errorf("whole:\n%s\nsplit:\n%s", whole, split)
		}
	})
}
