package api_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/api"
	"github.com/joinmap/joinmap/schema"
)

type anyPage struct {
	Items      []map[string]any `json:"items"`
	NextCursor string           `json:"next_cursor"`
}

// listAll walks a collection an item at a time, and returns one field of each.
func listAll(s session, path, field string) (values []string) {
	s.t.Helper()
	for cursor := ""; ; {
		page := parse[anyPage](s.ok("GET "+path+"?limit=1"+cursor, ""))
		if len(page.Items) != 1 {
			s.t.Fatalf("%s: a page has %d items", path, len(page.Items))
		}
		values = append(values, page.Items[0][field].(string))
		if page.NextCursor == "" {
			return values
		}
		cursor = "&cursor=" + page.NextCursor
	}
}

func TestEveryCollectionIsPaged(t *testing.T) {
	admin := startShop(t, api.Config{})
	admin.ok("GET tables/orders/formulas", "").has(`{"items":[]}`)
	admin.user("Bo", "analyst", "view")
	admin.ok("PUT /v1/schemas/Zoo", `{}`)
	admin.ok("PUT tables/orders/joins/Buyer", customerJoin)
	admin.ok("PUT tables/orders/formulas/b", `{"expression":"total"}`)
	admin.ok("PUT tables/orders/formulas/A", `{"expression":"sum(total)"}`)
	admin.ok("PUT grants/users/bo", `{"right":"edit"}`)
	for _, c := range []struct{ path, field, want string }{
		{"/v1/schemas", "name", "shop Zoo"},
		{"tables", "name", "customers orders"},
		{"joins", "child", "shop.orders shop.orders"},
		{"tables/orders/joins", "name", "Buyer customer"},
		{"tables/orders/formulas", "name", "A b"},
		{"grants", "right", "view edit"},
		{"grants/users", "user", "Bo"},
		{"grants/groups", "group", "Bo"},
		{"/v1/users", "name", "admin Bo"},
		{"/v1/groups", "name", "admin Bo"},
	} {
		if got := listAll(admin, c.path, c.field); !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %v, want %s", c.path, got, c.want)
		}
	}

	cursor := parse[anyPage](admin.ok("GET tables/orders/formulas?limit=1", "")).NextCursor
	admin.ok("DELETE tables/orders/formulas/a", "")
	admin.ok("GET tables/orders/formulas?cursor="+cursor, "").has(`"name":"b"`)
}

func TestBadRequestsAreProblems(t *testing.T) {
	admin := startShop(t, api.Config{UploadBytes: 100})
	before := admin.version()
	for _, c := range []struct {
		line, body string
		status     int
		code       schema.Code
		names      string
	}{
		{"GET /nowhere", "", 404, "not_found", "/openapi.yaml"},
		{"PUT /v1/groups/g/members", `{}`, 404, "not_found", "members"},
		{"PUT /v1/schemas//tables/t", `{}`, 404, "not_found", "no path"},
		{"PATCH tables/orders", `{}`, 405, "method_not_allowed", "PUT"},
		{"GET tables?limit=many", "", 400, "bad_request", "limit"},
		{"GET tables?limit=0", "", 400, "bad_request", "1000"},
		{"GET tables?cursor=*", "", 400, "bad_request", "next_cursor"},
		{"PUT model?drop=true", "", 400, "bad_request", "JSON object"},
		{"PUT model?drop=true", `null`, 400, "bad_request", "JSON object"},
		{"PUT tables/t", `{} {}`, 400, "bad_request", "byte 3"},
		{"PUT tables/t", `{"exclude":["a"`, 400, "bad_request", "not valid JSON"},
		{"PUT tables/t", "{\"alias_of\":\"\xff\"}", 400, "bad_request", "UTF-8"},
		{"PUT tables/t", `{"exclude":[],"exclude":[]}`, 400, "bad_request", "twice"},
		{"PUT tables/t", `{"Exclude":[]}`, 422, "invalid", "exclude, format"},
		{"PUT tables/t", `{"columns":[{"name":"a","typ":"date"}]}`, 422, "invalid", "/columns/0/typ"},
		{"PUT tables/t", `{"columns":{}}`, 422, "invalid", "/columns in the body must be an array"},
		{"PUT tables/a%2Fb", `{}`, 422, "invalid", "slash"},
		{"POST query", `{"select":["1"],"limit":1e99}`, 422, "invalid", "whole number"},
		{"POST query", `{"params":{"p":` + strings.Repeat("[", 20_000), 400, "bad_request", "depth"},
		{"POST query?format=pdf", `{}`, 422, "invalid", "csv"},
		{"POST loads", `{"mode":"fast"}`, 422, "invalid", "full"},
		{"PUT tables/t/data?format=pdf", "a\n", 422, "invalid", "parquet"},
		{"PUT tables/t/data", strings.Repeat("a\n", 51), 413, "too_large", "100 B"},
		{"PUT /v1/groups/g", `{"roles":["root"]}`, 422, "invalid", "schema_manager"},
		{"PUT /v1/users/u", `{"groups":["ghosts"]}`, 422, "invalid", "ghosts"},
		{"PUT /v1/users/a%0Ab", `{}`, 422, "invalid", "printable"},
		{"POST /v1/users/admin/tokens", `{"token":"mine"}`, 422, "invalid", "chooses"},
		{"POST /v1/users/ghost/tokens", `{}`, 404, "not_found", "ghost"},
		{"PUT grants/users/ghost", `{"right":"view"}`, 404, "not_found", "ghost"},
		{"PUT grants/users/admin", `{"right":"own"}`, 422, "invalid", "view or edit"},
	} {
		admin.call(c.line, c.body).fails(c.status, c.code).has(c.names)
	}
	admin.call("PUT tables/t/data", "--x\n", "Content-Type: multipart/form-data; boundary=x").fails(400, schema.CodeBadRequest)

	// These bodies are of unknown length.
	admin.send(admin.request("POST uploads", io.MultiReader(strings.NewReader(strings.Repeat("a\n", 51))))).fails(413, schema.CodeTooLarge)
	admin.send(admin.request("POST query", io.MultiReader(strings.NewReader(strings.Repeat(" ", 16<<20+1))))).fails(413, schema.CodeTooLarge)
	if after := admin.version(); after != before {
		t.Errorf("the catalog moved from version %s to %s", before, after)
	}
}
