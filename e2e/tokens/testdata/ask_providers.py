"""Asks each provider's SDK to count the tools in a file. The environment points them at a mock."""

import json
import sys

import anthropic
import openai
from google import genai

with open(sys.argv[1]) as file:
    tools = json.load(file)


def declared(schema_key, **more):
    return [{"name": t["name"], "description": t["description"], schema_key: t["inputSchema"], **more} for t in tools]


anthropic.Anthropic().messages.count_tokens(
    model="m", messages=[{"role": "user", "content": "hi"}], tools=declared("input_schema")
)
openai.OpenAI().responses.input_tokens.count(
    model="m", input="hi", tools=declared("parameters", type="function", strict=False)
)
# This SDK cannot count tools, so one request shows the URL path and another shows the format of the tools.
gemini = genai.Client(http_options={"api_version": "v1beta"})
gemini.models.count_tokens(model="m", contents="hi")
gemini.models.generate_content(
    model="m", contents="hi", config={"tools": [{"function_declarations": declared("parameters_json_schema")}]}
)
