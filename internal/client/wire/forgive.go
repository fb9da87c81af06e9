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

// Fault is something that the client put up with. Its ID is a warning's.
type Fault struct {
	ID, Message string
	Times       int
}

// forgive keeps the first message of each kind of fault, and counts the rest.
func (in *inbox) forgive(id, message string) {
	in.lock.Lock()
	defer in.lock.Unlock()
	if i := slices.IndexFunc(in.heard.Faults, func(f Fault) bool { return f.ID == id }); i >= 0 {
		in.heard.Faults[i].Times++
		return
	}
	in.heard.Faults = append(in.heard.Faults, Fault{ID: id, Message: message, Times: 1})
}

// HeldUp reports whether the client has had to wait or start again, so that its clock says nothing of the server.
func (c *Client) HeldUp() bool { return c.inbox.heldUp.Load() }

// MalformedError reports a reply that is meant as JSON-RPC and is no JSON.
type MalformedError struct {
	Found string
	At    jsontext.Pointer
}

func (e MalformedError) Error() string {
	advice := "mend how the server writes it"
	if bareWord.MatchString(e.Found) {
		advice = "write null or leave the key out; in Python, json.dumps(allow_nan=False) finds such values"
	}
	return fmt.Sprintf("the reply is not JSON: it has %s at %s; %s", e.Found, e.At, advice)
}

// bareWord is what careless encoders write for a number that JSON lacks, or for no value.
var bareWord = regexp.MustCompile(`^(-?Infinity|NaN|undefined)`)

// malformation says where text that is meant as a reply stops being JSON. It returns nil for any other text.
func malformation(text []byte) *MalformedError {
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
	return &MalformedError{Found: fmt.Sprintf("a fault (%v)", syntax.Err), At: syntax.JSONPointer}
}

// decode reads the body of an HTTP reply or of an event. It gives the zero message for one that is no JSON-RPC.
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
			in.forgive(warning.BatchedReply,
				"a reply comes wrapped in an array, as a batch, which strict clients refuse; send the object alone")
			return message, nil
		}
	}
	if malformed := malformation(body); malformed != nil {
		return Message{}, *malformed
	}
	return Message{}, nil
}

var byteOrderMark = []byte("\ufeff")
