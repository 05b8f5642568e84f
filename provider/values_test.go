package provider

import (
	"encoding/json"
	"testing"
)

func TestJSONSurvivesTerraformValues(t *testing.T) {
	for _, text := range []string{
		`null`, `{}`, `[]`, `""`, `false`, `0.1`, `-9007199254740993`, `1234567890123456789012345678.9012345678`,
		`{"a":[1,"1",true,null],"b":{"c":[]}}`,
	} {
		value, err := fromJSON(t.Context(), []byte(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if back, err := toJSON(value); err != nil || string(back) != text {
			t.Errorf("%s came back as %s (%v)", text, back, err)
		}
	}
}

func TestOperandsReadAsTerraformWritesThem(t *testing.T) {
	for operand, want := range map[string]string{`"a\"b"`: `a"b`, `""`: "", `9007199254740993`: "9007199254740993", `true`: "true"} {
		if got := operandText(json.RawMessage(operand)); got == nil || *got != want {
			t.Errorf("%s: want %q, got %v", operand, want, got)
		}
	}
	if operandText(nil) != nil || operandText(json.RawMessage("null")) != nil {
		t.Error("an absent operand must be null")
	}
}
