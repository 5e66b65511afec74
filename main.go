// Unmix separates mixed signals into their sources, as a command or as an HTTP service.
package main

import (
	"context"
	"os"

	"github.com/unmix-dev/unmix/internal/cli"
)

func main() {
	env := cli.Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(cli.Run(context.Background(), os.Args[1:], env))
}
