// Generate writes a table for each encoding named on the command line, from the vocabularies in tiktoken-go-loader.
package main

import (
	"log"
	"os"

	loader "github.com/pkoukk/tiktoken-go-loader"

	"github.com/mcpfine/mcpfine/tokens/internal/table"
)

func main() {
	for _, encoding := range os.Args[1:] {
		ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe(encoding + ".tiktoken")
		if err != nil {
			log.Fatal(err)
		}
		tokens := make([]string, len(ranks))
		for token, rank := range ranks {
			tokens[rank] = token
		}
		if err := os.WriteFile(encoding+".table", table.Build(tokens), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
