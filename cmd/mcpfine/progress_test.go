package main

import (
	"bytes"
	"testing"
	"time"
)

func TestALogGetsALineOfProgressNowAndThen(t *testing.T) {
	var log bytes.Buffer
	p := &progress{app: &app{stderr: &log}, lastLine: time.Now()}
	p.show("timing", 1, 9)
	p.lastLine = p.lastLine.Add(-firstPause)
	p.show("timing", 2, 9)
	p.show("timing", 3, 9)
	if log.String() != "timing (22%)...\n" {
		t.Error(&log)
	}
}
