"""The main thread, outward: paging, pacing and delivering lines."""
