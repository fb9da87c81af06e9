"""Counts the tokens of tool lists with a model's own chat template and tokenizer.

The arguments are the model and a JSON file. The file contains each tool list twice: the original, and a copy with the
safe changes applied.
"""

import importlib
import json
import os
import sys
from typing import Any

Tools = list[dict[str, Any]]


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())


def prompt(tokenizer: Any, tools: Tools) -> list[int]:
    functions = [
        {
            "name": tool.get("name"),
            "description": tool.get("description", ""),
            "parameters": tool.get("inputSchema", {}),
        }
        for tool in tools
    ]
    ids: list[int] = tokenizer.apply_chat_template(
        [{"role": "user", "content": "hi"}],
        tools=[{"type": "function", "function": function} for function in functions] or None,
        add_generation_prompt=True,
        return_dict=False,
    )
    return ids


def count(tokenizer: Any, whole: Tools, slim: Tools) -> dict[str, Any]:
    try:
        bare, full, slimmed = (prompt(tokenizer, tools) for tools in ([], whole, slim))
        renamed = prompt(tokenizer, [{**tool, "name": f"{tool.get('name')}_changed"} for tool in whole])
    except Exception as error:
        return {"error": f"the model's chat template failed on these tools: {one_line(error)}"}
    if renamed == full:
        return {"error": "the model's chat template ignores tools, so the model never sees them"}
    return {"tokens": len(full) - len(bare), "removable_tokens": len(full) - len(slimmed)}


def main(model: str, path: str) -> None:
    os.environ.update(TRANSFORMERS_VERBOSITY="error", HF_HUB_DISABLE_PROGRESS_BARS="1", HF_HUB_DISABLE_TELEMETRY="1")
    try:
        tokenizer = importlib.import_module("transformers").AutoTokenizer.from_pretrained(
            model, trust_remote_code=False
        )
    except Exception as error:
        sys.exit(
            f"cannot load the tokenizer; check the model name, and set HF_TOKEN for a gated model: {one_line(error)}"
        )
    if not tokenizer.chat_template:
        sys.exit("the model has no chat template; use its instruction-tuned version")
    with open(path, encoding="utf-8") as file:
        print(json.dumps([count(tokenizer, whole, slim) for whole, slim in json.load(file)]))


main(*sys.argv[1:])
