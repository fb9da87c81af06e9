package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

const (
	// enoughOfTheBest is the share of the best saving that a smaller patch must reach to be preferred.
	enoughOfTheBest = 0.8
	// largeShare is the share of startup time that justifies a patch of more than smallPatch lines. A patch that adds more than
	// smallGrowth bytes to the package also needs it, and is only offered if no other patch saves that much.
	largeShare  = 0.15
	smallPatch  = 30
	smallGrowth = 1_000_000
	// buildScriptShare is the share that justifies a new build script, which the author has to maintain.
	buildScriptShare = 0.3
)

func shareSaved(r *record.Remedy) float64 {
	if r.SavesMS == nil {
		return 0
	}
	return *r.SavesMS / r.Before.MedianMS
}

func growsThePackage(r *record.Remedy) bool {
	return r.AddedBytes != nil && *r.AddedBytes > smallGrowth
}

// isWorthItsCost reports whether a saving justifies the size of its patch.
func isWorthItsCost(r *record.Remedy) bool {
	if slices.ContainsFunc(r.Files, func(file string) bool { return strings.Contains(file, addedScript) }) {
		return shareSaved(r) >= buildScriptShare
	}
	return r.LinesChanged <= smallPatch && !growsThePackage(r) || shareSaved(r) >= largeShare
}

func tooCostly(r *record.Remedy) string {
	return fmt.Sprintf("the best edits save %s, which is too little for such a patch; to get it anyway, add --remedy %s",
		show.Percent(shareSaved(r)), r.ID)
}

// choose returns the smallest patch that gets most of the best saving, or nil if no candidate was timed. The savings are estimates
// from a few rounds.
func choose(candidates []*trial) *trial {
	running := slices.DeleteFunc(slices.Clone(candidates), func(t *trial) bool { return t.result.SavesMS == nil })
	// narrow keeps the candidates that meet a condition, if one of them saves at least the given share.
	narrow := func(share float64, meets func(*record.Remedy) bool) {
		if slices.ContainsFunc(running, func(t *trial) bool { return meets(t.result) && shareSaved(t.result) >= share }) {
			running = slices.DeleteFunc(running, func(t *trial) bool { return !meets(t.result) })
		}
	}
	narrow(usefulShare, isWorthItsCost)
	narrow(largeShare, func(r *record.Remedy) bool { return !growsThePackage(r) })
	if len(running) == 0 {
		return nil
	}
	fastest := slices.MaxFunc(running, func(a, b *trial) int { return cmp.Compare(shareSaved(a.result), shareSaved(b.result)) })
	smallest := fastest
	for _, t := range running {
		if shareSaved(t.result) >= enoughOfTheBest*shareSaved(fastest.result) && t.result.LinesChanged < smallest.result.LinesChanged {
			smallest = t
		}
	}
	return smallest
}
