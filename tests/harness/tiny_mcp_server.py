"""An MCP server that starts at once. Its one tool shows its arguments and its environment.

It adds a line to the file STARTS, exits unless the file NEEDS exists, and hangs until WAIT_FOR does
and then for DELAY seconds.
"""

import json
import os
import sys
import time


def tiny(*args, **env):
    """Its entry in an MCP file."""
    env = {name: str(value) for name, value in env.items()}
    return {"command": sys.executable, "args": ["-I", __file__, *args], "env": env, "tools": ["*"]}


def serve():
    with open(os.environ.get("STARTS", os.devnull), "a") as starts:
        print("started", file=starts)
    if not os.path.exists(os.environ.get("NEEDS", __file__)):
        sys.exit(1)
    while not os.path.exists(os.environ.get("WAIT_FOR", __file__)):
        time.sleep(0.02)
    time.sleep(float(os.environ.get("DELAY", 0)))
    shown = json.dumps({"args": sys.argv[1:], "env": dict(os.environ)})
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tiny", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "show", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": shown}]},
    }
    unknown = {"error": {"code": -32601, "message": "unknown"}}
    for call in map(json.loads, sys.stdin):
        if "id" in call:
            reply = {"result": results[call["method"]]} if call["method"] in results else unknown
            print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)


if __name__ == "__main__":
    serve()
