// Launches is a minimal client that goes from spawn to tools/list: two writes and two reads. Given a server and a number of
// launches, it prints the milliseconds of each.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"time"
)

var (
	initialize = []byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}` + "\n")
	list       = []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`)
	buffer = make([]byte, 4096)
)

func launch(server string) time.Duration {
	command := exec.Command(server)
	stdin, _ := command.StdinPipe()
	stdout, _ := command.StdoutPipe()
	start := time.Now()
	if err := command.Start(); err != nil {
		log.Fatal(err)
	}
	_, _ = stdin.Write(initialize)
	_, _ = stdout.Read(buffer)
	_, _ = stdin.Write(list)
	_, err := stdout.Read(buffer)
	elapsed := time.Since(start)
	if err := errors.Join(err, stdin.Close(), command.Wait()); err != nil {
		log.Fatal(err)
	}
	return elapsed
}

func main() {
	launches, _ := strconv.Atoi(os.Args[2])
	var times []float64
	for range launches {
		times = append(times, launch(os.Args[1]).Seconds()*1000)
	}
	for _, ms := range times {
		fmt.Println(ms)
	}
}
