"""OpenAI's chat completions."""

import json

from .replies import new_id


class Completions:
    def __init__(self):
        self._head = {"id": new_id("chatcmpl"), "created": 0, "model": "scripted"}

    @staticmethod
    def turns(body):
        for message in body["messages"]:
            yield message["role"].replace("developer", "system"), message.get("content")

    def opening(self):
        yield self._chunk({"role": "assistant", "content": ""})

    def delta(self, text):
        yield self._chunk({"content": text})

    def closing(self, answer):
        for index, call in enumerate(_calls(answer)):
            yield self._chunk({"tool_calls": [{"index": index, **call}]})
        yield self._chunk({}, _finish_reason(answer))
        if answer.usage:
            yield {**self._chunk({}), "choices": [], **_usage(answer)}
        yield "[DONE]"

    def whole(self, answer):
        message = {"role": "assistant", "content": answer.text}
        if answer.calls:
            message["tool_calls"] = _calls(answer)
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
        return {**self._head, "object": "chat.completion", "choices": [choice], **_usage(answer)}

    def _chunk(self, delta, finish_reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return {**self._head, "object": "chat.completion.chunk", "choices": [choice]}


def _calls(answer):
    return [
        {
            "id": call_id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for call_id, call in answer.calls.items()
    ]


def _finish_reason(answer):
    return "tool_calls" if answer.calls else answer.finish


def _usage(answer):
    if not answer.usage:
        return {}
    sent, received, cached = answer.usage
    return {
        "usage": {
            "prompt_tokens": sent,
            "completion_tokens": received,
            "total_tokens": sent + received,
            "prompt_tokens_details": {"cached_tokens": cached},
        }
    }
