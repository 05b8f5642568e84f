package: api
output: server.gen.go
generate:
  models: true
  echo-server: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  overlay:
    path: codegen/server.overlay.yaml
