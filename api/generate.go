package api

//go:generate -command codegen go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0
//go:generate codegen -config codegen/models.yaml ../openapi.yaml
//go:generate codegen -config codegen/server.yaml ../openapi.yaml
//go:generate codegen -config codegen/client.yaml ../openapi.yaml
