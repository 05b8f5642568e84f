package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/joinmap/joinmap/api/client"
)

// model is a resource's state as a struct M. Its Read and Write share one conversion from the API's answer.
// Computed attributes need framework types, which can be unknown; the others are plain, with nil for null.
type model[M any] interface {
	FullName() string
	// Read returns the object as the server has it now.
	Read(ctx context.Context, api *client.Client) (M, error)
	// Write makes the server hold this model, and returns the new state. With no prior state, it only creates.
	Write(ctx context.Context, api *client.Client, prior *M) (M, error)
	Remove(ctx context.Context, api *client.Client) error
}

// kind describes a resource to Terraform. Every resource has a name, an id and a status.
type kind struct {
	name        string
	description string
	// container is the attribute that holds the id of the enclosing object, if there is one.
	container string
	// idExample shows the form of an id.
	idExample  string
	attributes map[string]schema.Attribute
	// status lists what the server works out.
	status map[string]schema.Attribute
	// inputs are the attributes that name tables on which the status depends.
	inputs []path.Path
	// plan, if not nil, plans the kind's own computed attributes.
	plan func(context.Context, resource.ModifyPlanRequest, *resource.ModifyPlanResponse)
}

// managed is the resource of one kind.
type managed[M model[M]] struct {
	kind
	session *session
}

var (
	_ resource.ResourceWithConfigure   = (*managed[schemaModel])(nil)
	_ resource.ResourceWithImportState = (*managed[schemaModel])(nil)
	_ resource.ResourceWithModifyPlan  = (*managed[schemaModel])(nil)
)

var errNotConnected = errors.New("the provider's url or token is not known until apply; apply what it depends on first, with -target")

func resourceOf[M model[M]](k kind) func() resource.Resource {
	return func() resource.Resource { return &managed[M]{kind: k, session: &session{}} }
}

func (r *managed[M]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName + "_" + r.name
}

func (r *managed[M]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		"id":     schema.StringAttribute{Computed: true, Description: "The full name, such as " + r.idExample + "."},
		"name":   addressAttribute("The "+r.name+"'s name.", "name"),
		"status": schema.SingleNestedAttribute{Computed: true, Attributes: r.status, Description: "What the server worked out."},
	}
	maps.Copy(attributes, r.attributes)
	resp.Schema = schema.Schema{Description: r.description, Attributes: attributes}
}

func (r *managed[M]) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if configured, ok := req.ProviderData.(*session); ok {
		r.session = configured
	}
}

func (r *managed[M]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.perform(ctx, "create", req.Plan, &resp.Diagnostics, func(planned M) error {
		created, err := planned.Write(ctx, r.session.api, nil)
		if hasCode(err, codePreconditionFailed) {
			return fmt.Errorf("it exists already, and was left as it is; to manage it here, import it with the id %q", planned.FullName())
		}
		return save(ctx, created, err, &resp.State, &resp.Diagnostics)
	})
}

func (r *managed[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.perform(ctx, "read", req.State, &resp.Diagnostics, func(prior M) error {
		current, err := prior.Read(ctx, r.session.api)
		if hasCode(err, codeNotFound) {
			resp.State.RemoveResource(ctx)
			return nil
		}
		return save(ctx, current, err, &resp.State, &resp.Diagnostics)
	})
}

// Update keeps the prior state if it fails, which is true since a change is all or nothing.
func (r *managed[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var prior M
	resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	r.perform(ctx, "update", req.Plan, &resp.Diagnostics, func(planned M) error {
		updated, err := planned.Write(ctx, r.session.api, &prior)
		return save(ctx, updated, err, &resp.State, &resp.Diagnostics)
	})
}

func (r *managed[M]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	r.perform(ctx, "delete", req.State, &resp.Diagnostics, func(prior M) error {
		if err := prior.Remove(ctx, r.session.api); !hasCode(err, codeNotFound) {
			return err
		}
		return nil
	})
}

func (r *managed[M]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	parts := strings.Split(req.ID, ".")
	last := len(parts) - 1
	if last != strings.Count(r.idExample, ".") || slices.Contains(parts, "") {
		resp.Diagnostics.AddError("Invalid import id", fmt.Sprintf("The id of a %s looks like %q; got %q.", r.name, r.idExample, req.ID))
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, idPath, req.ID)...)
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, namePath, parts[last])...)
	if r.container != "" {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(r.container), strings.Join(parts[:last], "."))...)
	}
}

// planOrState is where a model is read from.
type planOrState interface {
	Get(ctx context.Context, target any) diag.Diagnostics
}

// perform runs one action on a model, and turns its error into a diagnostic.
func (r *managed[M]) perform(ctx context.Context, verb string, from planOrState, diags *diag.Diagnostics, action func(M) error) {
	var object M
	if diags.Append(from.Get(ctx, &object)...); diags.HasError() {
		return
	}
	err := errNotConnected
	if r.session.api != nil {
		err = action(object)
	}
	if hasCode(err, codeUnauthorized) {
		err = fmt.Errorf("%w\n\nCheck the provider's token, or %s", err, tokenVariable)
	}
	if err != nil {
		diags.AddError(fmt.Sprintf("Cannot %s %s %s", verb, r.name, object.FullName()), err.Error())
	}
}

// save stores the outcome of a read or a write, unless that failed.
func save(ctx context.Context, object any, err error, state *tfsdk.State, diags *diag.Diagnostics) error {
	if err == nil {
		diags.Append(state.Set(ctx, object)...)
	}
	return err
}
