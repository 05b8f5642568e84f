package api_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/joinmap/joinmap/api"
	"github.com/joinmap/joinmap/schema"
)

// ladder lists users from the least able to the most: each may do all that those before may.
var ladder = []string{"nobody", "member", "stranger", "reader", "editor", "owner", "admin"}

// operations gives each operation a request that succeeds, in this order, and the first user of the ladder who may send it.
var operations = []struct{ name, line, body, enough string }{
	{"GetHealth", "GET /healthz", "", "nobody"},
	{"GetReadiness", "GET /readyz", "", "nobody"},
	{"GetOpenAPI", "GET /openapi.yaml", "", "nobody"},
	{"ListJobs", "GET /v1/jobs", "", "member"},
	{"ListSchemas", "GET /v1/schemas", "", "stranger"},

	{"GetSchema", "GET /v1/schemas/shop", "", "reader"},
	{"GetModel", "GET model", "", "reader"},
	{"ListTables", "GET tables", "", "reader"},
	{"GetTable", "GET tables/orders", "", "reader"},
	{"ListSchemaJoins", "GET joins", "", "reader"},
	{"ListJoins", "GET tables/orders/joins", "", "reader"},
	{"GetJoin", "GET tables/orders/joins/customer", "", "reader"},
	{"RunQuery", "POST query", `{"from":"orders","select":["total"]}`, "reader"},
	{"PutFormula", "PUT tables/orders/formulas/twice", `{"expression":"total * 2"}`, "editor"},
	{"ListFormulas", "GET tables/orders/formulas", "", "reader"},
	{"GetFormula", "GET tables/orders/formulas/twice", "", "reader"},
	{"DeleteFormula", "DELETE tables/orders/formulas/twice", "", "editor"},
	{"PutSchema", "PUT /v1/schemas/shop", `{"description":"new"}`, "editor"},
	{"PutTable", "PUT tables/extra", `{}`, "editor"},
	{"PutData", "PUT tables/extra/data", "n\n1\n", "editor"},
	{"AppendData", "POST tables/extra/data", "n\n2\n", "editor"},
	{"DeleteTable", "DELETE tables/extra", "", "editor"},
	{"CreateUpload", "POST uploads", "n\n1\n", "editor"},
	{"CreateLoad", "POST loads", `{}`, "editor"},
	{"PutJoin", "PUT tables/orders/joins/buyer", customerJoin, "editor"},
	{"DeleteJoin", "DELETE tables/orders/joins/buyer", "", "editor"},
	{"PutModel", "PUT model", `{"tables":{"orders":{},"customers":{}}}`, "editor"},

	{"PutGroup", "PUT /v1/groups/guests", `{}`, "admin"},
	{"GetGroup", "GET /v1/groups/guests", "", "admin"},
	{"ListGroups", "GET /v1/groups", "", "admin"},
	{"PutUser", "PUT /v1/users/guest", `{}`, "admin"},
	{"GetUser", "GET /v1/users/guest", "", "admin"},
	{"ListUsers", "GET /v1/users", "", "admin"},
	{"CreateToken", "POST /v1/users/guest/tokens", `{}`, "admin"},
	{"ListTokens", "GET /v1/users/guest/tokens", "", "admin"},
	{"GetToken", "GET /v1/users/guest/tokens/TOKEN", "", "admin"},
	{"DeleteToken", "DELETE /v1/users/guest/tokens/TOKEN", "", "admin"},

	{"PutUserGrant", "PUT grants/users/guest", `{"right":"view"}`, "owner"},
	{"GetUserGrant", "GET grants/users/guest", "", "owner"},
	{"ListUserGrants", "GET grants/users", "", "owner"},
	{"PutGroupGrant", "PUT grants/groups/guests", `{"right":"edit"}`, "owner"},
	{"GetGroupGrant", "GET grants/groups/guests", "", "owner"},
	{"ListGroupGrants", "GET grants/groups", "", "owner"},
	{"ListGrants", "GET grants", "", "owner"},
	{"DeleteUserGrant", "DELETE grants/users/guest", "", "owner"},
	{"DeleteGroupGrant", "DELETE grants/groups/guests", "", "owner"},
	{"GetJob", "GET /v1/jobs/JOB", "", "owner"},
	{"CancelJob", "DELETE /v1/jobs/JOB", "", "owner"},

	{"DeleteUser", "DELETE /v1/users/guest", "", "admin"},
	{"DeleteGroup", "DELETE /v1/groups/guests", "", "admin"},
	{"DeleteSchema", "DELETE /v1/schemas/shop?drop=true", "", "owner"},
}

func TestEachOperationRefusesTooLittleAndAdmitsEnough(t *testing.T) {
	admin := start(t, api.Config{})
	owner := admin.user("owner", "schema_manager", "")
	owner.fillShop()
	users := map[string]session{
		"nobody": admin.as(""), "member": admin.user("member", "", "edit"), "stranger": admin.user("stranger", "schema_manager", ""),
		"reader": admin.user("reader", "analyst", "view"), "editor": admin.user("editor", "schema_manager", "edit"),
		"owner": owner, "admin": admin,
	}
	// These have half of what an editor has.
	halves := []session{admin.user("unqualified", "analyst", "edit"), admin.user("viewer", "schema_manager", "view")}
	job, token := owner.await(owner.ok("PUT tables/late", `{}`, async)).ID, ""

	covered := map[string]bool{}
	for _, operation := range operations {
		covered[operation.name] = true
		line := strings.NewReplacer("JOB", job, "TOKEN", token).Replace(operation.line)
		before := admin.version()
		for _, name := range ladder {
			if name == operation.enough {
				break
			}
			refusal := users[name].call(line, operation.body)
			switch {
			case name == "nobody":
				refusal.fails(401, schema.CodeUnauthorized)
				admin.as("jm_unknown").call(line, operation.body).fails(401, schema.CodeUnauthorized)
			case strings.Contains(operation.line, "JOB"), name == "stranger" && operation.enough != "admin":
				refusal.fails(404, schema.CodeNotFound)
			default:
				refusal.fails(403, schema.CodeForbidden)
			}
		}
		if operation.enough == "editor" {
			for _, half := range halves {
				half.call(line, operation.body).fails(403, schema.CodeForbidden)
			}
		}
		if after := admin.version(); after != before {
			t.Errorf("%s: refusals moved the catalog from version %s to %s", operation.name, before, after)
		}
		if success := users[operation.enough].ok(line, operation.body); operation.name == "CreateToken" {
			token = *parse[schema.Token](success).ID
		}
	}
	for method := range reflect.TypeFor[api.ServerInterface]().Methods() {
		if !covered[method.Name] {
			t.Errorf("%s is not in this test", method.Name)
		}
	}
}

func TestOnlyManagersCreateSchemas(t *testing.T) {
	admin := startShop(t, api.Config{})
	analyst := admin.user("ann", "analyst", "")
	hidden := analyst.call("PUT /v1/schemas/shop", `{}`).fails(403, schema.CodeForbidden)
	if missing := analyst.call("PUT /v1/schemas/other", `{}`); missing.body != hidden.body {
		t.Errorf("a missing schema gives %s, and a hidden one %s", missing.body, hidden.body)
	}
	admin.user("Max", "schema_manager", "").call("PUT /v1/schemas/other", `{}`).is(201).has(`"owner":"Max"`)
}

func TestRevokingTakesEffectAtTheNextRequest(t *testing.T) {
	admin := startShop(t, api.Config{})
	for _, step := range []struct {
		line, body string
		status     int
	}{
		{"DELETE grants/groups/ann", "", 404},
		{"PUT /v1/users/ann", `{"groups":[]}`, 404},
		{"DELETE /v1/groups/ann", "", 404},
		{"PUT /v1/groups/ann", `{}`, 403},
		{"DELETE /v1/users/ann", "", 401},
	} {
		ann := admin.user("ann", "analyst", "view")
		ann.ok("GET tables", "")
		admin.ok(step.line, step.body)
		ann.call("GET tables", "").is(step.status)
	}
}

func TestNamesakesInheritNothing(t *testing.T) {
	admin := start(t, api.Config{})
	first := admin.user("max", "schema_manager", "")
	first.fillShop()
	job := first.await(first.ok("PUT tables/late", `{}`, async))
	admin.ok("DELETE /v1/users/max", "")
	second := admin.user("max", "schema_manager", "")
	first.call("GET /v1/schemas", "").is(401)
	second.call("GET /v1/schemas/shop", "").is(404)
	second.call("GET /v1/jobs/"+job.ID, "").is(404)

	reader := admin.user("ann", "analyst", "view")
	admin.ok("DELETE /v1/schemas/shop?drop=true", "")
	admin.fillShop()
	reader.call("GET /v1/schemas/shop", "").is(404)

	admin.ok("DELETE /v1/groups/ann", "")
	admin.ok("PUT /v1/groups/ann", `{"roles":["admin"]}`)
	reader.call("GET /v1/users", "").is(403)
}

func TestTheLastAdminStays(t *testing.T) {
	admin := start(t, api.Config{})
	own := "/v1/users/admin/tokens/" + *parse[schema.TokenList](admin.ok("GET /v1/users/admin/tokens", "")).Items[0].ID
	for _, line := range []string{"DELETE /v1/users/admin", "DELETE /v1/groups/admin", "PUT /v1/users/admin", "PUT /v1/groups/admin", "DELETE " + own} {
		admin.call(line, `{}`).fails(409, schema.CodeInUse)
	}
	admin.user("root", "admin", "").ok("DELETE "+own, "")
	admin.call("GET /v1/users", "").fails(401, schema.CodeUnauthorized)
}
