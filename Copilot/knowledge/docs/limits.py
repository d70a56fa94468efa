"""How much of a source is read, and how often."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    documents: int = 10_000
    document_bytes: int = 20_000_000
    # Of processor time, for one document.
    parse_seconds: float = 30
    # Files and directories of any kind that one walk looks at.
    entries: int = 500_000
    crawl_bytes: int = 1_000_000_000
    crawl_seconds: float = 2 * 3600
    request_seconds: float = 60
    # From the start of one request to that of the next, unless robots.txt asks for more.
    pause_seconds: float = 0.25
    directory_interval: float = 300
    site_interval: float = 86400
    # After a site was down.
    retry_interval: float = 3600
