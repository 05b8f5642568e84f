package engine

import "testing"

func TestCompareFindsEveryKindOfDifference(t *testing.T) {
	duck, err := OpenDuckDB("")
	if err != nil {
		t.Fatal(err)
	}
	defer duck.Close()
	for _, c := range []struct {
		kind, rows, sql string
		same            bool
	}{
		{"decimal(9,2)", `[[10.50],[-0.10],[0.00],[100.00]]`, "VALUES (10.5), (-0.1), (0), (100)", true},
		{"integer", `[[9007199254740993]]`, "SELECT 9007199254740992", false},
		{"integer", `[[1],[2]]`, "VALUES (2), (1)", false},
		{"integer", `[[1]]`, "VALUES (1), (1)", false},
		{"integer", `[[1]]`, "SELECT 1, 1", false},
		{"integer", `[[0]]`, "SELECT NULL", false},
		{"integer", `[[1]]`, "SELECT 1e0", false},
		{"string", `[["1"]]`, "SELECT 1", false},
		{"double", `[[0.3],["NaN"]]`, "VALUES (1e-1 + 2e-1), ('NaN'::DOUBLE)", true},
		{"double", `[[0.3]]`, "SELECT 3.00001e-1", false},
		{"double", `[["Infinity"]]`, "SELECT 1e308", false},
		{"timestamptz", `[["2024-01-01T01:00:00.5+01:00"]]`, "SELECT TIMESTAMPTZ '2024-01-01 00:00:00.5Z'", true},
		{"timestamp", `[["2024-01-01T00:00:00.000001"]]`, "SELECT TIMESTAMP '2024-01-01'", false},
	} {
		got, err := DecodeAnswer([]byte(`{"columns":[{"name":"v","type":"` + c.kind + `"}],"rows":` + c.rows + `}`))
		if err != nil {
			t.Fatal(err)
		}
		want, err := duck.Query(c.sql)
		if err != nil {
			t.Fatal(err)
		}
		if err := Compare(got, want); (err == nil) != c.same {
			t.Errorf("%s against %s: difference is %v, want same = %v", c.rows, c.sql, err, c.same)
		}
	}
}
