// Package harmony renders tools in the format that gpt-oss receives. A test checks that the output matches the PyPI package
// openai-harmony 0.0.8, including its quirks.
package harmony

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

type node = jsontree.Node

// Parts returns the rendered "namespace functions" block in parts: the opening line, each tool, and the closing line.
func Parts(tools []*jsontree.Node) []string {
	parts, _ := render(tools)
	return parts
}

func render(tools []*node) (parts []string, shown map[*node]bool) {
	if len(tools) == 0 {
		return nil, nil
	}
	w := &writer{shown: map[*node]bool{}}
	parts = []string{"namespace functions {\n\n"}
	for _, tool := range tools {
		parts = append(parts, w.tool(tool))
	}
	return append(parts, "} // namespace functions"), w.shown
}

// writer renders tools and records which schemas and keywords affect the output.
type writer struct{ shown map[*node]bool }

// take returns a keyword's value and marks it as shown. It returns nil if the value is missing or of another kind.
func (w *writer) take(schema *node, keyword string, kind jsontext.Kind) *node {
	value := schema.Get(keyword)
	if !value.Is(kind) {
		return nil
	}
	w.shown[value] = true
	return value
}

func (w *writer) tool(tool *node) string {
	var text strings.Builder
	for line := range strings.Lines(tool.Get("description").Str()) {
		if rest, ended := strings.CutSuffix(line, "\n"); ended {
			line = strings.TrimSuffix(rest, "\r")
		}
		text.WriteString(comment("", line))
	}
	arguments := ""
	if schema := tool.Get("inputSchema"); schema != nil && !schema.Is('n') {
		arguments = "_: " + w.typeOf(schema, "")
	}
	return fmt.Sprintf("%stype %s = (%s) => any;\n\n", &text, tool.Get("name").Str(), arguments)
}

func comment(indent, text string) string { return indent + "// " + text + "\n" }

func (w *writer) described(schema *node, indent string) string {
	if description := w.take(schema, "description", '"'); description != nil {
		return comment(indent, description.Text)
	}
	return ""
}

func (w *writer) typeOf(schema *node, indent string) string {
	w.shown[schema] = true
	if variants := w.take(schema, "oneOf", '['); variants != nil {
		var text strings.Builder
		for _, variant := range variants.Children {
			text.WriteString("\n" + w.variant(variant, indent, w.take(variant, "description", '"'), asJSON))
		}
		return text.String()
	}
	if names := stringsIn(w.take(schema, "type", '['), "%s"); len(names) > 0 {
		for i := range names {
			names[i] = cmp.Or(simpleTypes[names[i]], names[i])
		}
		return strings.Join(names, " | ")
	}
	switch name := w.take(schema, "type", '"').Str(); name {
	case "object":
		return w.object(schema, indent)
	case "string":
		return cmp.Or(strings.Join(stringsIn(w.take(schema, "enum", '['), `"%s"`), " | "), name)
	case "array":
		if items := schema.Get("items"); items != nil {
			return w.typeOf(items, indent) + "[]"
		}
		return "Array<any>"
	default:
		return cmp.Or(simpleTypes[name], "any")
	}
}

var simpleTypes = map[string]string{"integer": "number", "number": "number", "boolean": "boolean"}

func stringsIn(list *node, format string) (texts []string) {
	for _, item := range list.Items() {
		if item.Is('"') {
			texts = append(texts, fmt.Sprintf(format, item.Text))
		}
	}
	return texts
}

func (w *writer) orNull(schema *node, indent string) string {
	text := w.typeOf(schema, indent)
	if w.take(schema, "nullable", 't') != nil && !strings.Contains(text, "null") {
		return text + " | null"
	}
	return text
}

func (w *writer) object(schema *node, indent string) string {
	var text strings.Builder
	text.WriteString(w.described(schema, indent) + "{\n")
	required := map[string]bool{}
	for _, name := range stringsIn(w.take(schema, "required", '['), "%s") {
		required[name] = true
	}
	for _, property := range w.take(schema, "properties", '{').Items() {
		label := property.Key + "?:"
		if required[property.Key] {
			label = property.Key + ":"
		}
		text.WriteString(w.property(property, label, indent))
	}
	return text.String() + indent + "}"
}

func (w *writer) property(schema *node, label, indent string) (text string) {
	w.shown[schema] = true
	isPlain := schema.Get("oneOf") == nil
	if title := w.take(schema, "title", '"'); title != nil {
		text = comment(indent, title.Text) + indent + "//\n"
	}
	if isPlain {
		text += w.described(schema, indent)
	}
	if examples := schema.Get("examples"); examples.Is('[') && len(examples.Children) > 0 {
		lines := stringsIn(examples, indent+"// - \"%s\"\n")
		w.shown[examples] = len(lines) > 0
		text += comment(indent, "Examples:") + strings.Join(lines, "")
	}
	if variants := w.take(schema, "oneOf", '['); variants != nil {
		return text + w.oneOfProperty(schema, variants.Children, label, indent)
	}
	text += indent + label + " " + w.orNull(schema, indent+"    ") + ","
	if isPlain && schema.Get("default") != nil {
		text += " // " + w.defaultOf(schema, asWritten)
	}
	return text + "\n"
}

// oneOfProperty renders a property that has oneOf. Its description goes above it, unless the first variant has the same description.
func (w *writer) oneOfProperty(schema *node, variants []*node, label, indent string) string {
	var text strings.Builder
	own := w.take(schema, "description", '"')
	repeats := func(variant *node) bool {
		description := variant.Get("description")
		return own != nil && description.Is('"') && description.Text == own.Text
	}
	isAbove := own != nil && (len(variants) == 0 || !repeats(variants[0]))
	if isAbove {
		text.WriteString(comment(indent, own.Text))
	}
	w.shown[own] = isAbove
	if schema.Get("default") != nil {
		text.WriteString(comment(indent, w.defaultOf(schema, asWritten)))
	}
	text.WriteString(indent + label + "\n")
	for i, variant := range variants {
		var description *node
		if (i > 0 || !isAbove) && !repeats(variant) {
			description = w.take(variant, "description", '"')
		}
		text.WriteString(w.variant(variant, indent, description, asWritten) + "\n")
	}
	return text.String() + indent + ",\n"
}

func (w *writer) variant(schema *node, indent string, description *node, enumDefault func(*node) string) string {
	text := indent + " | " + w.orNull(schema, indent+"   ")
	var comments []string
	if description != nil {
		comments = append(comments, description.Text)
	}
	if schema.Get("default") != nil {
		comments = append(comments, w.defaultOf(schema, enumDefault))
	}
	if len(comments) == 0 {
		return text
	}
	return text + " // " + strings.Join(comments, " ")
}

// defaultOf renders a default value. A string is quoted without escaping, except that ofEnum formats the default of an enum.
func (w *writer) defaultOf(schema *node, ofEnum func(*node) string) string {
	value, enum := schema.Get("default"), schema.Get("enum")
	w.shown[value] = true
	switch {
	case !value.Is('"'):
		return "default: " + asJSON(value)
	case enum.Is('[') && len(enum.Children) > 0:
		return "default: " + ofEnum(value)
	}
	return `default: "` + value.Text + `"`
}

func asWritten(value *node) string { return value.Text }

// asJSON returns compact JSON, with numbers formatted as Rust's serde_json formats them.
func asJSON(value *node) string {
	own, _ := jsontree.Parse(value.Compact())
	own.Walk(func(n *node) {
		if n.Is('0') {
			n.Text = number(n.Text)
		}
	})
	return string(own.Compact())
}

func number(text string) string {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(whole, 10)
	}
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		return text
	}
	value := readAsSerde(text)
	digits, power, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, 64), "e")
	if exponent, _ := strconv.Atoi(power); exponent < -5 || exponent > 15 {
		return fmt.Sprint(digits, "e", exponent)
	}
	plain := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(plain, ".") {
		plain += ".0"
	}
	return plain
}

// readAsSerde parses a float the way serde_json does. It scales the leading digits by a power of ten, which can differ from the
// nearest float by one unit in the last place.
func readAsSerde(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	digits, exponent := strings.TrimPrefix(text, "-"), 0
	if strings.ContainsAny(text, ".eE") { // Python reformats such a number before serde_json sees it
		mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'e', -1, 64), "e")
		digits = strings.Replace(mantissa, ".", "", 1)
		exponent, _ = strconv.Atoi(power)
		exponent -= len(digits) - 1
	}
	for kept := min(len(digits), 20); kept > 0; kept-- {
		leading, err := strconv.ParseUint(digits[:kept], 10, 64)
		switch power := exponent + len(digits) - kept; {
		case err != nil:
		case power < 0:
			return math.Copysign(float64(leading)/math.Pow10(-power), value)
		default:
			return math.Copysign(float64(leading)*math.Pow10(power), value)
		}
	}
	return value
}
