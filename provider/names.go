package provider

import (
	"context"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// fold returns the form in which the server compares names.
func fold(name string) string { return strings.ToLower(name) }

// qualify returns a table's name as schema.table. A bare name lies in the schema of the object with the given id.
func qualify(table, id string) string {
	if strings.Contains(table, ".") {
		return table
	}
	home, _, _ := strings.Cut(id, ".")
	return home + "." + table
}

// addressAttribute is a part of an object's id, made of the given parts with dots between.
// Changing more than its case replaces the object.
func addressAttribute(description string, parts ...string) schema.StringAttribute {
	pattern := regexp.MustCompile(`^[^.]+` + strings.Repeat(`\.[^.]+`, len(parts)-1) + `$`)
	return schema.StringAttribute{
		Required:    true,
		Description: description + " Changing it replaces the resource.",
		Validators: []validator.String{
			stringvalidator.RegexMatches(pattern, "must have the form "+strings.ToUpper(strings.Join(parts, "."))+", and names have no dots"),
		},
		PlanModifiers: []planmodifier.String{keepSpelling{}, stringplanmodifier.RequiresReplace()},
	}
}

var tableReference = stringvalidator.RegexMatches(regexp.MustCompile(`^([^.]+\.)?[^.]+$`), "must have the form TABLE or SCHEMA.TABLE")

// keepSpelling plans no change when the configuration and the state name the same object.
// Semantic equality cannot do that, as it never runs during planning.
type keepSpelling struct {
	// home, for the name of a table, is the attribute that starts with the schema of a bare name.
	home string
}

func (keepSpelling) Description(context.Context) string {
	return "Another spelling of the same name is no change."
}

func (k keepSpelling) MarkdownDescription(ctx context.Context) string { return k.Description(ctx) }

func (k keepSpelling) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if req.StateValue.IsNull() || req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	configured, stored := req.ConfigValue.ValueString(), req.StateValue.ValueString()
	if k.home != "" {
		home := stringAt(ctx, req.State, path.Root(k.home), &resp.Diagnostics).ValueString()
		configured, stored = qualify(configured, home), qualify(stored, home)
	}
	if fold(configured) == fold(stored) {
		resp.PlanValue = req.StateValue
	}
}
