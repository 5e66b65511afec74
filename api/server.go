// Package api is the HTTP face of the service. Its routes are generated from openapi.yaml.
package api

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config generate.yaml ../openapi.yaml
