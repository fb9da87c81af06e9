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

// Saving is the number of tokens saved by removing one cause. It is measured by removing the cause and counting again.
type Saving struct {
	Cause string `json:"cause" mask:"no"`
	// Safe savings add up to Tools.RemovableTokens. The others are optional, because the author may have a reason to keep the text.
	Safe   bool `json:"safe"`
	Tokens int  `json:"tokens"`
	// ModelTokens is the saving in the tokens that are sent to the model. The first release did not count it.
	ModelTokens *int   `json:"model_tokens,omitzero"`
	Count       int    `json:"count"`
	Advice      string `json:"advice" mask:"no"`
	// Snippet is code that makes the change, if the server's SDK is known.
	Snippet string `json:"snippet,omitzero"`
	// Places has the tools with the largest savings.
	Places []Place `json:"places,omitempty"`
}

// Place is one tool's share of a saving, with the first few JSON paths.
type Place struct {
	Tool   string   `json:"tool"`
	Tokens int      `json:"tokens"`
	Paths  []string `json:"paths"`
}

// Path is one member of a tool definition. If it has parts, they add up to its tokens.
type Path struct {
	Key    string `json:"key"`
	Tokens int    `json:"tokens"`
	Parts  []Path `json:"parts,omitempty"`
	// Folded is the number of members that the path sums up, if it represents the rest of a long list.
	Folded int `json:"folded,omitzero"`
}

// OwnKey is the name of the part that counts a path's own key and colon.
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
