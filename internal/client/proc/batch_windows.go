package proc

import (
	"cmp"
	"os"
	"syscall"
)

// throughInterpreter passes a shell line or a batch file's command line to cmd.exe verbatim. Go would escape the quotes in a shell
// line, which cmd.exe does not undo. For a batch file, Windows would pass the name as typed, so that slashes are read as switches,
// and would drop the quotes around a path with a space.
func (p *Process) throughInterpreter(line string) {
	if isBatch(p.path) {
		line = `"` + p.path + `"`
		for _, argument := range p.argv[1:] {
			line += " " + syscall.EscapeArg(argument)
		}
	}
	if line == "" {
		return
	}
	p.path = cmp.Or(os.Getenv("ComSpec"), `C:\Windows\System32\cmd.exe`)
	p.attr.Sys.CmdLine = `cmd.exe /d /s /c "` + line + `"`
}
