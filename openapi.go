// Package joinmap embeds the description of the REST API, which lies beside it.
package joinmap

import _ "embed"

// OpenAPI is the document from which the server's types and the client are generated.
//
//go:embed openapi.yaml
var OpenAPI []byte
