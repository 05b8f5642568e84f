// Package provider is the Terraform provider. It reaches the server through the REST client alone.
//
// A resource is a model, which converts between state and API, and a kind, which describes it to Terraform.
// resource.go does the rest for all of them.
package provider

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/joinmap/joinmap/api/client"
)

const (
	// Address is the provider's source in required_providers.
	Address  = "terraform.local/joinmap/joinmap"
	typeName = "joinmap"
	version  = "0.1.0"

	urlVariable   = "JOINMAP_URL"
	tokenVariable = "JOINMAP_TOKEN"
)

type joinmapProvider struct{}

// session is what the resources of one configured provider share during one plan or apply.
type session struct {
	api      *client.Client
	changing changeSet
}

// New returns the provider.
func New() provider.Provider { return joinmapProvider{} }

func (joinmapProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, version
}

func (joinmapProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "Manages the schemas, tables and joins of a joinmap server.",
		Attributes: map[string]schema.Attribute{
			"url":   schema.StringAttribute{Optional: true, Description: "The server's address. Default: " + urlVariable + "."},
			"token": schema.StringAttribute{Optional: true, Sensitive: true, Description: "A bearer token. Default: " + tokenVariable + "."},
		},
	}
}

func (joinmapProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var config struct {
		URL   types.String `tfsdk:"url"`
		Token types.String `tfsdk:"token"`
	}
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	if config.URL.IsUnknown() || config.Token.IsUnknown() {
		// New objects can be planned without a server, which the same apply may be about to create.
		resp.ResourceData = &session{}
		return
	}
	url, urlErr := setting(config.URL, "url", urlVariable)
	token, tokenErr := setting(config.Token, "token", tokenVariable)
	var api *client.Client
	err := errors.Join(urlErr, tokenErr)
	if err == nil {
		api, err = connect(url, token)
	}
	if err != nil {
		resp.Diagnostics.AddError("Cannot configure the joinmap provider", err.Error())
		return
	}
	resp.ResourceData = &session{api: api}
}

// setting returns an attribute's value, or if it is omitted, its variable's.
func setting(configured types.String, attribute, variable string) (string, error) {
	value := configured.ValueString()
	if configured.IsNull() {
		value = os.Getenv(variable)
	}
	if value == "" {
		return "", fmt.Errorf("no %s is given: set %[1]s in the provider block, or the variable %s", attribute, variable)
	}
	return value, nil
}

func (joinmapProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		resourceOf[schemaModel](schemaKind),
		resourceOf[tableModel](tableKind),
		resourceOf[joinModel](joinKind),
	}
}

func (joinmapProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }
