package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

var comparisons = []string{"=", "<>", "!=", "≠", "<", "<=", "≤", ">", ">=", "≥"}

// filterOperands maps each operator of a filter to the attribute that holds its operand, if it has one.
var filterOperands = func() map[string]string {
	operands := map[string]string{
		"like": "value", "contains": "value", "starts_with": "value", "ends_with": "value",
		"in": "values", "not_in": "values", "between": "values",
		"is_null": "", "is_not_null": "", "first_version": "", "last_version": "",
	}
	for _, op := range comparisons {
		operands[op] = "value"
	}
	return operands
}()

var joinKind = kind{
	name:        "join",
	description: "A left outer, to-one join from a child table to a parent.",
	container:   "child",
	idExample:   "shop.orders.customer",
	inputs:      []path.Path{path.Root("child"), path.Root("parent")},
	attributes: map[string]schema.Attribute{
		"child": addressAttribute("The id of the child table.", "schema", "table"),
		"parent": schema.StringAttribute{
			Required:      true,
			Description:   "The id of the parent table, or its name if it is in the child's schema.",
			Validators:    []validator.String{tableReference},
			PlanModifiers: []planmodifier.String{keepSpelling{home: "child"}},
		},
		"conditions": schema.ListNestedAttribute{
			Required:    true,
			Description: "Tests that read `child op parent`, and must all hold.",
			Validators:  []validator.List{listvalidator.NoNullValues(), hasEquality{}},
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"child":       requiredString("A column of the child."),
				"op":          optionalString("A comparison; = if omitted.", stringvalidator.OneOf(comparisons...)),
				"parent":      requiredString("A column of the parent."),
				"ignore_case": optionalBool("Whether strings match in any case."),
				"open_ended":  optionalBool("Whether a null parent value passes this range condition."),
			}},
		},
		"filters": schema.ListNestedAttribute{
			Optional:    true,
			Description: "Tests of parent rows. They never drop a child row.",
			Validators:  []validator.List{listvalidator.NoNullValues()},
			NestedObject: schema.NestedAttributeObject{
				Validators: []validator.Object{hasOperand{}},
				Attributes: map[string]schema.Attribute{
					"column": requiredString("A column of the parent."),
					"op":     requiredString("The test.", stringvalidator.OneOf(slices.Sorted(maps.Keys(filterOperands))...)),
					"value":  optionalString("The operand of a comparison or a text test, read as the column's type."),
					"values": optionalStrings("The operands of in, not_in and between."),
				},
			},
		},
		"on_multiple": optionalString("What a child row with several parents gets; error if omitted.",
			stringvalidator.OneOf("error", "first", "last", "none")),
	},
	status: map[string]schema.Attribute{
		"child_rows":     computedCount("All rows of the child."),
		"matched":        computedCount("Child rows with a parent."),
		"null_keys":      computedCount("Child rows with a null key."),
		"orphans":        computedCount("Child rows with a key but no parent."),
		"orphan_samples": schema.ListAttribute{Computed: true, ElementType: types.StringType, Description: "The keys of some orphans."},
	},
}

// hasEquality refuses conditions of which none is, or may turn out to be, an equality.
type hasEquality struct{}

func (hasEquality) Description(context.Context) string {
	return `A join needs at least one condition whose op is "=", or omitted.`
}

func (v hasEquality) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (v hasEquality) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	for _, condition := range req.ConfigValue.Elements() {
		op, _ := condition.(types.Object).Attributes()["op"].(types.String)
		// An op that is no comparison is null, unknown, or reported by its own validator.
		if op.ValueString() == "=" || !slices.Contains(comparisons, op.ValueString()) {
			return
		}
	}
	resp.Diagnostics.AddAttributeError(req.Path, "No equality condition", v.Description(ctx))
}

// hasOperand refuses a filter that lacks the operand of its operator, or has another.
type hasOperand struct{}

func (hasOperand) Description(context.Context) string {
	return "A filter has value or values, as its op needs."
}

func (v hasOperand) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (hasOperand) ValidateObject(_ context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	filter := req.ConfigValue.Attributes()
	op, _ := filter["op"].(types.String)
	needed, known := filterOperands[op.ValueString()]
	if !known {
		return
	}
	for _, name := range []string{"value", "values"} {
		switch operand := filter[name]; {
		case name == needed && operand.IsNull():
			resp.Diagnostics.AddAttributeError(req.Path, "Missing operand", fmt.Sprintf("A filter with the op %s needs %s.", op, name))
		case name != needed && !operand.IsNull() && !operand.IsUnknown():
			resp.Diagnostics.AddAttributeError(req.Path.AtName(name), "Unused operand", fmt.Sprintf("A filter with the op %s takes no %s.", op, name))
		}
	}
}
