"""The HTTP transport, and reading links for the model."""
