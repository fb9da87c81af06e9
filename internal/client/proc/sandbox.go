package proc

import "os"

// Sandbox confines a program. The package launcher/sandbox implements it.
type Sandbox interface {
	// Prepare builds the sandbox, with the program ready to start in it.
	Prepare(path string, argv []string, attr *os.ProcAttr) (Supervisor, error)
}

// Supervisor is the parent process of a program in a sandbox. It leads the program's process group, and is not measured.
type Supervisor interface {
	Process() *os.Process
	// Start starts the program, and Wait waits for the program to exit.
	Start() error
	Wait() (status string, succeeded bool)
	// Close destroys the sandbox and kills every process in it.
	Close()
}
