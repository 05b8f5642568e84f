// Command terraform-provider-joinmap is the Terraform provider. Terraform runs it without arguments;
// `terraform-provider-joinmap install` copies it to where `terraform init` finds it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/joinmap/joinmap/provider"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return providerserver.Serve(context.Background(), provider.New, providerserver.ServeOpts{Address: provider.Address})
	}
	if !slices.Equal(args, []string{"install"}) {
		return errors.New("usage: terraform-provider-joinmap install")
	}
	path, err := provider.Install()
	if err != nil {
		return fmt.Errorf("installing the provider: %w", err)
	}
	fmt.Printf("Installed %s\nRun terraform init. Where an earlier build was used, delete .terraform.lock.hcl first.\n", path)
	return nil
}
