package tap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
)

const suiteHeading = `Generated from an mcpfine tap log. Running this suite calls these real tools in every round,
so first remove any call that is not safe to repeat. Paths are relative to this file.
Values that looked like secrets were replaced with ***. Type them in again or, better,
pass them to the server through env, as in {API_KEY: "${API_KEY}"}.`

// Suite returns a suite file that replays the tool calls of each session in a log. It does not launch any server.
func Suite(path string) ([]byte, error) {
	var order []*transcript
	sessions := map[string]*transcript{}
	_, err := eachEntry(path, func(e entry) {
		if sessions[e.Session] == nil {
			sessions[e.Session] = &transcript{Command: cmp.Or(e.Command, "THE SERVER'S COMMAND"), pending: map[string]string{},
				known: map[string]string{}}
			order = append(order, sessions[e.Session])
		}
		sessions[e.Session].handle(e)
	})
	if err != nil {
		return nil, err
	}
	order = slices.DeleteFunc(order, func(t *transcript) bool { return len(t.Calls) == 0 })
	if len(order) == 0 {
		return nil, fmt.Errorf("%s contains no tool calls to replay; call some tools through mcpfine tap first", path)
	}
	for i, t := range order {
		t.Name = fmt.Sprint("session ", i+1)
	}
	var file yaml.Node
	if err := file.Encode(suiteFile{Version: 1, Runs: 10, Measure: []string{"session"}, Targets: order}); err != nil {
		return nil, err
	}
	file.HeadComment = suiteHeading
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(&file), encoder.Close())
	return text.Bytes(), err
}

type suiteFile struct {
	Version, Runs int
	Measure       []string `yaml:",flow"`
	Targets       []*transcript
}

// transcript is the calls of one logged session, as an entry in a suite file.
type transcript struct {
	Name, Command string
	Calls         []suiteCall

	// pending maps each unanswered request to its tool. known maps each ID in the tools' latest results to a reference to it, or to
	// "" if the client sent that ID first.
	pending, known map[string]string
}

type suiteCall struct {
	Tool      string
	Arguments *yaml.Node `yaml:",omitempty"`
}

func (t *transcript) handle(e entry) {
	message, _ := wire.Decode(e.Message)
	if e.From == fromClient && message.Method == "tools/call" {
		params, _ := jsontree.Parse(message.Params)
		if params.Get("inputResponses") != nil || params.Get("requestState") != nil { // this continues an earlier call
			t.pending[message.Key()] = params.Get("name").Str()
			return
		}
		call := suiteCall{Tool: params.Get("name").Str()}
		if arguments := params.Get("arguments"); arguments.Is('{') && len(arguments.Children) > 0 {
			call.Arguments = t.asYAML(arguments)
		}
		t.Calls, t.pending[message.Key()] = append(t.Calls, call), call.Tool
	} else if tool := t.pending[message.Key()]; e.From == fromServer && message.Method == "" && tool != "" {
		delete(t.pending, message.Key())
		maps.DeleteFunc(t.known, func(_, reference string) bool { return strings.HasPrefix(reference, tool+".") })
		t.collectIDs(script.ValueOf(&wire.Reply{Message: message}), tool)
	}
}

var idKey = lazy.Regexp(`(?i:(^|_)(id|uuid|handle|cursor))$|[a-z](Id|ID|Cursor)$`)

// collectIDs remembers the IDs in a result. A replay will get different IDs, so later calls must use references to them.
func (t *transcript) collectIDs(value *jsontree.Node, path string) {
	for i, child := range value.Items() {
		step := cmp.Or(child.Key, strconv.Itoa(i))
		if strings.ContainsAny(step, ".{}") {
			continue
		}
		if _, seen := t.known[child.Text]; !seen && child.Text != "" && idKey().MatchString(child.Key) {
			t.known[child.Text] = path + "." + step
		}
		t.collectIDs(child, path+"."+step)
	}
}

var revisionKey = lazy.Regexp(`(?i)(^|_)(commit|sha|hash|ref|revision)$`)

// secretsIn returns the secrets in a string value. Random-looking text counts as a secret, except under keys that normally contain
// IDs or hashes. A field named just "key" is usually the key of a record, so that name alone does not mark a secret.
func secretsIn(n *jsontree.Node) []string {
	switch {
	case n.Key == "key":
		return secret.InSetting("", n.Text)
	case idKey().MatchString(n.Key) || revisionKey().MatchString(n.Key):
		return secret.InIdentifier(n.Key, n.Text)
	}
	return secret.InSetting(n.Key, n.Text)
}

func (t *transcript) asYAML(n *jsontree.Node) *yaml.Node {
	text := func(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value} }
	switch reference := t.known[n.Text]; {
	case reference != "" && idKey().MatchString(n.Key):
		return text("{{" + reference + "}}")
	case secret.IsName(n.Key) && n.Key != "key" && !n.Is('0') && !n.Is('t') && !n.Is('f'):
		return text(secret.Mask)
	case n.Is('"'):
		if idKey().MatchString(n.Key) {
			t.known[n.Text] = ""
		}
		return text(script.Escaped(secret.Only(secretsIn(n)).Text(n.Text)))
	case !n.Is('{') && !n.Is('['):
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.Text}
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if n.Is('{') {
		node.Kind = yaml.MappingNode
	}
	for _, child := range n.Children {
		if n.Is('{') {
			node.Content = append(node.Content, text(child.Key))
		}
		node.Content = append(node.Content, t.asYAML(child))
	}
	return node
}
