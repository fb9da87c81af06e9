/* A minimal stdio MCP server: it finds a request's id and writes a fixed reply. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char in[1 << 16], out[1 << 20];

int main(void) {
    size_t held = 0;
    for (ssize_t n; (n = read(0, in + held, sizeof in - held)) > 0;) {
        char *line = in, *end, *reply = out;
        for (held += n; (end = memchr(line, '\n', in + held - line)); line = end + 1) {
            *end = 0;
            const char *id = strstr(line, "\"id\":");
            if (!id) continue;
            reply = stpcpy(reply, "{\"jsonrpc\":\"2.0\",");
            size_t length = strcspn(id, ",}");
            reply = (char *)memcpy(reply, id, length) + length;
            reply = stpcpy(reply, strstr(line, "\"initialize\"")
                ? ",\"result\":{\"protocolVersion\":\"2025-11-25\",\"capabilities\":{\"tools\":{}},\"serverInfo\":{\"name\":\"trivial\",\"version\":\"1\"}}}\n"
                : ",\"result\":{\"tools\":[{\"name\":\"nothing\",\"inputSchema\":{\"type\":\"object\"}}]}}\n");
        }
        memmove(in, line, held = in + held - line);
        if (reply > out && write(1, out, reply - out) < 0) return 1;
    }
    return 0;
}
