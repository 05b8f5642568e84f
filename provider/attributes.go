package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// No optional attribute has a default: what is omitted is not sent, and comes back null.

func requiredString(description string, checks ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Required: true, Description: description, Validators: checks}
}

func optionalString(description string, checks ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Description: description, Validators: checks}
}

func optionalBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, Description: description}
}

func optionalCount(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, Description: description, Validators: []validator.Int64{int64validator.AtLeast(0)}}
}

func optionalStrings(description string) schema.ListAttribute {
	return schema.ListAttribute{
		Optional: true, Description: description, ElementType: types.StringType,
		Validators: []validator.List{listvalidator.NoNullValues()},
	}
}

func computedString(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, Description: description}
}

func computedCount(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Computed: true, Description: description}
}
