package record

import (
	"fmt"
	"slices"
)

// The causes of tokens that could be removed.
const (
	UnreachableDefs = "unreachable $defs"
	Dialect         = "needless $schema"
	Defaults        = "default values"
	Titles          = "titles that repeat a name"

	DefaultHints         = "hints at their default"
	OutputSchemas        = "output schemas"
	RepeatedDescriptions = "repeated descriptions"
	NullableAnyOf        = "nullable anyOf"
	DeprecatedTools      = "deprecated tools"
	LargeEnums           = "very large enums"

	Indentation    = "indentation"
	Escapes        = `\u escapes`
	EncodedFile    = "base64 in the text"
	EmptyValues    = "nulls and empty values"
	RepeatedValues = "a value that every row repeats"
	RepeatedKeys   = "keys that a table would write once"
	Duplicate      = "text that repeats structuredContent"
)

// Saving is what removing one cause saves, found by removing it and counting again.
type Saving struct {
	Cause string `json:"cause" mask:"no"`
	// Safe savings sum to Tools.RemovableTokens. The others are the author's call.
	Safe   bool `json:"safe"`
	Tokens int  `json:"tokens"`
	// ModelTokens is the saving within what hosts pass on. The first release did not count it.
	ModelTokens *int   `json:"model_tokens,omitzero"`
	Count       int    `json:"count"`
	Advice      string `json:"advice" mask:"no"`
	// Snippet is code that makes the change, if the server's SDK is known.
	Snippet string `json:"snippet,omitzero"`
	// Places holds the tools that gain most.
	Places []Place `json:"places,omitempty"`
}

// Place is one tool's part of a saving, with its first paths.
type Place struct {
	Tool   string   `json:"tool"`
	Tokens int      `json:"tokens"`
	Paths  []string `json:"paths"`
}

// Path is one member of a definition. Its parts, if it has any, sum to its tokens.
type Path struct {
	Key    string `json:"key"`
	Tokens int    `json:"tokens"`
	Parts  []Path `json:"parts,omitempty"`
	// Folded is how many members a path stands for, if it is the rest of a long list.
	Folded int `json:"folded,omitzero"`
}

// OwnKey names the part of a path that is its own key and colon.
const OwnKey = "(key)"

// Fold keeps the first paths and sums the rest into one.
func Fold(paths []Path, width int) []Path {
	if len(paths) <= width+1 {
		return paths
	}
	var rest Path
	for _, path := range paths[width:] {
		rest.Tokens += path.Tokens
		if path.Key != OwnKey {
			rest.Folded += max(1, path.Folded)
		}
	}
	rest.Key = fmt.Sprintf("(%d more)", rest.Folded)
	return append(slices.Clone(paths[:width]), rest)
}
