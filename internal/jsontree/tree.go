// Package jsontree parses JSON into a tree that preserves the order of keys and the spelling of numbers.
package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the nesting limit. Real schemas have about a dozen levels at most.
const MaxDepth = 500

// ErrTooDeep reports JSON nested beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("JSON is nested more than %d levels deep; flatten it, for instance with $ref", MaxDepth)

// Lenient accepts what real servers send: duplicate keys and invalid UTF-8.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// Node is one JSON value.
type Node struct {
	Key      string        // its name in the parent object
	Kind     jsontext.Kind // one of { [ " 0 t f n
	Text     string        // the decoded string, or the original text of any other scalar
	Children []*Node
	// Start and End are byte offsets, set by Compact. A member's span starts at the bracket or comma before it, and the last member
	// includes the closing bracket, so the members cover their parent's value without gaps.
	Start, End int
}

// Parse reads exactly one value.
func Parse(data []byte) (*Node, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), Lenient...)
	node, err := parse(decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is unexpected text after the JSON value")
	}
	return node, nil
}

func parse(decoder *jsontext.Decoder) (*Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &Node{Kind: token.Kind()}
	if node.Kind != '{' && node.Kind != '[' {
		node.Text = token.String()
		return node, nil
	}
	if decoder.StackDepth() > MaxDepth {
		return nil, ErrTooDeep
	}
	for kind := decoder.PeekKind(); kind != '}' && kind != ']'; kind = decoder.PeekKind() {
		var key string
		if node.Kind == '{' {
			name, err := decoder.ReadToken()
			if err != nil {
				return nil, err
			}
			key = name.String()
		}
		child, err := parse(decoder)
		if err != nil {
			return nil, err
		}
		child.Key = key
		node.Children = append(node.Children, child)
	}
	_, err = decoder.ReadToken()
	return node, err
}

// Compact returns the value with no whitespace and as few escapes as JSON allows, and sets Start and End on every node.
func (n *Node) Compact() []byte {
	text := n.appendTo(nil)
	n.Start, n.End = 0, len(text)
	return text
}

func (n *Node) appendTo(text []byte) []byte {
	switch n.Kind {
	case '"':
		text, _ = jsontext.AppendQuote(text, n.Text) // bad UTF-8 becomes U+FFFD, as it does for a host
		return text
	case '{', '[':
		return n.appendMembers(text)
	}
	return append(text, n.Text...)
}

func (n *Node) appendMembers(text []byte) []byte {
	separator, closing := byte(n.Kind), byte(']')
	if n.Kind == '{' {
		closing = '}'
	}
	if len(n.Children) == 0 {
		return append(text, separator, closing)
	}
	for _, child := range n.Children {
		child.Start = len(text)
		text = append(text, separator)
		if n.Kind == '{' {
			text, _ = jsontext.AppendQuote(text, child.Key)
			text = append(text, ':')
		}
		text = child.appendTo(text)
		child.End = len(text)
		separator = ','
	}
	n.Children[len(n.Children)-1].End++
	return append(text, closing)
}

// Get follows a path of object keys, and returns nil if one is missing. If a key is duplicated, the last value wins.
// Like Is, Str and Items, it is safe to call on a nil node.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if !n.Is('{') {
			return nil
		}
		var found *Node
		for _, child := range n.Children {
			if child.Key == key {
				found = child
			}
		}
		n = found
	}
	return n
}

// Is reports whether the node exists and has the kind.
func (n *Node) Is(kind jsontext.Kind) bool { return n != nil && n.Kind == kind }

// Str returns the text of a string, or "" for any other value.
func (n *Node) Str() string {
	if !n.Is('"') {
		return ""
	}
	return n.Text
}

// Items returns the members of an object or array.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Only returns an object with just the named members, which it shares with n.
func (n *Node) Only(keys ...string) *Node {
	var kept []*Node
	for _, child := range n.Children {
		if slices.Contains(keys, child.Key) {
			kept = append(kept, child)
		}
	}
	return &Node{Kind: '{', Children: kept}
}

// Walk visits the node and all its descendants, parents first.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Unmarshal decodes JSON from other programs into Go values. It is lenient, and matches field names case-insensitively.
func Unmarshal(text []byte, into any) error {
	return json.Unmarshal(text, into, json.JoinOptions(Lenient...), json.MatchCaseInsensitiveNames(true))
}
