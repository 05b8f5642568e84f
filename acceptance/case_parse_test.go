package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// testCase is a named run of steps. The package comment describes their text.
type testCase struct {
	name  string
	steps []step
}

type step struct {
	line int
	text string
	data string // the CSV of a load or an append
	want expectation
}

// expectation is what the lines after a request say of its answer.
type expectation struct {
	statuses   []string // none: any 2xx
	code       string
	rows       []string // none: not checked
	fields     []string
	has, lacks []string
}

var setupVerbs = []string{"user", "as", "restart"}

func parseCases(text string) ([]testCase, error) {
	var cases []testCase
	for index, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		name, isTitle := strings.CutPrefix(line, "=== ")
		switch {
		case strings.TrimSpace(line) == "" || line[0] == '#':
		case isTitle && slices.ContainsFunc(cases, func(c testCase) bool { return c.name == name }):
			return nil, fmt.Errorf("line %d: a second case named %q", index+1, name)
		case isTitle:
			cases = append(cases, testCase{name: name})
		case len(cases) == 0 || !cases[len(cases)-1].addLine(index+1, line):
			return nil, fmt.Errorf("line %d belongs to no request", index+1)
		}
	}
	return cases, nil
}

// addLine starts a step or extends the last one, and reports whether the line has a place.
func (c *testCase) addLine(number int, line string) bool {
	if !strings.ContainsAny(line[:1], " |>~+-!") {
		c.steps = append(c.steps, step{line: number, text: line})
		return true
	}
	if len(c.steps) == 0 {
		return false
	}
	last := &c.steps[len(c.steps)-1]
	rest := strings.TrimPrefix(line[1:], " ")
	switch want := &last.want; line[0] {
	case ' ':
		last.text += line
	case '|':
		last.data += rest + "\n"
	case '>':
		want.rows = append(want.rows, rest)
	case '~':
		want.fields = append(want.fields, rest)
	case '+':
		want.has = append(want.has, rest)
	case '-':
		want.lacks = append(want.lacks, rest)
	case '!':
		statuses, code, _ := strings.Cut(rest, " ")
		want.statuses, want.code = strings.Split(statuses, "|"), code
	}
	return !slices.Contains(setupVerbs, strings.Fields(last.text)[0])
}

func TestStrayLinesInCaseFilesAreRefused(t *testing.T) {
	for _, text := range []string{
		"GET tables",
		"=== a\n> [1]",
		"=== a\nrestart\n! 404",
		"=== a\nGET tables\n=== a\nGET tables",
	} {
		if _, err := parseCases(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
