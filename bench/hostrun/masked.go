package hostrun

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// maskedServer is the server data that a host receives. Secrets are masked before the host sees them, because a host may truncate
// or re-encode text, and a part of a secret would not be recognized afterwards.
type maskedServer struct {
	Tools        *record.Tools
	Instructions string
	Transcript   bench.Transcript
}

func maskedCopy(job *bench.Job) maskedServer {
	server := maskedServer{Tools: &record.Tools{}, Transcript: bench.Transcript{Lists: map[string][]jsontext.Value{}}}
	for _, item := range job.Result.Tools.Items {
		server.Tools.Items = append(server.Tools.Items, record.Item{Name: item.Name, Definition: item.Definition,
			ModelTokens: item.ModelTokens, AppOnly: item.AppOnly})
	}
	if job.Result.Instructions != nil {
		server.Instructions = job.Result.Instructions.Text
	}
	for method, list := range job.Transcript.Lists {
		server.Transcript.Lists[method] = slices.Clone(list)
	}
	for _, call := range job.Transcript.Calls {
		reply := *call.Reply
		reply.Raw, reply.Header = nil, nil
		call.Reply = &reply
		server.Transcript.Calls = append(server.Transcript.Calls, call)
	}
	// The length is kept, so that a host truncates the text where it would truncate the original.
	secret.Only(job.Secrets()).KeepingLength().Scrub(&server)
	return server
}
