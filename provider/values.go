package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// numberBits is the precision of Terraform's numbers.
const numberBits = 512

// convertAll converts each item. Nil stays nil and empty stays empty, as Terraform tells null from [].
func convertAll[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// objectOf returns a tagged struct as the value of a nested attribute.
func objectOf(ctx context.Context, attributes map[string]schema.Attribute, value any) (types.Object, error) {
	objectType := schema.SingleNestedAttribute{Attributes: attributes}.GetType().(types.ObjectType)
	object, diags := types.ObjectValueFrom(ctx, objectType.AttrTypes, value)
	if diags.HasError() {
		return object, fmt.Errorf("converting the server's answer: %s", diags.Errors()[0].Detail())
	}
	return object, nil
}

// toJSON writes a known Terraform value as JSON, with every digit of its numbers.
func toJSON(value attr.Value) (json.RawMessage, error) { return json.Marshal(plainValue(value)) }

func plainValue(value attr.Value) any {
	if value.IsNull() {
		return nil
	}
	switch value := value.(type) {
	case types.Dynamic:
		return plainValue(value.UnderlyingValue())
	case types.Bool:
		return value.ValueBool()
	case types.Number:
		return json.Number(new(big.Float).SetPrec(numberBits).Set(value.ValueBigFloat()).Text('f', -1))
	case interface{ Elements() []attr.Value }:
		return convertAll(value.Elements(), plainValue)
	case types.Map:
		return plainFields(value.Elements())
	case types.Object:
		return plainFields(value.Attributes())
	}
	return value.(types.String).ValueString()
}

func plainFields(fields map[string]attr.Value) map[string]any {
	plain := make(map[string]any, len(fields))
	for name, field := range fields {
		plain[name] = plainValue(field)
	}
	return plain
}

// fromJSON returns JSON as the Terraform value that the same literal has.
func fromJSON(ctx context.Context, text []byte) (attr.Value, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var plain any
	if err := decoder.Decode(&plain); err != nil {
		return nil, err
	}
	return literalValue(ctx, plain)
}

func literalValue(ctx context.Context, plain any) (value attr.Value, err error) {
	switch plain := plain.(type) {
	case bool:
		return types.BoolValue(plain), nil
	case string:
		return types.StringValue(plain), nil
	case json.Number:
		number, _, err := big.ParseFloat(plain.String(), 10, numberBits, big.ToNearestEven)
		return types.NumberValue(number), err
	case []any:
		items, itemTypes := make([]attr.Value, len(plain)), make([]attr.Type, len(plain))
		for i, item := range plain {
			if items[i], err = literalValue(ctx, item); err != nil {
				return nil, err
			}
			itemTypes[i] = items[i].Type(ctx)
		}
		return types.TupleValueMust(itemTypes, items), nil
	case map[string]any:
		fields, fieldTypes := map[string]attr.Value{}, map[string]attr.Type{}
		for name, field := range plain {
			if fields[name], err = literalValue(ctx, field); err != nil {
				return nil, err
			}
			fieldTypes[name] = fields[name].Type(ctx)
		}
		return types.ObjectValueMust(fieldTypes, fields), nil
	}
	return types.DynamicNull(), nil
}
