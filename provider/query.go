package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/joinmap/joinmap/api/client"
)

var queryAttributes = map[string]schema.Attribute{
	"from": optionalString("The base table. Leave it out to aggregate several fact tables."),
	"select": schema.ListAttribute{
		Required: true, Description: "The result's expressions.", ElementType: types.StringType,
		Validators: []validator.List{listvalidator.SizeAtLeast(1), listvalidator.NoNullValues()},
	},
	"where":    optionalString("A test of rows."),
	"params":   schema.DynamicAttribute{Optional: true, Description: "An object of values, or lists of values, for :name."},
	"having":   optionalString("A test of groups."),
	"order_by": optionalStrings("Expressions, each perhaps followed by asc or desc."),
	"limit":    optionalCount("The most rows to keep."),
	"offset":   optionalCount("Rows to skip."),
	"distinct": optionalBool("Whether equal rows are kept once."),
	"timezone": optionalString("An IANA name."),
}

type queryModel struct {
	From     *string       `tfsdk:"from"`
	Select   []string      `tfsdk:"select"`
	Where    *string       `tfsdk:"where"`
	Params   types.Dynamic `tfsdk:"params"`
	Having   *string       `tfsdk:"having"`
	OrderBy  []string      `tfsdk:"order_by"`
	Limit    *int          `tfsdk:"limit"`
	Offset   *int          `tfsdk:"offset"`
	Distinct *bool         `tfsdk:"distinct"`
	Timezone *string       `tfsdk:"timezone"`
}

func (m *queryModel) definition() (*client.Query, error) {
	if m == nil {
		return nil, nil
	}
	query := &client.Query{
		From: m.From, Select: m.Select, Where: m.Where, Having: m.Having, OrderBy: m.OrderBy,
		Limit: m.Limit, Offset: m.Offset, Distinct: m.Distinct, Timezone: m.Timezone,
	}
	params, err := toJSON(m.Params)
	if err != nil || json.Unmarshal(params, &query.Params) != nil {
		return nil, errors.New(`query.params must be an object of finite values, such as { since = "2024-01-01" }`)
	}
	return query, nil
}

func queryFrom(ctx context.Context, answer *client.Query, prior *queryModel) (*queryModel, error) {
	if answer == nil {
		return nil, nil
	}
	query := &queryModel{
		From: answer.From, Select: answer.Select, Where: answer.Where, Having: answer.Having, OrderBy: answer.OrderBy,
		Limit: answer.Limit, Offset: answer.Offset, Distinct: answer.Distinct, Timezone: answer.Timezone,
	}
	text, err := json.Marshal(answer.Params)
	if err != nil {
		return nil, err
	}
	params, err := fromJSON(ctx, text)
	if err != nil {
		return nil, err
	}
	if !params.IsNull() {
		query.Params = types.DynamicValue(params)
	}
	// JSON does not tell a list from a tuple, or a map from an object, as Terraform does.
	if prior != nil {
		before, _ := toJSON(prior.Params)
		if now, err := toJSON(params); err == nil && bytes.Equal(before, now) {
			query.Params = prior.Params
		}
	}
	return query, nil
}
