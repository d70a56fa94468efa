"""GitHub's remote MCP server, as far as its web search goes."""

import json

_TOOL = {
    "name": "web_search",
    "description": "Performs an AI-powered web search.",
    "inputSchema": {
        "type": "object",
        "properties": {"query": {"type": "string"}},
        "required": ["query"],
    },
    "annotations": {"readOnlyHint": True},
}


def found(answer, *sources):
    """The result of a search: an answer that GitHub's model wrote, and each (title, url) in it."""
    cited = [{"text": "", "url_citation": {"title": title, "url": url}} for title, url in sources]
    text = {
        "type": "output_text",
        "text": {"value": answer, "annotations": cited or None},
        "bing_searches": [{"text": "words", "url": "https://www.bing.com/search?q=words"}],
        "annotations": None,
    }
    return {"content": [{"type": "text", "text": json.dumps(text)}]}


def failed(reason):
    return {"content": [{"type": "text", "text": reason}], "isError": True}


def reply(github, message):
    answer = {"jsonrpc": "2.0", "id": message.get("id")}
    match message["method"]:
        case "initialize":
            result = {
                "protocolVersion": message["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "github-mcp-server", "version": "1"},
            }
        case "tools/list":
            result = {"tools": [_TOOL] if github.search else []}
        case "tools/call":
            query = message["params"]["arguments"]["query"]
            github.queries.append(query)
            result = github.search(query)
        case _:
            return answer | {"error": {"code": -32601, "message": "Method not found"}}
    return answer | {"result": result}
