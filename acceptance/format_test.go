package acceptance

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

// testdata/format1 is a data folder in format 1, with every encoding and kind of table. Every later build must open
// it, so it is never written again.
func TestAFolderOfFormat1Opens(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata/format1")))
	s := startServer(t, "--data", folder)
	query := func(fields string) request {
		return request{http.MethodPost, "schemas/s/query", jsonType, "{" + fields + "}"}
	}
	const bySeller = `"from":"sales","select":["label","seller._LVL","count(*)"]`
	for _, step := range []struct {
		request
		want string
	}{
		{query(bySeller), `[["ANN",0,14],["BO",1,14],["CY",2,15],[null,null,28]]`},
		{query(`"from":"sales","select":["revenue","sum(huge)","max(rate)","count(distinct note)","count(*) filter (where paid)"]`),
			`[[11189517.50,70000000000000000000000000002415,6.9,70,35]]`},
		{query(`"from":"sales","select":["id","kind","note","at","wall"],"offset":67,"limit":1`),
			`[[300763000000000067,"é","note 67","2024-03-01T00:07:00Z","2024-03-01T12:00:00.000067"]]`},
		{query(`"from":"kinds","select":["kind","n"]`), `[["a",24],["z",1],["é",23],[null,23]]`},
		{query(`"from":"people","select":["hired"]`), `[["2020-01-31"],["2021-06-01"],[null]]`},
		{request{http.MethodGet, "users/ann", "", ""}, `"readers"`},
		{request{http.MethodGet, "schemas/s/grants/groups/readers", "", ""}, `"view"`},
		{request{http.MethodPost, "schemas/s/tables/staff/data", fileType, "id,boss,name\n9,3,Di\n"}, `"rows":4`},
		{query(bySeller), `[["ANN",0,14],["BO",1,14],["CY",2,15],["DI",3,14],[null,null,14]]`},
	} {
		step.path = "/v1/" + step.path
		got, err := s.send(step.request, adminToken)
		if check(t, err); !strings.Contains(strings.ReplaceAll(got.body, "\n", ""), step.want) {
			t.Errorf("%s %s: got %s, want %s", step.path, step.body, got.body, step.want)
		}
	}
}
