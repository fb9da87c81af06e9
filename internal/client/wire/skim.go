package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// skimmer reads simple replies during a load test without decoding them. A simple reply is an object with only "jsonrpc", a positive
// integer id, and a result or an error. Its syntax is fully checked, unless it differs from a recent reply only in its id.
type skimmer struct {
	decoder jsontext.Decoder
	source  bytes.Buffer
	recent  [8]skimmed
	scans   int
}

// skimmed is a reply, with the text before and after its id.
type skimmed struct {
	Message
	raw, beforeID, afterID []byte
}

// skim returns the id, which points into text, and a reply that is identical except for its id, which does not point into text.
// It returns nil, nil if the text is not a simple reply.
func (s *skimmer) skim(text []byte) (id []byte, like *skimmed) {
	text = bytes.TrimSpace(text)
	for i := range min(s.scans, len(s.recent)) {
		if id := s.recent[i].idIn(text); id != nil {
			return id, &s.recent[i]
		}
	}
	reply, isSimple := s.scan(bytes.Clone(text))
	if !isSimple {
		return nil, nil
	}
	like = &s.recent[s.scans%len(s.recent)]
	*like = reply
	s.scans++
	return reply.ID, like
}

// idIn returns the id in text if the rest of text equals this reply, and nil otherwise.
func (r *skimmed) idIn(text []byte) []byte {
	end := len(text) - len(r.afterID)
	if end <= len(r.beforeID) || !isPositiveInteger(text[len(r.beforeID):end]) {
		return nil
	}
	if !bytes.HasPrefix(text, r.beforeID) || !bytes.HasSuffix(text, r.afterID) {
		return nil
	}
	return text[len(r.beforeID):end]
}

func isPositiveInteger(text []byte) bool {
	for _, digit := range text {
		if digit < '0' || digit > '9' {
			return false
		}
	}
	return text[0] != '0'
}

func (s *skimmer) scan(text []byte) (reply skimmed, isSimple bool) {
	s.source = *bytes.NewBuffer(text)
	s.decoder.Reset(&s.source, jsontree.Lenient...)
	if opening, _ := s.decoder.ReadToken(); opening.Kind() != '{' {
		return reply, false
	}
	reply.raw = text
	for s.decoder.PeekKind() == '"' {
		name, value := s.next(text), s.next(text)
		switch {
		case value == nil:
			return reply, false
		case string(name) == `"jsonrpc"` && string(value) == `"2.0"`:
			reply.JSONRPC = "2.0"
		case string(name) == `"id"` && isPositiveInteger(value):
			end := int(s.decoder.InputOffset())
			reply.beforeID, reply.ID, reply.afterID = text[:end-len(value)], value, text[end:]
		case string(name) == `"result"`:
			reply.Result = value
		case string(name) == `"error"`:
			reply.Error = value
		default:
			return reply, false
		}
	}
	closing, _ := s.decoder.ReadToken()
	isWhole := closing.Kind() == '}' && int(s.decoder.InputOffset()) == len(text)
	return reply, isWhole && reply.JSONRPC != "" && reply.ID != nil && (reply.Result != nil || reply.Error != nil)
}

// next returns the decoder's next value as a subslice of text, or nil if the value is malformed.
func (s *skimmer) next(text []byte) []byte {
	value, err := s.decoder.ReadValue()
	if err != nil {
		return nil
	}
	end := int(s.decoder.InputOffset())
	return text[end-len(value) : end]
}
