package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// skimmer reads the usual reply of a load without decoding it: an object with "jsonrpc", a whole number as its id, and a
// result or an error. All of its syntax is checked. A reply that differs from a recent one only in its id needs no scan at all.
type skimmer struct {
	decoder jsontext.Decoder
	source  bytes.Buffer
	recent  [8]skimmed
	scans   int
}

// skimmed is a reply, and the text on either side of its id.
type skimmed struct {
	Message
	raw, beforeID, afterID []byte
}

// skim gives the text's id, which is part of the text, and a reply like it, which is not. Any other text gives no reply.
func (s *skimmer) skim(text []byte) (id []byte, like *skimmed) {
	text = bytes.TrimSpace(text)
	for i := range min(s.scans, len(s.recent)) {
		if id := s.recent[i].idIn(text); id != nil {
			return id, &s.recent[i]
		}
	}
	reply, isUsual := s.scan(bytes.Clone(text))
	if !isUsual {
		return nil, nil
	}
	like = &s.recent[s.scans%len(s.recent)]
	*like = reply
	s.scans++
	return reply.ID, like
}

// idIn is nil unless the text is this reply with some id.
func (r *skimmed) idIn(text []byte) []byte {
	end := len(text) - len(r.afterID)
	if end <= len(r.beforeID) || !isCountingNumber(text[len(r.beforeID):end]) {
		return nil
	}
	if !bytes.HasPrefix(text, r.beforeID) || !bytes.HasSuffix(text, r.afterID) {
		return nil
	}
	return text[len(r.beforeID):end]
}

func isCountingNumber(text []byte) bool {
	for _, digit := range text {
		if digit < '0' || digit > '9' {
			return false
		}
	}
	return text[0] != '0'
}

func (s *skimmer) scan(text []byte) (reply skimmed, isUsual bool) {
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
		case string(name) == `"id"` && isCountingNumber(value):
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

// next is the decoder's next value as a part of the text, or nil if it is malformed.
func (s *skimmer) next(text []byte) []byte {
	value, err := s.decoder.ReadValue()
	if err != nil {
		return nil
	}
	end := int(s.decoder.InputOffset())
	return text[end-len(value) : end]
}
