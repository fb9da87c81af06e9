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

// A backslash before a reference makes it plain text.
var reference = regexp.MustCompile(`\\?\{\{([^{}]+)\}\}`)

// UnfilledError names a reference to something that no answer had.
type UnfilledError string

func (e UnfilledError) Error() string {
	return fmt.Sprintf(`no earlier answer has %s; check the path, or write \{{ for braces that are meant as text`, string(e))
}

// Refers reports whether a call's arguments may hold a reference.
func Refers(call Call) bool { return reference.Match(call.Arguments) }

// Escaped is a text that is sent as it stands, whatever braces it has.
func Escaped(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string { return `\` + match })
}

// filled puts that part of the tool's latest answer in place of each {{tool.path}}. A string that is only a
// reference takes the answer's type. Within a longer string, braces that name no tool are text, as in a template.
func (p *Player) filled(arguments jsontext.Value) (jsontext.Value, error) {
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
	var texts []*jsontree.Node // gathered first, so that braces in an answer are never taken for a reference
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

func (p *Player) fill(n *jsontree.Node) (err error) {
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

// lookUp tries each dot as the end of the tool's name, which may have dots itself.
func (p *Player) lookUp(path string) (value *jsontree.Node, namesATool bool) {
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

// ValueOf is what a later call can refer to in a reply.
func ValueOf(reply *wire.Reply) *jsontree.Node {
	value, _ := answerOf(reply)
	return value
}
