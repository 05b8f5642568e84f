package api_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/api"
	"github.com/joinmap/joinmap/schema"
)

const sellerJoin = `{"parent":"payroll.people","conditions":[{"child":"customer_id","parent":"id"}]}`

// secrets are the texts that only those who may view the schema payroll should ever be shown.
var secrets = []string{"payroll", "people", "salary", "70707070707", "badges"}

// startTwoSchemas makes shop read payroll in every way that it can, and payroll read shop.
func startTwoSchemas(t *testing.T) session {
	admin := startShop(t, api.Config{})
	admin.ok("PUT /v1/schemas/payroll", `{}`)
	admin.ok("PUT /v1/schemas/payroll/tables/people/data", "id,salary\n1,70707070707\n")
	admin.ok("PUT /v1/schemas/payroll/tables/badges/data", "holder\n1\n")
	admin.ok("PUT /v1/schemas/payroll/tables/badges/joins/owner", `{"parent":"shop.customers","conditions":[{"child":"holder","parent":"id"}]}`)
	admin.ok("PUT tables/orders/joins/seller", sellerJoin)
	admin.ok("PUT tables/orders/formulas/cost", `{"expression":"seller.salary"}`)
	admin.ok("PUT tables/orders/formulas/doubled", `{"expression":"cost * 2"}`)
	admin.ok("PUT tables/orders/formulas/spent", `{"expression":"sum(cost)"}`)
	admin.ok("PUT tables/orders/joins/by_cost", `{"parent":"customers","conditions":[{"child":"cost","parent":"id"}]}`)
	admin.ok("PUT tables/staff", `{"alias_of":"payroll.people"}`)
	admin.ok("PUT tables/copies", `{"alias_of":"orders"}`)
	admin.ok("PUT tables/totals", `{"query":{"from":"orders","select":["sum(doubled) as n"]}}`)
	return admin
}

func TestAQueryNeedsViewOnEverySchemaThatItReads(t *testing.T) {
	admin := startTwoSchemas(t)
	reader := admin.user("ann", "analyst", "view")
	queries := []string{
		`{"from":"orders","select":["seller.id"]}`,
		`{"from":"orders","select":["count(*)"],"where":"seller.id is null"}`,
		`{"from":"orders","select":["total"],"order_by":["cost"]}`,
		`{"from":"orders","select":["doubled"]}`,
		`{"from":"orders","select":["spent"]}`,
		`{"from":"orders","select":["by_cost.name"]}`,
		`{"from":"copies","select":["cost"]}`,
		`{"from":"staff","select":["count(*)"]}`,
		`{"from":"totals","select":["count(*)"]}`,
		`{"select":["sum(totals.n)"]}`,
	}
	for _, query := range queries {
		reader.call("POST query", query).fails(403, schema.CodeForbidden).lacks(secrets...)
		reader.call("POST query?explain=true", query).fails(403, schema.CodeForbidden).lacks(secrets...)
	}
	reader.wantRows(`{"from":"orders","select":["customer.name","sum(total)"]}`, `[["Ann",10],["Bo",50]]`)
	for _, query := range []string{
		`{"from":"orders","select":["seller.salar"]}`, `{"from":"orders","select":["peeple.id"]}`, `{"from":"peeple","select":["id"]}`,
		`{"select":["count(*)"]}`, `{"select":["customers.name"]}`,
	} {
		reader.call("POST query", query).lacks(secrets...)
	}

	admin.ok("PUT /v1/schemas/payroll/grants/users/ann", `{"right":"view"}`)
	for _, query := range queries {
		reader.ok("POST query", query)
	}
}

func TestAHiddenSchemaFailsLikeAMissingOne(t *testing.T) {
	editor := startTwoSchemas(t).user("ed", "schema_manager", "edit")
	for _, request := range [][2]string{
		{"GET /v1/schemas/payroll/tables/people", ""},
		{"POST query", `{"from":"payroll.people","select":["id"]}`},
		{"POST query", `{"from":"orders","select":["payroll.people.id"]}`},
		{"PUT tables/orders/joins/mine", sellerJoin},
		{"PUT tables/mine", `{"alias_of":"payroll.people"}`},
		{"PUT tables/mine", `{"query":{"from":"payroll.people","select":["id"]}}`},
	} {
		rename := strings.NewReplacer("payroll", "nowhere").Replace
		hidden, missing := editor.call(request[0], request[1]), editor.call(rename(request[0]), rename(request[1]))
		if hidden.status < 400 || rename(hidden.body) != missing.body {
			t.Errorf("%s: hidden gives %s, missing gives %s", request, hidden.body, missing.body)
		}
	}
}

func TestNoListOrMessageShowsAHiddenSchema(t *testing.T) {
	admin := startTwoSchemas(t)
	editor := admin.user("ed", "schema_manager", "edit")
	admin.call("PUT tables/customers/data", "id,name\n1,Ann\n1,Bo\n").is(422)
	for _, path := range []string{"/v1/schemas", "tables", "tables/orders", "tables/customers", "joins", "tables/orders/joins", "tables/orders/formulas"} {
		editor.ok("GET "+path, "").lacks(secrets...).lacks("cost", "doubled", "staff", "totals")
	}
	for _, path := range []string{"model", "tables/staff", "tables/totals", "tables/orders/joins/seller", "tables/orders/formulas/doubled"} {
		editor.call("GET "+path, "").fails(403, schema.CodeForbidden).lacks(secrets...)
	}
	for _, request := range [][2]string{
		{"PUT tables/orders/formulas/mine", `{"expression":"cost"}`},
		{"PUT tables/orders/formulas/mine", `{"expression":"seller.id"}`},
		{"PUT tables/mine", `{"alias_of":"staff"}`},
		{"PUT tables/mine", `{"query":{"from":"totals","select":["n"]}}`},
		{"PUT tables/orders/joins/mine", `{"parent":"staff","conditions":[{"child":"total","parent":"id"}]}`},
		{"PUT tables/orders/joins/mine", `{"parent":"customers","conditions":[{"child":"cost","parent":"id"}]}`},
	} {
		if refusal := editor.call(request[0], request[1]).lacks(secrets...); refusal.status/100 != 4 {
			t.Errorf("%s: got %d, want a refusal", request, refusal.status)
		}
	}

	editor.ok("DELETE tables/orders/joins/customer", "")
	editor.ok("DELETE tables/orders/joins/by_cost", "")
	editor.ok("PUT tables/customers/data?dry_run=build", "id,name\n1,Ann\n").lacks(secrets...)
	editor.call("DELETE tables/customers", "").fails(409, schema.CodeInUse).lacks(secrets...)
	editor.call("PUT tables/customers/data", "id,name\n1,Ann\n1,Bo\n").fails(422, schema.CodeMultipleMatches).lacks(secrets...)
	editor.ok("GET tables/customers", "").lacks(secrets...)
	admin.ok("GET joins", "").has(`"child":"payroll.badges"`, `"name":"seller"`)
}

func TestOnlyAdminsNameSourceFiles(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "rates.csv"), []byte("n\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	admin := startShop(t, api.Config{SourceDirs: []string{folder}})
	editor := admin.user("ed", "schema_manager", "edit")
	const table = `{"source":{"path":"rates.csv"}}`
	editor.call("PUT tables/rates", table).fails(403, schema.CodeForbidden)
	editor.call("PUT tables/rates", `{"source":{"path":"missing.csv"}}`).fails(403, schema.CodeForbidden)
	admin.ok("PUT tables/rates", table)
	editor.ok("POST loads", `{"tables":["rates"],"mode":"full"}`)
	editor.wantRows(`{"from":"rates","select":["n"]}`, `[[1]]`)
}

func TestAFailureShowsNoValueOfAHiddenSchema(t *testing.T) {
	admin := startTwoSchemas(t)
	editor := admin.user("ed", "schema_manager", "edit")
	admin.ok("PUT tables/orders/formulas/parsed", `{"expression":"cast(case when total > 100 then 'x' || cast(cost as string) end as integer)"}`)
	for _, request := range [][2]string{
		{"POST tables/customers/data", "id,name\n70707070707,a\n70707070707,b\n"},
		{"POST tables/orders/data", "customer_id,total\n1,101\n"},
	} {
		editor.call(request[0], request[1]).is(422).lacks(secrets...)
		admin.call(request[0], request[1]).is(422).has("70707070707")
		for _, table := range parse[schema.TableList](editor.ok("GET tables", "")).Items {
			if message := table.Status.LastError; message != nil && strings.Contains(*message, "70707070707") {
				t.Errorf("%s shows %s", *table.Name, *message)
			}
		}
	}
}

func TestAHierarchyNeedsViewOnWhatItsJoinReads(t *testing.T) {
	admin := startTwoSchemas(t)
	admin.ok("PUT tables/orders/joins/above", `{"parent":"orders","conditions":[{"child":"cost","parent":"total"}]}`)
	reader := admin.user("ann", "analyst", "view")
	for _, selected := range []string{"_LVL", "_LEAF", "above.total", "ancestor_at(total, 0)", "descendant_of(total, 10)"} {
		query := `{"from":"orders","select":["` + selected + `"]}`
		admin.ok("POST query", query)
		reader.call("POST query", query).fails(403, schema.CodeForbidden)
	}
}
