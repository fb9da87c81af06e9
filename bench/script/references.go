package script

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// reference matches {{tool.path}}. A backslash before a reference makes it literal text.
var reference = regexp.MustCompile(`\\?\{\{([^{}]+)\}\}`)

// UnfilledError is a reference that could not be resolved from any earlier result.
type UnfilledError string

func (e UnfilledError) Error() string {
	return fmt.Sprintf(`no earlier result contains %s; check the path, or write \{{ for literal braces`, string(e))
}

// Refers reports whether a call's arguments may contain a reference.
func Refers(call Call) bool { return reference.Match(call.Arguments) }

// Escaped escapes everything in text that looks like a reference, so that the text is sent unchanged.
func Escaped(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string { return `\` + match })
}

// filled replaces each {{tool.path}} with that part of the tool's latest result. A string that consists of only a reference takes
// on the JSON type of the value. Inside a longer string, braces that do not name a tool are left as they are.
func (p *Runner) filled(arguments jsontext.Value) (jsontext.Value, error) {
	if arguments == nil {
		return jsontext.Value("{}"), nil
	}
	if !reference.Match(arguments) {
		return arguments, nil
	}
	root, err := jsontree.Parse(arguments)
	if err != nil {
		return nil, err
	}
	var texts []*jsontree.Node // collected first, so that braces in a substituted result are never treated as a reference
	root.Walk(func(n *jsontree.Node) {
		if n.Is('"') {
			texts = append(texts, n)
		}
	})
	for _, n := range texts {
		err = cmp.Or(err, p.fill(n))
	}
	return root.Compact(), err
}

func (p *Runner) fill(n *jsontree.Node) (err error) {
	if match := reference.FindStringSubmatch(n.Text); match != nil && match[0] == n.Text && n.Text[0] == '{' {
		value, _ := p.lookUp(match[1])
		if value == nil {
			return UnfilledError(match[1])
		}
		n.Kind, n.Text, n.Children = value.Kind, value.Text, value.Children
		return nil
	}
	n.Text = reference.ReplaceAllStringFunc(n.Text, func(match string) string {
		if plain, isEscaped := strings.CutPrefix(match, `\`); isEscaped {
			return plain
		}
		path := strings.Trim(match, "{}")
		switch value, namesATool := p.lookUp(path); {
		case value.Is('"'):
			return value.Text
		case value != nil:
			return string(value.Compact())
		case namesATool:
			err = UnfilledError(path)
		}
		return match
	})
	return err
}

// lookUp resolves a reference. A tool's name may contain dots, so it tries each dot as the end of the name.
func (p *Runner) lookUp(path string) (value *jsontree.Node, namesATool bool) {
	steps := strings.Split(strings.TrimSpace(path), ".")
	for i := len(steps); i > 0 && value == nil; i-- {
		value = p.latest[strings.Join(steps[:i], ".")]
		namesATool = namesATool || value != nil
		for _, step := range steps[i:] {
			if index, err := strconv.Atoi(step); err == nil && value.Is('[') && index >= 0 && index < len(value.Children) {
				value = value.Children[index]
			} else {
				value = value.Get(step)
			}
		}
	}
	return value, namesATool
}

// ValueOf returns the value in a response that later calls can refer to.
func ValueOf(reply *wire.Reply) *jsontree.Node {
	value, _ := answerOf(reply)
	return value
}
