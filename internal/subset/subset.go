// Package subset decides whether one JSON Schema accepts every value that another describes. It also generates arguments
// that a schema accepts, using the same machinery.
//
// The question is always "is A a subset of B", and the answer is yes, no or unknown. "No" requires an example that the validator
// accepts for A and rejects for B, or a declared key that was removed.
//
// A is interpreted as the values that a program which follows it would really send:
//   - An object has only the keys that it declares, unless it is a map or declares none. A tuple has only its declared items.
//   - The tag of a union's member is sent even if it has a default.
//   - A pattern that is added next to an unchanged format only restates that format.
package subset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/schema"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/validate"
)

// Side is one of the two schemas.
type Side int

// A is the schema that must be the subset, and B the one that must contain it.
const (
	A Side = iota
	B
)

// Kind is a way in which B is stricter than A.
type Kind int

// The comment on each kind describes Difference.What.
const (
	Type         Kind = iota // the older and newer types, as in "number to integer"; B lacks some of A's types
	OtherType                // the same, but B has none of A's types
	Values                   // the values, or the member of a union, that B lacks
	OnlyValues               // the only values that B accepts
	Range                    // B's bound
	Constraint               // B's keyword
	Required                 // nothing
	Removed                  // nothing; the older schema declares the key, and the newer does not
	Incomparable             // why the schemas could not be compared
)

// Difference is one reason why A is not, or may not be, a subset of B.
type Difference struct {
	// Path is the location within a value, as in filter.tags[]. The keys of a map are written as *.
	Path string
	Kind Kind
	What string
	// IsCertain is false if the answer is unknown.
	IsCertain bool
	// Example is a complete value that A accepts and B rejects. It is omitted if it is long.
	Example jsontext.Value
}

// Beyond these limits the answer is unknown.
const (
	mostSubschemas = 20_000
	mostBranches   = 2000
	mostSteps      = 3_000_000
)

// Compare returns the reasons why A is not a subset of B, or nil if it is one. A key that only the older schema declares is a
// difference. A key that only the newer schema declares is not.
func Compare(ctx context.Context, a, b *jsontree.Node, older Side) (differences []Difference) {
	c := &comparison{ctx: ctx, older: older, stepsLeft: mostSteps, cache: newCache()}
	err := c.compile(a, b)
	if err == nil {
		err = withinLimits(func() { differences = c.explain(c.decide()) })
	}
	if err == nil && !slices.Equal(c.documents[A].Unresolved, c.documents[B].Unresolved) {
		err = errors.New("an external $ref changed")
	}
	if err != nil {
		differences = append(differences, Difference{Kind: Incomparable, What: err.Error()})
	}
	return differences
}

type node = jsonschema.Schema

// comparison is the state of one call of Compare.
type comparison struct {
	*cache
	ctx       context.Context
	older     Side
	documents [2]*validate.Validator
	stepsLeft int
	memo
}

func (c *comparison) compile(sources ...*jsontree.Node) error {
	var compiling errgroup.Group
	for side, source := range sources {
		compiling.Go(func() (err error) {
			if len(schema.Sites(source, "")) > mostSubschemas {
				return fmt.Errorf("the schema has more than %s subschemas", show.Count(mostSubschemas))
			}
			c.documents[side], err = validate.Lenient(source)
			return err
		})
	}
	if err := compiling.Wait(); err != nil {
		return err
	}
	for _, document := range c.documents[:len(sources)] {
		c.countValidationSteps(document.Schema)
	}
	return nil
}

var errTooComplex = errors.New("the schema is too complex")

// step counts one unit of work. It panics to stop the comparison, because it also runs inside the validator, which cannot be canceled.
func (c *comparison) step() {
	c.stepsLeft--
	if c.stepsLeft < 0 || c.stepsLeft%1024 == 0 && c.ctx.Err() != nil {
		panic(errTooComplex)
	}
}

// withinLimits runs work, and converts a panic from step into an error.
func withinLimits(work func()) (err error) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case errTooComplex:
			err = errTooComplex
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// Validate implements a validator extension that counts steps. The validator calls it for each subschema that it applies.
func (c *comparison) Validate(*jsonschema.ValidatorContext, any) { c.step() }

func (c *comparison) countValidationSteps(root *node) {
	for todo := []*node{root}; len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; n.Extensions == nil {
			n.Extensions = []jsonschema.SchemaExt{c}
			todo = append(todo, c.contentOf(n).subschemas...)
		}
	}
}

func (c *comparison) root(side Side) *union { return c.unionOf(c.documents[side].Schema) }
