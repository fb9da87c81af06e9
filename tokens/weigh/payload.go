package weigh

import (
	"cmp"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens"
)

// Text weighs texts that a model reads, each by itself.
func Text(c *tokens.Counter, texts ...string) *record.Text {
	weight := &record.Text{Text: strings.Join(texts, "\n")}
	for _, text := range texts {
		weight.Characters += utf8.RuneCountInString(text)
		weight.Tokens += c.Count(text)
	}
	return weight
}

// Result weighs the result of a call or a read: the text that a model would read, and the envelope per key.
func Result(c *tokens.Counter, result []byte) (record.Payload, error) {
	root, err := jsontree.Parse(result)
	if err != nil {
		return record.Payload{}, err
	}
	payload := record.Payload{Outcome: record.OutcomeResult}
	if root.Get("isError").Is('t') {
		payload.Outcome = record.OutcomeToolError
	}
	texts, binaryBytes := contentOf(root)
	payload.BinaryBytes = binaryBytes
	structured := root.Get("structuredContent")
	payload.Savings = waste(c, texts, structured)
	fill(c, &payload, root, orStructured(texts, root))
	return payload, nil
}

// TextOf is the text of a result that a model would read. It empties the result's binary data.
func TextOf(result *jsontree.Node) string {
	texts, _ := contentOf(result)
	return strings.Join(orStructured(texts, result), "\n")
}

func orStructured(texts []string, root *jsontree.Node) []string {
	if structured := root.Get("structuredContent"); structured != nil && len(texts) == 0 {
		return []string{string(structured.Compact())}
	}
	return texts
}

func contentOf(root *jsontree.Node) (texts []string, binaryBytes int) {
	for _, block := range cmp.Or(root.Get("content"), root.Get("contents")).Items() {
		block = cmp.Or(block.Get("resource"), block)
		binary := cmp.Or(block.Get("data"), block.Get("blob"))
		switch {
		case binary.Is('"'):
			binaryBytes += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(binary.Text, "=")))
			binary.Text = "" // so that the envelope is weighed without it
		case block.Get("text").Is('"'):
			texts = append(texts, block.Get("text").Text)
		default:
			texts = append(texts, string(block.Compact()))
		}
	}
	return texts, binaryBytes
}

// Error weighs a JSON-RPC error, of which a model reads the message.
func Error(c *tokens.Counter, failure []byte) (record.Payload, error) {
	root, err := jsontree.Parse(failure)
	if err != nil {
		return record.Payload{}, err
	}
	payload := record.Payload{Outcome: record.OutcomeProtocolError}
	fill(c, &payload, root, []string{cmp.Or(root.Get("message"), root).Str()})
	return payload, nil
}

func fill(c *tokens.Counter, payload *record.Payload, envelope *jsontree.Node, texts []string) {
	w := encode(c, envelope)
	payload.EnvelopeTokens = w.Count()
	payload.ByKey = w.byKey()
	payload.Envelope = w.text
	payload.Body = Text(c, texts...)
}

// Reply counts a result or an error. Anything else is the server's refusal.
func Reply(counter *tokens.Counter, reply *wire.Reply) (record.Payload, error) {
	switch {
	case reply.Failed():
		return Error(counter, reply.Error)
	case reply.OK():
		return Result(counter, reply.Result)
	}
	return record.Payload{}, wire.Refusal{Reply: reply}
}
