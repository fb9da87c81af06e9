package main

import (
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"
)

// When stderr is not a terminal, the first progress line comes after firstPause. Each pause then doubles, up to longestPause.
const firstPause, longestPause = 15 * time.Second, time.Minute

// progress shows a progress bar on a terminal, and an occasional line of text elsewhere.
// It has no timer of its own, so it never writes during a timing.
type progress struct {
	*app
	step     string
	bar      *progressbar.ProgressBar
	lastLine time.Time
	pause    time.Duration
}

func (p *progress) show(step string, done, total int) {
	isNew := step != p.step || p.bar != nil && p.bar.GetMax() != total
	if isNew {
		p.clear()
		p.step = step
	}
	switch {
	case total == 0:
		if isNew {
			p.line(step)
		}
	case isTerminal(p.stderr):
		if p.bar == nil {
			p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.stderr), progressbar.OptionSetDescription(step),
				progressbar.OptionSetWidth(30), progressbar.OptionShowCount())
		}
		_ = p.bar.Set(done)
	case time.Since(p.lastLine) >= max(p.pause, firstPause):
		p.pause = min(2*max(p.pause, firstPause), longestPause)
		p.line(fmt.Sprintf("%s (%d%%)...", step, 100*done/total))
	}
}

func (p *progress) line(text string) {
	p.say("", text)
	p.lastLine = time.Now()
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	p.bar = nil
}
