// A server that is slower, larger and leaks if a file named "planted" is beside it.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

var retained [][]byte

func main() {
	_, err := os.Stat(filepath.Join(filepath.Dir(os.Args[0]), "planted"))
	planted := err == nil
	if planted {
		retained = append(retained, bytes.Repeat([]byte("x"), 30e6))
		time.Sleep(100 * time.Millisecond)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var message struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.Unmarshal(lines.Bytes(), &message)
		result := `{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}`
		switch message.Method {
		case "tools/list":
			result = `{"tools": [{"name": "work", "inputSchema": {"type": "object"}}]}`
		case "tools/call":
			time.Sleep(time.Millisecond)
			if planted {
				retained = append(retained, bytes.Repeat([]byte("x"), 200e3))
			}
			result = `{"content": []}`
		}
		if message.ID != nil {
			fmt.Printf(`{"jsonrpc": "2.0", "id": %s, "result": %s}`+"\n", message.ID, result)
		}
	}
}
