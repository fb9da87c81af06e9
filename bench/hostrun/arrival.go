package hostrun

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// words maps each word of a text to the total bytes of its occurrences. Results are compared by words, because words stay intact
// when a host wraps, indents, reorders or truncates a result.
type words map[string]int

var wordPattern = lazy.Regexp(`\\[nrt]|[\pL\pN]+`)

func wordsOf(texts ...string) words {
	all := words{}
	for _, word := range wordPattern().FindAllString(strings.Join(texts, "\n"), -1) {
		if !strings.HasPrefix(word, `\`) {
			all[word] += len(word)
		}
	}
	return all
}

func (w words) sharedWith(other words) (bytes int) {
	for word, own := range w {
		bytes += min(own, other[word])
	}
	return bytes
}

func (w words) size() int { return w.sharedWith(w) }

// arrival works out which form of a result reached the model, and how much of it. inRequest is the text that the model received,
// and inFile is the text that the host wrote to a file instead. usual is the form to report if the forms are indistinguishable.
func arrival(reply *wire.Reply, inRequest, inFile, usual string) *record.Arrival {
	text, structured := formsOf(reply)
	forms := map[string]words{
		record.FormText: wordsOf(text), record.FormStructured: wordsOf(structured), record.FormBoth: wordsOf(text, structured),
	}
	a := &record.Arrival{Form: record.FormText, InFile: inFile != "", KeptPercent: 100}
	switch {
	case structured == "":
	case text == "":
		a.Form = record.FormStructured
	default:
		a.Form = likeliestForm(forms, wordsOf(cmp.Or(inFile, inRequest)), usual)
	}
	// Allow a small difference, because a host may reformat values, such as 1.0 to 1.
	const toleranceBytes = 16
	whole, kept := forms[a.Form].size(), forms[a.Form].sharedWith(wordsOf(inRequest))
	if whole-kept > max(toleranceBytes, whole/200) {
		a.Cut, a.KeptPercent = true, 100*float64(kept)/float64(whole)
	}
	return a
}

// formsOf returns the text content and the structuredContent of a reply. The text of a JSON-RPC error is its message.
func formsOf(reply *wire.Reply) (text, structured string) {
	if reply.Failed() {
		failure, _ := jsontree.Parse(reply.Error)
		return failure.Get("message").Str(), ""
	}
	result, _ := jsontree.Parse(reply.Result)
	for _, block := range result.Get("content").Items() {
		text += cmp.Or(block.Get("text"), block.Get("resource", "text")).Str() + "\n"
	}
	if value := result.Get("structuredContent"); value != nil && !value.Is('n') {
		structured = string(value.Compact())
	}
	return strings.TrimSpace(text), structured
}

// likeliestForm returns the form that best matches the words seen. It returns FormBoth if that matches far more than either form.
func likeliestForm(forms map[string]words, seen words, usual string) string {
	text, structured := forms[record.FormText].sharedWith(seen), forms[record.FormStructured].sharedWith(seen)
	smaller := min(forms[record.FormText].size(), forms[record.FormStructured].size())
	switch {
	case forms[record.FormBoth].sharedWith(seen)-max(text, structured) > smaller*2/3:
		return record.FormBoth
	case structured > text, structured == text && usual == record.FormStructured:
		return record.FormStructured
	}
	return record.FormText
}

// filesNamedIn returns the contents of the files in a host's home directory that a text mentions.
func filesNamedIn(text, home string) (content string) {
	paths := regexp.MustCompile(regexp.QuoteMeta(home)+`[\w./\\-]*\w`).FindAllString(text, -1)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		name, _ := filepath.Rel(home, path)
		saved, _ := fs.ReadFile(os.DirFS(home), filepath.ToSlash(name)) // DirFS rejects a name outside home
		content += string(saved)
	}
	return content
}

func hasImage(reply *wire.Reply) bool {
	result, _ := jsontree.Parse(reply.Result)
	return slices.ContainsFunc(result.Get("content").Items(), func(block *jsontree.Node) bool { return block.Get("type").Str() == "image" })
}

// countImages counts the images in a request by their media types. Every API puts the type next to the data or at its start.
func countImages(request *jsontree.Node) (count int) {
	request.Walk(func(n *jsontree.Node) {
		if strings.HasPrefix(n.Str(), "image/") || strings.HasPrefix(n.Str(), "data:image/") {
			count++
		}
	})
	return count
}
