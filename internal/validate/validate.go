// Package validate validates a JSON Schema against its dialect, and a value against its schema.
package validate

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// noLoader prevents a $ref from reading from the network or the disk.
type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.New("not fetched") }

// Validator is a compiled schema.
type Validator struct {
	*jsonschema.Schema
	// IsUnsure is true once validation has reached a pattern that it could not evaluate.
	IsUnsure bool
	// Unresolved lists the references that Forgiving ignored.
	Unresolved []string
}

// pattern is an ECMAScript regular expression. That syntax has features that Go's lacks, such as lookahead.
type pattern struct {
	source string
	owner  *Validator
	native *regexp.Regexp
	ecma   *regexp2.Regexp
}

func (v *Validator) compilePattern(source string) (jsonschema.Regexp, error) {
	compiled := pattern{source: source, owner: v}
	compiled.native, _ = regexp.Compile(source)
	compiled.ecma, _ = regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if compiled.ecma != nil {
		compiled.ecma.MatchTimeout = time.Second // this engine backtracks, so a match can take very long
	}
	return compiled, nil
}

func (p pattern) String() string { return p.source }

// MatchString reports whether either engine matches, because the engines differ in details such as \s and \p{…}.
func (p pattern) MatchString(text string) bool {
	if p.native != nil && p.native.MatchString(text) {
		return true
	}
	if p.ecma != nil {
		matches, err := p.ecma.MatchString(text)
		if err == nil {
			return matches
		}
	}
	p.owner.IsUnsure = p.owner.IsUnsure || p.native == nil
	return false
}

func decoded(n *jsontree.Node) any {
	value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(n.Compact()))
	return value
}

// dialectsOf returns the dialects to try for a schema without $schema. MCP specifies no default dialect before 2025-11-25.
func dialectsOf(revision string) []*jsonschema.Draft {
	if revision >= "2025-11-25" {
		return []*jsonschema.Draft{jsonschema.Draft2020}
	}
	return []*jsonschema.Draft{jsonschema.Draft2020, jsonschema.Draft7, jsonschema.Draft4}
}

// looseEnum matches the error for an enum that is empty or has duplicates, which JSON Schema only discourages.
var looseEnum = regexp.MustCompile(`/enum': (minItems|items at)`)

// These errors mean that a value could not be validated. They do not mean that the value or its schema is wrong.
var (
	ErrRefersOutside = errors.New("the schema refers to an external schema, which mcpfine does not fetch")
	ErrUnsure        = errors.New("the schema has a pattern that mcpfine cannot evaluate")
)

// IsInconclusive reports whether err is ErrRefersOutside or ErrUnsure.
func IsInconclusive(err error) bool {
	return errors.Is(err, ErrRefersOutside) || errors.Is(err, ErrUnsure)
}

// Discouraged is a problem in a schema that JSON Schema advises against but does not forbid.
type Discouraged struct{ error }

// Schema returns an error if a schema is invalid under the given MCP protocol version.
func Schema(schema *jsontree.Node, revision string) error {
	_, err := compile(schema, revision)
	return err
}

// Value returns an error if a value does not match its schema, or if the schema is invalid.
func Value(value, schema *jsontree.Node, revision string) error {
	v, err := compile(schema, revision)
	if err != nil {
		return err
	}
	err = lastLine(v.Validate(decoded(value)))
	if v.IsUnsure {
		return ErrUnsure
	}
	return err
}

func compile(schema *jsontree.Node, revision string) (*Validator, error) {
	v, err := compileInAny(schema, dialectsOf(revision), false)
	if _, external := errors.AsType[*jsonschema.LoadURLError](err); external {
		return nil, ErrRefersOutside
	}
	err = lastLine(err)
	if err != nil && looseEnum.MatchString(err.Error()) {
		return nil, Discouraged{err}
	}
	return v, err
}

// compileInAny compiles a schema in the first dialect in which it is valid. If there is none, it returns the first dialect's error.
func compileInAny(schema *jsontree.Node, dialects []*jsonschema.Draft, checksFormats bool) (_ *Validator, firstErr error) {
	const address = "mcpfine://schema"
	for _, dialect := range dialects {
		v := &Validator{}
		compiler := jsonschema.NewCompiler()
		compiler.DefaultDraft(dialect)
		compiler.UseLoader(noLoader{})
		compiler.UseRegexpEngine(v.compilePattern)
		if checksFormats {
			assertFormats(compiler)
		} else {
			ignoreFormats(compiler, schema)
		}
		err := compiler.AddResource(address, decoded(schema))
		if err == nil {
			v.Schema, err = compiler.Compile(address)
		}
		if _, external := errors.AsType[*jsonschema.LoadURLError](err); err == nil || external {
			return v, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}

// ignoreFormats treats format as an annotation in every dialect, because no dialect requires a validator to enforce it.
func ignoreFormats(compiler *jsonschema.Compiler, schema *jsontree.Node) {
	schema.Walk(func(n *jsontree.Node) {
		if name := n.Get("format").Str(); name != "" {
			compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
		}
	})
}

// lastLine reduces the library's multi-line error to its last line, which is the most specific.
func lastLine(err error) error {
	if err == nil {
		return nil
	}
	lines := strings.Split(err.Error(), "\n")
	return errors.New(strings.TrimLeft(lines[len(lines)-1], " -"))
}
