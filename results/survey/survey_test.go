package survey

import (
	"math"
	"testing"
)

func TestEveryServerHasEveryFigure(t *testing.T) {
	for _, figure := range []Figure{Memory, Install, Tokens} {
		if Servers() < 20 || figure.CountBelow(math.Inf(1)) != Servers() || figure.CountBelow(1) != 0 {
			t.Errorf("%d of %d servers have %s", figure.CountBelow(math.Inf(1)), Servers(), figure)
		}
	}
}
