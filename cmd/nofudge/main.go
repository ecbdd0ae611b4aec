// Command nofudge takes a red project to a green that can be trusted.
package main

import (
	"os"

	"github.com/nofudge/nofudge/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
