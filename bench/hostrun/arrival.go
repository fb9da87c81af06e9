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

// words holds how many bytes of a text each word takes up. Hosts wrap, indent, reorder and cut a result, and its words survive that.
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

// arrival says what became of a result. inRequest is the text that the model got, and inFile what the host wrote to a file
// instead. usual is the form to name where the two cannot be told apart.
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
	// A few words may be respelt, as 1.0 is.
	const mostRespelt = 16
	whole, kept := forms[a.Form].size(), forms[a.Form].sharedWith(wordsOf(inRequest))
	if whole-kept > max(mostRespelt, whole/200) {
		a.Cut, a.KeptPercent = true, 100*float64(kept)/float64(whole)
	}
	return a
}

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

// likeliestForm is both if that explains much more of what was seen than either alone.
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

// filesNamedIn reads the files in a host's home that a text points to.
func filesNamedIn(text, home string) (content string) {
	paths := regexp.MustCompile(regexp.QuoteMeta(home)+`[\w./\\-]*\w`).FindAllString(text, -1)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		name, _ := filepath.Rel(home, path)
		saved, _ := fs.ReadFile(os.DirFS(home), filepath.ToSlash(name)) // which refuses a name that leads out
		content += string(saved)
	}
	return content
}

func hasPicture(reply *wire.Reply) bool {
	result, _ := jsontree.Parse(reply.Result)
	return slices.ContainsFunc(result.Get("content").Items(), func(block *jsontree.Node) bool { return block.Get("type").Str() == "image" })
}

// picturesIn counts by their media types, which each API has beside the data or at its start.
func picturesIn(request *jsontree.Node) (count int) {
	request.Walk(func(n *jsontree.Node) {
		if strings.HasPrefix(n.Str(), "image/") || strings.HasPrefix(n.Str(), "data:image/") {
			count++
		}
	})
	return count
}
