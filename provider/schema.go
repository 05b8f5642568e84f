package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/joinmap/joinmap/api/client"
)

var schemaKind = kind{
	name:        "schema",
	description: "A set of tables, and the unit of access.",
	idExample:   "shop",
	attributes:  map[string]schema.Attribute{"description": optionalString("What the schema is for.")},
	status:      map[string]schema.Attribute{"owner": computedString("The user who created it.")},
}

type schemaModel struct {
	ID          string       `tfsdk:"id"`
	Name        string       `tfsdk:"name"`
	Description *string      `tfsdk:"description"`
	Status      types.Object `tfsdk:"status"`
}

type schemaStatus struct {
	Owner *string `tfsdk:"owner"`
}

func (m schemaModel) FullName() string { return m.ID }

func (m schemaModel) Read(ctx context.Context, api *client.Client) (schemaModel, error) {
	answer, err := decode[client.Schema](api.GetSchema(ctx, m.Name, nil))
	if err != nil {
		return m, err
	}
	return m.with(ctx, answer)
}

func (m schemaModel) Write(ctx context.Context, api *client.Client, prior *schemaModel) (schemaModel, error) {
	params := &client.PutSchemaParams{IfNoneMatch: ifNoneMatch(prior)}
	answer, err := decode[client.Schema](api.PutSchema(ctx, m.Name, params, client.Schema{Description: m.Description}))
	if err != nil {
		return m, err
	}
	return m.with(ctx, answer)
}

// Remove never asks to drop tables: any that are left were made outside this configuration.
func (m schemaModel) Remove(ctx context.Context, api *client.Client) error {
	return succeeded(api.DeleteSchema(ctx, m.Name, nil))
}

func (m schemaModel) with(ctx context.Context, answer client.Schema) (_ schemaModel, err error) {
	m.Description = answer.Description
	m.Status, err = objectOf(ctx, schemaKind.status, (*schemaStatus)(answer.Status))
	return m, err
}
