overlay: 1.0.0
info: {title: "Package api gets routes and parameters; its bodies are the models of package schema", version: "1"}
actions:
  - {target: "$.paths.*.*.requestBody", remove: true}
  - {target: "$.paths.*.*.responses.*.content", remove: true}
  - {target: "$.components.responses.*.content", remove: true}
