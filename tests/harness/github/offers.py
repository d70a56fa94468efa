"""GitHub's list of models."""

from dataclasses import KW_ONLY, dataclass


@dataclass
class Offer:
    """`prices` are credits for a million tokens in and out. `tier` is their category (low, medium,
    high, very_high), and `category` the model's own (lightweight, versatile, powerful)."""

    id: str
    tier: str | None = "medium"
    prices: tuple[float, float] = (300, 1500)
    _: KW_ONLY
    category: str = "versatile"
    policy: str | None = "enabled"
    efforts: tuple[str, ...] = ()
    tools: bool = True
    vision: bool = True
    window: int = 128_000
    default: bool = False

    def listed(self):
        supports = {"streaming": True, "tool_calls": self.tools, "vision": self.vision}
        if self.efforts:
            supports["reasoning_effort"] = self.efforts
        limits = {
            "max_prompt_tokens": self.window,
            "max_output_tokens": 16_000,
            "max_context_window_tokens": self.window + 16_000,
        }
        prices = {"input_price": self.prices[0], "output_price": self.prices[1]}
        entry = {
            "id": self.id,
            "name": self.id,
            "object": "model",
            "version": self.id,
            "preview": False,
            "capabilities": {
                "type": "chat",
                "family": self.id,
                "tokenizer": "o200k_base",
                "supports": supports,
                "limits": limits,
            },
            "supported_endpoints": ["/chat/completions"],
            "billing": {"token_prices": {"batch_size": 1_000_000, "default": prices}},
            "policy": self.policy and {"state": self.policy, "terms": ""},
            "is_chat_default": self.default,
            "model_picker_enabled": True,
            "model_picker_category": self.category,
            "model_picker_price_category": self.tier,
        }
        return {name: value for name, value in entry.items() if value is not None}


def usual_offers():
    efforts = ("low", "medium", "high")
    return [
        Offer("claude-sonnet-5", efforts=efforts, default=True),
        Offer("claude-opus-5", "high", (500, 2500), category="powerful", policy="disabled"),
        Offer("claude-haiku-4.5", "low", (100, 500), category="lightweight"),
        Offer("gpt-5-mini", "low", (25, 200), category="lightweight", efforts=efforts),
    ]
