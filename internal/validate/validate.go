// Package validate holds a JSON Schema to its dialect, and a value to its schema.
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

// noLoader keeps a $ref from reaching the network or the disk.
type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.New("not fetched") }

// Validator is a compiled schema.
type Validator struct {
	*jsonschema.Schema
	// IsUnsure is true once it has met a pattern that it could not apply.
	IsUnsure bool
	// Unresolved lists the references that Forgiving left out.
	Unresolved []string
}

// pattern is a regular expression of ECMAScript, which has more than Go's, such as lookahead.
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
		compiled.ecma.MatchTimeout = time.Second // it backtracks
	}
	return compiled, nil
}

func (p pattern) String() string { return p.source }

// MatchString takes either engine's word for a match, since they differ in corners such as \s and \p{…}.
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

// dialectsOf lists how a schema without $schema may be read. No revision before 2025-11-25 names a dialect.
func dialectsOf(revision string) []*jsonschema.Draft {
	if revision >= "2025-11-25" {
		return []*jsonschema.Draft{jsonschema.Draft2020}
	}
	return []*jsonschema.Draft{jsonschema.Draft2020, jsonschema.Draft7, jsonschema.Draft4}
}

// looseEnum matches the complaint about an enum that is empty or has a value twice, which is only discouraged.
var looseEnum = regexp.MustCompile(`/enum': (minItems|items at)`)

// These keep a value from being judged, and are no fault of it or of its schema.
var (
	ErrRefersOutside = errors.New("the schema refers to another, which is not fetched")
	ErrUnsure        = errors.New("the schema has a pattern that mcpfine cannot apply")
)

// Discouraged is a fault in a schema that JSON Schema only advises against.
type Discouraged struct{ error }

// Schema says what is wrong with a schema, as a revision of MCP reads it.
func Schema(schema *jsontree.Node, revision string) error {
	_, err := compile(schema, revision)
	return err
}

// Value says what is wrong with a value, or with the schema that it should meet.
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

// compileInAny uses the first dialect in which the schema is valid. If there is none, the error is the first dialect's.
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

// ignoreFormats makes format an annotation in every dialect, since none obliges a validator to assert it.
func ignoreFormats(compiler *jsonschema.Compiler, schema *jsontree.Node) {
	schema.Walk(func(n *jsontree.Node) {
		if name := n.Get("format").Str(); name != "" {
			compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
		}
	})
}

// lastLine keeps the library's most specific complaint.
func lastLine(err error) error {
	if err == nil {
		return nil
	}
	lines := strings.Split(err.Error(), "\n")
	return errors.New(strings.TrimLeft(lines[len(lines)-1], " -"))
}
