package provider

import (
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

var (
	idPath     = path.Root("id")
	namePath   = path.Root("name")
	statusPath = path.Root("status")
)

// changeSet holds the ids of the objects that this plan changes. Terraform plans an object after those that it
// refers to, so a join can see that its figures will change; outputs that show them would else be stale after apply.
type changeSet struct{ ids sync.Map }

func (c *changeSet) add(id string) { c.ids.Store(fold(id), true) }

func (c *changeSet) has(id string) bool {
	_, found := c.ids.Load(fold(id))
	return found
}

// ModifyPlan settles the computed attributes. The framework makes them unknown before it runs any plan modifier,
// so by itself it would plan an update for a mere respelling, and keep the status although a file has changed.
func (r *managed[M]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	diags := &resp.Diagnostics
	id := stringAt(ctx, req.Plan, namePath, diags)
	if r.container != "" {
		id = dotted(stringAt(ctx, req.Plan, path.Root(r.container), diags), id)
	}
	diags.Append(resp.Plan.SetAttribute(ctx, idPath, id)...)
	if r.plan != nil {
		r.plan(ctx, req, resp)
	}

	var status types.Object
	diags.Append(req.State.GetAttribute(ctx, statusPath, &status)...)
	diags.Append(resp.Plan.SetAttribute(ctx, statusPath, status)...)
	inputChanges := slices.ContainsFunc(r.inputs, func(input path.Path) bool {
		return r.session.changing.has(qualify(stringAt(ctx, req.Plan, input, diags).ValueString(), id.ValueString()))
	})
	if inputChanges || !resp.Plan.Raw.Equal(req.State.Raw) {
		diags.Append(resp.Plan.SetAttribute(ctx, statusPath, types.ObjectUnknown(status.AttributeTypes(ctx)))...)
		r.session.changing.add(id.ValueString())
	}
}

func dotted(container, name types.String) types.String {
	if container.IsUnknown() || name.IsUnknown() {
		return types.StringUnknown()
	}
	return types.StringValue(container.ValueString() + "." + name.ValueString())
}

// attributeSource is a configuration, a plan or a state.
type attributeSource interface {
	GetAttribute(ctx context.Context, at path.Path, target any) diag.Diagnostics
}

func stringAt(ctx context.Context, from attributeSource, at path.Path, diags *diag.Diagnostics) types.String {
	var value types.String
	diags.Append(from.GetAttribute(ctx, at, &value)...)
	return value
}
