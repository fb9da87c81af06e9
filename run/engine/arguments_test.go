package engine

import "testing"

func TestASuggestedCommandMasksUnusualValuesOnlyWhereTheyWereGiven(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	for want, words := range map[string][]string{
		"--env 'PHRASE=***' x":            {"--env", "PHRASE=correct-horse-battery-staple", "x"},
		"--env 'SIGNING=***' x":           {"--env", "SIGNING=/k9Jx2Qm7Lp4Zr8Tw1Vb6Nc3Hd5Fg0Ys", "x"},
		"--env 'HOOK=***' x":              {"--env", "HOOK=https://hooks.example.com/services/T01/abcdEFGHijkl", "x"},
		"--env 'PY=***' 'python3 s.py'":   {"--env", "PY=python3", "python3 s.py"},
		"--env API=http://localhost:80 x": {"--env", "API=http://localhost:80", "x"},
		"--config ~/'App Support/c.json'": {"--config", "/home/someone/App Support/c.json"},
	} {
		if got := maskedArguments(words, nil); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
