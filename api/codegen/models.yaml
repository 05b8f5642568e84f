package: schema
output: ../schema/models.gen.go
generate:
  models: true
output-options:
  skip-prune: true
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer-on-container-types: true
  overlay:
    path: codegen/models.overlay.yaml
