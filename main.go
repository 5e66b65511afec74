// Unmix separates mixed signals into their sources, as a command or as an HTTP service.
package main

import (
	"context"
	_ "embed"
	"os"

	"github.com/unmix-dev/unmix/internal/cli"
)

//go:embed openapi.yaml
var openAPI []byte

func main() {
	env := cli.Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, OpenAPI: openAPI}
	os.Exit(cli.Run(context.Background(), os.Args[1:], env))
}
