"""The speed targets. Each workload yields rows."""

from . import answers, chatter, flood, footprint, github, jobs, loading, wire
from .row import HEADINGS

WORKLOADS = {
    "paragraph": answers.paragraph,
    "instant": answers.instant,
    "cold": answers.cold,
    "crowd": answers.crowd,
    "askers": wire.askers,
    "pings": wire.pings,
    "turnaround": wire.turnaround,
    "github": github.round_trips,
    "request": footprint.request,
    "memory": footprint.resident,
    "flood": flood.flood,
    "load": loading.load,
    "chatter": chatter.chatter,
    "jobs": jobs.jobs,
}

__all__ = ["HEADINGS", "WORKLOADS"]
