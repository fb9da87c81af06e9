package targets

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pkoukk/tiktoken-go-loader/assets"

	library "github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/tokens"
)

var unbounded = math.Inf(1)

// tool returns the path of a program that scripts/tools.sh installed.
func tool(b *testing.B, path string) string {
	b.Helper()
	if os.Getenv("MCPFINE_TOOLS") == "" {
		b.Skip(`run this benchmark with "make targets", which installs the programs that it compares mcpfine with`)
	}
	return filepath.Join(os.Getenv("MCPFINE_TOOLS"), path)
}

const timeTiktoken = `
import json, statistics, sys, time, tiktoken
texts, encoding, times = json.load(open(sys.argv[1])), tiktoken.get_encoding("o200k_base"), []
for _ in range(21):
    start = time.perf_counter()
    count = sum(len(encoding.encode_ordinary(text)) for text in texts)
    times.append(time.perf_counter() - start)
print(statistics.median(times), count)`

// sharedDefinitions returns each definition in the shared tool lists, the path of a file that lists them, and their total size.
func sharedDefinitions(b *testing.B) (texts []string, path string, megabytes float64) {
	b.Helper()
	for _, name := range []string{"context7", "notion", "playwright"} {
		run, err := library.Measure(b.Context(), library.Options{}, library.Saved(testenv.Shared(b, "data", "catalogues", name+".json")))
		testenv.Check(b, err)
		for _, definition := range run.Targets[0].Tools.Definitions() {
			texts = append(texts, string(definition))
		}
	}
	list, _ := json.Marshal(texts)
	return texts, testenv.Write(b, b.TempDir(), "texts.json", string(list)), float64(len(strings.Join(texts, ""))) / 1e6
}

// countingAgainst compares mcpfine's counting rate with a Python script's, on one core and with the vocabulary loaded. mcpfine starts
// every pass with a new counter, whose cache is empty. The script must print its time in seconds and its token count.
func countingAgainst(b *testing.B, script string, args ...string) (ratio float64) {
	b.Helper()
	interpreter := tool(b, "venv/bin/python")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	texts, path, megabytes := sharedDefinitions(b)
	count := 0
	byMcpfine := func() float64 {
		var rates []float64
		for range 21 {
			counter, _ := tokens.New(tokens.DefaultEncoding)
			start := time.Now()
			count = 0
			for _, text := range texts {
				count += counter.Count(text)
			}
			rates = append(rates, megabytes/time.Since(start).Seconds())
		}
		return stat.Median(rates)
	}
	byPython := func() float64 {
		fields := strings.Fields(output(b, append([]string{interpreter, "-c", script, path}, args...)...))
		if fields[1] != strconv.Itoa(count) {
			b.Fatalf("Python counts %s tokens and mcpfine %d", fields[1], count)
		}
		seconds, _ := strconv.ParseFloat(fields[0], 64)
		return megabytes / seconds
	}
	ours, theirs, ratio := alternate(7, byMcpfine, byPython)
	b.ReportMetric(ours, "mcpfine-MB/s")
	b.ReportMetric(theirs, "python-MB/s")
	return ratio
}

func vocabularyAs(b *testing.B, name string) (path string) {
	b.Helper()
	vocabulary, _ := assets.Assets.ReadFile("o200k_base.tiktoken")
	return testenv.Write(b, b.TempDir(), name, string(vocabulary))
}

func BenchmarkCountingAgainstPythonTiktoken(b *testing.B) {
	// tiktoken looks in its cache under the hash of this address, and so downloads nothing.
	const address = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"
	b.Setenv("TIKTOKEN_CACHE_DIR", filepath.Dir(vocabularyAs(b, fmt.Sprintf("%x", sha1.Sum([]byte(address))))))
	report(b, countingAgainst(b, timeTiktoken), "x-python", 1.5, unbounded)
}

// gigatoken caches the text that it has seen, so each pass uses a new tokenizer. The tokenizer first counts unrelated text, so that
// the timed pass does not include the cost of first touching its memory.
const timeGigatoken = `
import json, random, statistics, sys, time, gigatoken
texts, times = [text.encode() for text in json.load(open(sys.argv[1]))], []
unrelated = [" ".join("".join(random.choices("qxzjkvw", k=5)) for _ in range(200)).encode() for _ in range(500)]
for _ in range(5):
    tokenizer = gigatoken.Tokenizer.from_tiktoken(sys.argv[2])
    for text in unrelated:
        tokenizer.encode(text)
    start = time.perf_counter()
    count = sum(len(tokenizer.encode(text)) for text in texts)
    times.append(time.perf_counter() - start)
print(statistics.median(times), count)`

func BenchmarkCountingAgainstGigatoken(b *testing.B) {
	report(b, countingAgainst(b, timeGigatoken, vocabularyAs(b, "o200k_base.tiktoken")), "x-gigatoken", 1.2, unbounded)
}

// cost runs a command and returns its time and peak memory. It uses GNU time, since the rusage of a direct child would include this
// process's memory.
func cost(b *testing.B, argv ...string) (seconds, megabytes float64) {
	b.Helper()
	testenv.Need(b, "/usr/bin/time")
	peak := filepath.Join(b.TempDir(), "peak")
	start := time.Now()
	testenv.Check(b, exec.Command("/usr/bin/time", append([]string{"-f", "%M", "-o", peak}, argv...)...).Run())
	seconds = time.Since(start).Seconds()
	kibibytes, _ := strconv.ParseFloat(strings.TrimSpace(testenv.Read(b, peak)), 64)
	return seconds, kibibytes * 1024 / 1e6
}

func BenchmarkTenTimesTheTools(b *testing.B) {
	var peaks []float64
	seconds := func(mode string) func() float64 {
		return func() float64 {
			seconds, peak := cost(b, testenv.Binary(b, "cmd/mcpfine"), "tokens", "--format", "json", awkward(b, mode))
			peaks = append(peaks, peak)
			return seconds
		}
	}
	large, _, ratio := alternate(3, seconds("many=100000"), seconds("many=10000"))
	b.ReportMetric(large, "s-for-100000")
	b.ReportMetric(peaks[0], "MB-for-100000")
	report(b, ratio, "x-time", 0, 12)
	report(b, peaks[0]/peaks[1], "x-memory", 0, 12)
}
