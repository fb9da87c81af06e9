"""Reads tool lists as JSON Lines, and prints the openai-harmony rendering and token count of each."""

import json
import sys

from openai_harmony import DeveloperContent, Message, Role, ToolDescription, load_harmony_encoding

encoding = load_harmony_encoding("HarmonyGptOss")
for line in sys.stdin.buffer:
    tools = [ToolDescription.new(t["name"], t.get("description", ""), t.get("inputSchema")) for t in json.loads(line)]
    message = Message.from_role_and_content(Role.DEVELOPER, DeveloperContent.new().with_function_tools(tools))
    whole = encoding.decode_utf8(encoding.render(message))
    text = whole[whole.index("namespace functions {") :].removesuffix("<|end|>")
    print(json.dumps({"text": text, "tokens": len(encoding.encode(text, disallowed_special=()))}))
