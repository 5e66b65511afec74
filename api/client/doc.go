// Package client is a Go client of the unmix API, generated from openapi.yaml.
package client

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config generate.yaml ../../openapi.yaml
