package: api
output: routes.gen.go
generate:
  chi-server: true
additional-imports:
  - {package: github.com/unmix-dev/unmix/api/client, alias: .}
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  prefer-skip-optional-pointer: true
