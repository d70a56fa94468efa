"""Hides the extra [semantic] from a bot, which would otherwise download its model."""

import sys

sys.modules["onnxruntime"] = None
