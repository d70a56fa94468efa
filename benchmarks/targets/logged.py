"""The targets that need real logs. Each workload takes their folder and yields rows."""

from . import cost, retrieval, search
from .discussion import discussion
from .in_process import load_model
from .volunteering import volunteering

WORKLOADS = {
    "discussion": discussion,
    "bytes": cost.plain,
    "bytes-docs": cost.with_docs,
    "bytes-chatty": cost.every_line,
    "retrieval": retrieval.added,
}
NAMES = (*WORKLOADS, "volunteering", *search.WORKLOADS)


def run(names, folder, model_folder):
    model = model_folder and load_model(model_folder)
    for name in names:
        if name in WORKLOADS:
            yield from WORKLOADS[name](folder)
        elif name == "volunteering":
            yield from volunteering(folder, model)
        else:
            yield from search.WORKLOADS[name](folder.parent, model)
