package main

import (
	"github.com/schollz/progressbar/v3"
)

// progress shows a bar on a terminal. It draws only when it is called, so never during a timing.
type progress struct {
	*app
	step string
	bar  *progressbar.ProgressBar
}

func (p *progress) show(step string, done, total int) {
	if step != p.step {
		p.clear()
		p.step = step
		if total == 0 {
			p.say("", step)
		} else if isTerminal(p.stderr) {
			p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(p.stderr), progressbar.OptionSetDescription(step),
				progressbar.OptionSetWidth(30), progressbar.OptionShowCount())
		}
	}
	if p.bar != nil {
		_ = p.bar.Set(done)
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	p.bar = nil
}
