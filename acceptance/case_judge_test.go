package acceptance

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	// tolerance is how far a ~number may be off: relative to it, or to 1 if that is larger.
	tolerance = 1e-6
	// approximateKey turns ~1.5 into JSON, as {"~":1.5}.
	approximateKey = "~"
)

var (
	stringOrApproximate = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|~-?[0-9.]+`)
	unicodeEscape       = regexp.MustCompile(`\\u[0-9a-fA-F]{4}`)
)

// judge returns the first way in which got is not as expected.
func (want expectation) judge(got answer) error {
	if want.statuses == nil && got.status/100 != 2 {
		return fmt.Errorf("want success, got %d", got.status)
	}
	if want.statuses != nil && !slices.Contains(want.statuses, strconv.Itoa(got.status)) {
		return fmt.Errorf("want status %s, got %d", strings.Join(want.statuses, " or "), got.status)
	}
	for _, pattern := range want.patterns() {
		wanted, err := decodeExactly(stringOrApproximate.ReplaceAllStringFunc(pattern, approximateAsJSON))
		if err != nil {
			return fmt.Errorf("the case's own %s: %w", pattern, err)
		}
		if body, err := decodeExactly(got.body); err != nil || !matches(body, wanted) {
			return fmt.Errorf("want %s", pattern)
		}
	}
	plain := unicodeEscape.ReplaceAllStringFunc(got.body, func(escape string) string {
		code, _ := strconv.ParseInt(escape[2:], 16, 32)
		return string(rune(code))
	})
	for _, text := range want.has {
		if !strings.Contains(plain, text) {
			return fmt.Errorf("want the text %q", text)
		}
	}
	for _, text := range want.lacks {
		if strings.Contains(plain, text) {
			return fmt.Errorf("do not want the text %q", text)
		}
	}
	return nil
}

// patterns returns the JSON objects that the body must match.
func (want expectation) patterns() []string {
	patterns := slices.Clone(want.fields)
	if want.code != "" {
		patterns = append(patterns, fmt.Sprintf(`{"code":%q}`, want.code))
	}
	if slices.Equal(want.rows, []string{"none"}) {
		patterns = append(patterns, `{"rows":[]}`)
	} else if want.rows != nil {
		patterns = append(patterns, `{"rows":[`+strings.Join(want.rows, ",")+`]}`)
	}
	return patterns
}

func approximateAsJSON(token string) string {
	if number, ok := strings.CutPrefix(token, "~"); ok {
		return fmt.Sprintf(`{%q:%s}`, approximateKey, number)
	}
	return token
}

// decodeExactly decodes JSON and keeps every digit of its numbers.
func decodeExactly(text string) (value any, err error) {
	if !json.Valid([]byte(text)) {
		return nil, fmt.Errorf("%q is not one JSON value", text)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// matches reports whether got equals want, but for fields that want does not name.
func matches(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		if near, ok := want[approximateKey].(json.Number); ok {
			number, ok := got.(json.Number)
			a, _ := number.Float64()
			b, _ := near.Float64()
			return ok && math.Abs(a-b) <= tolerance*max(math.Abs(b), 1)
		}
		object, ok := got.(map[string]any)
		for name, wanted := range want {
			if field, found := object[name]; !found || !matches(field, wanted) {
				return false
			}
		}
		return ok
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, matches)
	case json.Number:
		number, _ := got.(json.Number)
		a, ok := new(big.Rat).SetString(number.String())
		b, _ := new(big.Rat).SetString(want.String())
		return ok && a.Cmp(b) == 0
	}
	return got == want
}

func TestJudgeTellsRightFromWrong(t *testing.T) {
	for _, example := range []struct {
		lines  string
		status int
		body   string
		right  bool
	}{
		{"", 204, "", true},
		{"", 500, "", false},
		{"> [0.30,null,\"~1\"]", 200, `{"rows":[[0.3,null,"~1"]]}`, true},
		{"> [9007199254740993]", 200, `{"rows":[[9007199254740992]]}`, false},
		{"> [1]", 200, `{"rows":[["1"]]}`, false},
		{"> [1]", 200, `{"rows":[[1],[1]]}`, false},
		{"> [1]", 200, `{"rows":[[1]]} and a failure`, false},
		{"> [1]\n> [2]", 200, `{"rows":[[2],[1]]}`, false},
		{"> [null]", 200, `{"rows":[[[]]]}`, false},
		{"> none", 200, `{"rows":[]}`, true},
		{"> none", 200, `{"rows":null}`, false},
		{"> [~1.5]", 200, `{"rows":[[1.5000001]]}`, true},
		{"> [~1.5]", 200, `{"rows":[[1.50001]]}`, false},
		{"> [~0]", 200, `{"rows":[[null]]}`, false},
		{`~ {"a":{"b":1}}`, 200, `{"a":{"b":1,"c":2}}`, true},
		{`~ {"a":null}`, 200, `{}`, false},
		{"+ a<b", 200, `"a\u003cb"`, true},
		{"+ x", 200, "y", false},
		{"- y", 200, "y", false},
		{"! 409|422 invalid", 422, `{"code":"invalid"}`, true},
		{"! 422 invalid", 422, `{"code":"bad_row"}`, false},
		{"! 404", 200, "", false},
	} {
		cases, err := parseCases("=== example\nGET tables\n" + example.lines)
		check(t, err)
		if err := cases[0].steps[0].want.judge(answer{example.status, example.body}); (err == nil) != example.right {
			t.Errorf("%q against %d %s: got %v", example.lines, example.status, example.body, err)
		}
	}
}
