package validate

import (
	"encoding/base64"
	"errors"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/schema"
)

var uuidWithVersion = lazy.Regexp(`(?i)^[\da-f]{8}-[\da-f]{4}-(\d)[\da-f]{3}-[\da-f]{4}-[\da-f]{12}$`)

// assertFormats enables validation of the standard formats and of the formats that pydantic and zod add.
func assertFormats(compiler *jsonschema.Compiler) {
	compiler.AssertFormat()
	register := func(name string, isValid func(string) bool) {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(value any) error {
			if text, isText := value.(string); isText && !isValid(text) {
				return errors.New("the value is not valid " + name)
			}
			return nil
		}})
	}
	for _, version := range "1345678" {
		register("uuid"+string(version), func(text string) bool {
			match := uuidWithVersion().FindStringSubmatch(text)
			return match != nil && match[1] == string(version)
		})
	}
	register("base64", func(text string) bool {
		_, err := base64.StdEncoding.DecodeString(text)
		return err == nil
	})
}

// rewriteDialects converts OpenAPI's nullable and zod 3's contentEncoding: base64 into keywords that the validator enforces.
func rewriteDialects(root *jsontree.Node) {
	for _, site := range schema.Sites(root, "") {
		if typ := site.Get("type"); typ.Is('"') && typ.Text != "null" && site.Get("nullable").Is('t') {
			*typ = jsontree.Node{Key: "type", Kind: '[', Children: []*jsontree.Node{{Kind: '"', Text: typ.Text}, {Kind: '"', Text: "null"}}}
		}
		if site.Get("contentEncoding").Str() == "base64" && site.Get("format") == nil {
			site.Children = append(site.Children, &jsontree.Node{Key: "format", Kind: '"', Text: "base64"})
		}
	}
}
