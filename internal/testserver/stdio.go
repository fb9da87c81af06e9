package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

var stdoutLock sync.Mutex

func send(message object) {
	message["jsonrpc"] = "2.0"
	line, _ := json.Marshal(message)
	stdoutLock.Lock()
	defer stdoutLock.Unlock()
	switch {
	case has("log-lines"):
		fmt.Printf("\x1b[32mINFO\x1b[0m replying\n{\"id\":%s,\"error\":\"none\"}\n", message["id"])
	case has("glued"):
		fmt.Print("\ufeffLoading {config}... ")
	case has("flood"):
		fmt.Fprint(os.Stderr, strings.Repeat(".", 1<<20))
	}
	fmt.Printf("%s\r\n", line)
}

func serveStdio() {
	if has("stdout-clean") {
		fmt.Println("starting with", os.Getenv("TEST_KEY"))
	}
	for deadline := time.Now().Add(linger); has("endless") && time.Now().Before(deadline); {
		fmt.Print(strings.Repeat("x", 1<<16))
	}
	c := &connection{send: send, answered: make(chan struct{}, 8)}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<26)
	for lines.Scan() {
		var r request
		switch err := json.Unmarshal(lines.Bytes(), &r); {
		case has("silent"):
		case err != nil && has("survives-bad-json"):
			os.Exit(1)
		case err != nil:
			send(object{"id": nil, "error": failure{Code: -32700, Message: "Parse error"}})
		case has("chatty"): // these handlers wait for the client's responses, so reading must continue
			go c.serve(&r)
		default:
			c.serve(&r)
		}
	}
	if has("goodbye") {
		fmt.Println("goodbye")
	}
}

func (c *connection) serve(r *request) {
	if reply := c.handle(r); reply != nil {
		c.send(reply)
	}
}
