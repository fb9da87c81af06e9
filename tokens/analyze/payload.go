package analyze

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/tokens"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// Text counts the tokens and characters of texts that a model reads. Each text is tokenized separately.
func Text(c *tokens.Counter, texts ...string) *record.Text {
	total := &record.Text{Text: strings.Join(texts, "\n")}
	for _, text := range texts {
		total.Characters += utf8.RuneCountInString(text)
		total.Tokens += c.Count(text)
	}
	return total
}

// Result counts the tokens in the result of a tool call or a resource read: the part that a model would receive, and the whole
// envelope by key. rule is the form to count, such as record.FormText. An empty rule means record.FormHeavier.
func Result(c *tokens.Counter, result []byte, rule string) (record.Payload, error) {
	root, err := jsontree.Parse(result)
	if err != nil {
		return record.Payload{}, err
	}
	payload := record.Payload{Outcome: record.OutcomeResult}
	if root.Get("isError").Is('t') {
		payload.Outcome, rule = record.OutcomeToolError, record.FormText // errors are explained in the text
	}
	texts, binaryBytes := contentOf(root)
	structured := root.Get("structuredContent")
	payload.BinaryBytes, payload.Form = binaryBytes, chooseForm(c, texts, structured, rule)
	fill(c, &payload, root, inForm(payload.Form, texts, structured))
	return payload, nil
}

// chooseForm returns the form of the result to count, or "" if the result has no structuredContent.
func chooseForm(c *tokens.Counter, texts []string, structured *node, rule string) string {
	switch {
	case structured == nil || structured.Is('n'):
		return ""
	case len(texts) == 0:
		return record.FormStructured
	case rule != "" && rule != record.FormHeavier:
		return rule
	case countJSON(c, structured) > Text(c, texts...).Tokens:
		return record.FormStructured
	}
	return record.FormText
}

func inForm(form string, texts []string, structured *node) []string {
	switch form {
	case record.FormStructured:
		return []string{string(structured.Compact())}
	case record.FormBoth:
		return append(slices.Clip(texts), string(structured.Compact()))
	}
	return texts
}

// Explain adds the breakdown by path and the possible savings to a payload. It takes about ten times as long as counting.
func Explain(c *tokens.Counter, payload *record.Payload, sdk string) {
	root, err := jsontree.Parse(payload.Envelope)
	if err != nil || payload.Outcome == record.OutcomeProtocolError {
		return
	}
	texts, _ := contentOf(root)
	structured := root.Get("structuredContent")
	var parts []part
	for _, text := range inForm(payload.Form, texts, structured) {
		parts = append(parts, partOf(text))
	}
	payload.ByPath = byPath(c, parts)
	payload.Savings = append(waste(c, parts), duplicates(c, texts, structured)...)
	advice.ForResult(sdk, payload)
}

// TextOf returns the text of a result, or its structuredContent if it has no text. It clears the binary data in result.
func TextOf(result *jsontree.Node) string {
	texts, _ := contentOf(result)
	if structured := result.Get("structuredContent"); structured != nil && len(texts) == 0 {
		return string(structured.Compact())
	}
	return strings.Join(texts, "\n")
}

func contentOf(root *jsontree.Node) (texts []string, binaryBytes int) {
	for _, block := range cmp.Or(root.Get("content"), root.Get("contents")).Items() {
		block = cmp.Or(block.Get("resource"), block)
		binary := cmp.Or(block.Get("data"), block.Get("blob"))
		switch {
		case binary.Is('"'):
			binaryBytes += base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(binary.Text, "=")))
			binary.Text = "" // exclude it from the envelope's count
		case root.Get("contents") != nil && strings.HasPrefix(block.Get("uri").Str(), "ui://") && block.Get("text").Is('"'):
			binaryBytes += len(block.Get("text").Text) // The host renders this resource, and no model reads it.
			block.Get("text").Text = ""
		case block.Get("text").Is('"'):
			texts = append(texts, block.Get("text").Text)
		default:
			texts = append(texts, string(block.Compact()))
		}
	}
	return texts, binaryBytes
}

// Error counts the tokens of a JSON-RPC error. A model receives only the message.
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

// Reply counts the tokens of a result or an error. For any other reply, it returns a wire.Refusal.
func Reply(counter *tokens.Counter, reply *wire.Reply, rule string) (record.Payload, error) {
	switch {
	case reply.Failed():
		return Error(counter, reply.Error)
	case reply.OK():
		return Result(counter, reply.Result, rule)
	}
	return record.Payload{}, wire.Refusal{Reply: reply}
}
