package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

const tokenizerCaveat = "Claude's and Gemini's tokenizers differ."

// parts lists the runs that the record is made of, which is mostly one.
func (r *Report) parts() []record.Part {
	if len(r.run.Parts) > 0 {
		return r.run.Parts
	}
	return []record.Part{{Date: r.run.Date, Command: r.run.Command, Machine: r.run.Machine}}
}

// commands repeat the run.
func (r *Report) commands() (commands []string) {
	for _, part := range r.parts() {
		if part.Command != "" {
			commands = append(commands, show.Inert(part.Command))
		}
	}
	return commands
}

// method says where and how the run was made.
func (r *Report) method() (sentences []string) {
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	timed := r.having(isTimed)
	for _, part := range r.parts() {
		m := part.Machine
		if m == nil {
			continue
		}
		machine := fmt.Sprintf("%s/%s, %s, %s", m.OS, m.Arch, cmp.Or(m.CPU, "unknown CPU"), show.Plural(m.Cores, "core"))
		if m.Load != nil {
			machine += fmt.Sprintf(", load average %.2f at the start", *m.Load)
		}
		say("Measured on %s by mcpfine %s on %s.", part.Date.Format(time.DateOnly), r.run.Version, machine)
		if len(m.Environment) > 0 && len(timed) > 0 {
			say("The environment sets %s, which can slow a start; the incident servers run without.", strings.Join(m.Environment, " and "))
		}
	}
	if len(timed) > 0 {
		say("Each round launches every target once, in a random order (seed %d). Times are medians of %s, outliers included.",
			r.run.Seed, runCount(timed))
	}
	if registry := r.run.Registry; registry != nil {
		say("Tallied on %s from %s of %s. "+
			"Each server counts once, at its latest version; packages and remotes are entries, of which a server may have several.",
			r.run.Date.Format(time.DateOnly), show.Plural(registry.Pages, "page"), registry.Source)
	}
	if len(r.having(func(t *record.Target) bool { return t.Memory != nil })) > 0 {
		say("Memory is the sum of the resident sets of the process tree, once the tools are listed. 1 MB is 1,000,000 bytes.")
	}
	if r.run.Encoding != "" {
		say("Tokens are %s, counted over compact JSON with keys in the order sent. %s", r.run.Encoding, tokenizerCaveat)
	}
	return sentences
}

// opening is what a reader must know before any table: the verdict's reasons, and how to read a merged run.
func (r *Report) opening() []string {
	sentences := slices.Clone(r.run.Verdict.Reasons)
	if c := r.run.Commits; c != nil {
		head := fmt.Sprintf("%.12s", c.Head)
		if c.Edited {
			head += " with uncommitted changes"
		}
		sentences = append(sentences, fmt.Sprintf("Base is commit %.12s, and head is %s.", c.Base, head))
	}
	if len(r.run.Parts) > 1 && len(r.having(isTimed)) > 0 {
		sentences = append(sentences, "This joins several runs. Times compare only within one run.")
	}
	if r.run.Precision != nil {
		sentences = append(sentences, precisionSentence(r.run.Precision))
	}
	sentences = append(sentences, r.conditions()...)
	for i, sentence := range sentences {
		sentences[i] = r.shorten(sentence)
	}
	return sentences
}
