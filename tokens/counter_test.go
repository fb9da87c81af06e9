package tokens

import (
	"encoding/json"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"testing"

	loader "github.com/pkoukk/tiktoken-go-loader"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func counter(t testing.TB, encoding string) *Counter {
	t.Helper()
	c, err := New(encoding)
	testenv.Check(t, err)
	return c
}

func TestSharedVectors(t *testing.T) {
	for line := range strings.Lines(testenv.Read(t, testenv.Shared(t, "data", "token-vectors.jsonl"))) {
		var row map[string]any
		testenv.Check(t, json.Unmarshal([]byte(line), &row))
		text := strings.Repeat(row["text"].(string), int(row["repeat"].(float64)))
		for name := range encodings {
			if got := counter(t, name).Count(text); got != int(row[name].(float64)) {
				t.Errorf("%s counts %d for %s", name, got, line)
			}
		}
	}
}

func TestEachTableMatchesItsVocabulary(t *testing.T) {
	for name, encoding := range encodings {
		ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe(name + ".tiktoken")
		testenv.Check(t, err)
		for token, rank := range ranks {
			if encoding.vocabulary.Rank(token) != uint32(rank) || encoding.vocabulary.Len() != len(ranks) {
				t.Fatalf("%s: %q should have rank %d; run: go generate ./tokens", name, token, rank)
			}
		}
	}
}

func TestFastPathEqualsPlainTiktoken(t *testing.T) {
	awkward := rapid.SampledFrom(testenv.AwkwardFragments)
	fragment := rapid.OneOf(awkward, awkward, rapid.StringN(0, 2, -1))
	for name := range encodings {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != DefaultEncoding {
				t.Skip("tiktoken-go is slow to load each vocabulary")
			}
			fast := counter(t, name)
			plain, err := NewPlain(name)
			testenv.Check(t, err)
			rapid.Check(t, func(t *rapid.T) {
				for range 30 {
					text := strings.Join(rapid.SliceOfN(fragment, 0, 16).Draw(t, "fragments"), "")
					text = strings.Repeat(text, rapid.IntRange(1, 4).Draw(t, "repeat"))
					got, want := fast.encode(text), plain.encode(text)
					if !slices.Equal(got, want) || fast.Count(text) != len(want) {
						t.Fatalf("the tokens of %q end at %v, and in tiktoken-go at %v", text, got, want)
					}
				}
			})
		})
	}
}

func TestWindowFindsTheSamePiecesAsSplitting(t *testing.T) {
	plain := rapid.SampledFrom([]string{"a", "bc", "Z", "QR", "1", "23", " ", "  ", `"`, ":{", "/", "_", "\x00"})
	fragment := rapid.OneOf(plain, plain, plain, plain, plain, plain, plain, rapid.SampledFrom(testenv.AwkwardFragments))
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			text := strings.ToValidUTF8(strings.Join(rapid.SliceOfN(fragment, 6, 70).Draw(t, "fragments"), ""), "?")
			start := 0
			for ends := pieceEndsO200k(text); ends != 0; ends &= ends - 1 {
				start += splitO200k(text[start:])
				if end := bits.TrailingZeros64(ends) + 1; end != start {
					t.Fatalf("a piece of %q ends at %d, not %d", text, start, end)
				}
			}
		}
	})
}

// This test is meant for the race detector.
func TestPlainCountersCanBeMadeConcurrently(t *testing.T) {
	if testing.Short() {
		t.Skip("tiktoken-go is slow to load each vocabulary")
	}
	var makers sync.WaitGroup
	for range 2 {
		makers.Go(func() {
			plain, err := NewPlain("cl100k_base")
			if err != nil {
				t.Error(err)
			} else if got := plain.Count("hello world"); got != 2 {
				t.Errorf("got %d tokens, want 2", got)
			}
		})
	}
	makers.Wait()
}

func TestLongRun(t *testing.T) {
	if got := counter(t, DefaultEncoding).Count(strings.Repeat("a", 400_000)); got != 50_000 {
		t.Errorf("got %d tokens, want one for every eight letters", got)
	}
}

// BenchmarkFirstPass is for profiling. The performance targets are tested in e2e/targets.
func BenchmarkFirstPass(b *testing.B) {
	var texts []string
	for _, name := range []string{"context7", "notion", "playwright"} {
		texts = append(texts, testenv.Read(b, testenv.Shared(b, "data", "catalogues", name+".json")))
	}
	b.SetBytes(int64(len(strings.Join(texts, ""))))
	for b.Loop() {
		c := counter(b, DefaultEncoding)
		for _, text := range texts {
			c.Count(text)
		}
	}
}
