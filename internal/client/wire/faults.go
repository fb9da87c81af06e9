package wire

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// Fault is a protocol problem that the client tolerated. ID is the id of the matching warning.
type Fault struct {
	ID, Message string
	Times       int
}

// noteFault counts a fault. It keeps only the first message for each id.
func (in *inbox) noteFault(id, message string) {
	in.lock.Lock()
	defer in.lock.Unlock()
	if i := slices.IndexFunc(in.heard.Faults, func(f Fault) bool { return f.ID == id }); i >= 0 {
		in.heard.Faults[i].Times++
		return
	}
	in.heard.Faults = append(in.heard.Faults, Fault{ID: id, Message: message, Times: 1})
}

// WasDelayed reports whether the client had to wait or retry, in which case its timings do not reflect the server's speed.
func (c *Client) WasDelayed() bool { return c.inbox.delayed.Load() }

// MalformedError reports a reply that looks like JSON-RPC but is not valid JSON.
type MalformedError struct {
	Found string
	At    jsontext.Pointer
}

func (e MalformedError) Error() string {
	advice := "fix how the server serializes it"
	if bareWord.MatchString(e.Found) {
		advice = "send null or omit the key; in Python, json.dumps(allow_nan=False) finds such values"
	}
	return fmt.Sprintf("the reply is not valid JSON: it has %s at %s; %s", e.Found, e.At, advice)
}

// bareWord matches what some encoders write for values that JSON cannot represent.
var bareWord = regexp.MustCompile(`^(-?Infinity|NaN|undefined)`)

// findSyntaxError returns the JSON syntax error in text that looks like a JSON-RPC message. It returns nil for any other text.
func findSyntaxError(text []byte) *MalformedError {
	text = bytes.TrimSpace(text)
	if !bytes.HasPrefix(text, []byte("{")) || !bytes.Contains(text, []byte(`"jsonrpc"`)) {
		return nil
	}
	_, err := jsontext.NewDecoder(bytes.NewBuffer(text), jsontree.Lenient...).ReadValue()
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return nil
	}
	offset := min(int(syntax.ByteOffset), len(text))
	if offset > 0 && text[offset-1] == '-' {
		offset--
	}
	if word := bareWord.Find(text[offset:]); word != nil {
		return &MalformedError{Found: string(word), At: syntax.JSONPointer}
	}
	return &MalformedError{Found: fmt.Sprintf("a syntax error (%v)", syntax.Err), At: syntax.JSONPointer}
}

// decode parses the body of an HTTP reply or of an event. It returns the zero Message if the body is not JSON-RPC.
func (in *inbox) decode(body []byte) (Message, error) {
	body = bytes.TrimPrefix(body, byteOrderMark)
	if message, ok := Decode(body); ok {
		return message, nil
	}
	var batch []jsontext.Value
	err := Unmarshal(body, &batch)
	if tooDeep(err) || tooDeep(Unmarshal(body, new(jsontext.Value))) {
		return Message{}, jsontree.ErrTooDeep
	}
	for _, member := range batch {
		if message, ok := Decode(member); ok && message.Method == "" {
			in.noteFault(warning.BatchedReply,
				"a reply is wrapped in an array like a batch, which strict clients reject; send the object without the array")
			return message, nil
		}
	}
	if malformed := findSyntaxError(body); malformed != nil {
		return Message{}, *malformed
	}
	return Message{}, nil
}

var byteOrderMark = []byte("\ufeff")
