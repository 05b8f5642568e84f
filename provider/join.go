package provider

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/joinmap/joinmap/api/client"
)

type joinModel struct {
	ID         string           `tfsdk:"id"`
	Name       string           `tfsdk:"name"`
	Child      string           `tfsdk:"child"`
	Parent     types.String     `tfsdk:"parent"` // null between an import and its read
	Conditions []conditionModel `tfsdk:"conditions"`
	Filters    []filterModel    `tfsdk:"filters"`
	OnMultiple *string          `tfsdk:"on_multiple"`
	Status     types.Object     `tfsdk:"status"`
}

// These have the fields of the client's types, and so convert to them.
type (
	conditionModel struct {
		Child      string  `tfsdk:"child"`
		IgnoreCase *bool   `tfsdk:"ignore_case"`
		Op         *string `tfsdk:"op"`
		OpenEnded  *bool   `tfsdk:"open_ended"`
		Parent     string  `tfsdk:"parent"`
	}
	joinStatus struct {
		ChildRows     int      `tfsdk:"child_rows"`
		Matched       int      `tfsdk:"matched"`
		NullKeys      int      `tfsdk:"null_keys"`
		OrphanSamples []string `tfsdk:"orphan_samples"`
		Orphans       int      `tfsdk:"orphans"`
	}
)

// filterModel holds operands as text, since an attribute inside a list cannot take any type.
// Terraform turns numbers and booleans into text, and the server reads text as the column's type.
type filterModel struct {
	Column string    `tfsdk:"column"`
	Op     string    `tfsdk:"op"`
	Value  *string   `tfsdk:"value"`
	Values []*string `tfsdk:"values"`
}

func (m joinModel) FullName() string { return m.ID }

func (m joinModel) Read(ctx context.Context, api *client.Client) (joinModel, error) {
	schema, table, _ := strings.Cut(m.Child, ".")
	answer, err := decode[client.Join](api.GetJoin(ctx, schema, table, m.Name, nil))
	if err != nil {
		return m, err
	}
	return m.with(ctx, answer)
}

func (m joinModel) Write(ctx context.Context, api *client.Client, prior *joinModel) (joinModel, error) {
	schema, table, _ := strings.Cut(m.Child, ".")
	params := &client.PutJoinParams{IfNoneMatch: ifNoneMatch(prior)}
	answer, err := decode[client.Join](api.PutJoin(ctx, schema, table, m.Name, params, m.definition()))
	if err != nil {
		return m, err
	}
	return m.with(ctx, answer)
}

func (m joinModel) Remove(ctx context.Context, api *client.Client) error {
	schema, table, _ := strings.Cut(m.Child, ".")
	return succeeded(api.DeleteJoin(ctx, schema, table, m.Name, nil))
}

func (m joinModel) definition() client.Join {
	return client.Join{
		Parent:     m.Parent.ValueString(),
		Conditions: convertAll(m.Conditions, func(c conditionModel) client.Condition { return client.Condition(c) }),
		Filters: convertAll(m.Filters, func(f filterModel) client.Filter {
			return client.Filter{Column: f.Column, Op: f.Op, Value: operandJSON(f.Value), Values: convertAll(f.Values, operandJSON)}
		}),
		OnMultiple: m.OnMultiple,
	}
}

func (m joinModel) with(ctx context.Context, answer client.Join) (_ joinModel, err error) {
	m.Parent = types.StringValue(answer.Parent)
	m.Conditions = convertAll(answer.Conditions, func(c client.Condition) conditionModel { return conditionModel(c) })
	m.Filters = convertAll(answer.Filters, func(f client.Filter) filterModel {
		return filterModel{Column: f.Column, Op: f.Op, Value: operandText(f.Value), Values: convertAll(f.Values, operandText)}
	})
	m.OnMultiple = answer.OnMultiple
	m.Status, err = objectOf(ctx, joinKind.status, (*joinStatus)(answer.Status))
	return m, err
}

func operandJSON(text *string) json.RawMessage {
	if text == nil {
		return nil
	}
	quoted, _ := json.Marshal(text) // a string cannot fail
	return quoted
}

// operandText returns a JSON string's content, or a number or a boolean as it is written.
func operandText(operand json.RawMessage) *string {
	var text *string
	if operand != nil && json.Unmarshal(operand, &text) != nil {
		return new(string(operand))
	}
	return text
}
