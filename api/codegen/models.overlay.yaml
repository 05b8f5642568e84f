overlay: 1.0.0
info: {title: Package schema gets the models and nothing of HTTP, version: "1"}
actions:
  - {target: "$.paths.*", remove: true}
  - {target: "$.components['parameters','responses','headers','securitySchemes']", remove: true}
