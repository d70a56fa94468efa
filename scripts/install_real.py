"""Installs llama.cpp and a small model into a directory: install_real.py DIRECTORY [MODEL]

Progress goes to stdout, and whatever the downloaders say to stderr.
"""

import asyncio
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import gguf_model
import rattler
from huggingface_hub import snapshot_download

# PyPI's llama.cpp needs a compiler. Rattler installs conda-forge's, and needs no conda.
SERVER = "llama.cpp ==9222 cpu*"


class Model(NamedTuple):
    repository: str
    megabytes: int
    architecture: str
    pretokenizer: str


MODELS = {
    # For tests/real, which needs speed and no sense.
    "smol": Model("HuggingFaceTB/SmolLM2-135M-Instruct", 270, "llama", "smollm"),
    # For scripts/try: the smallest found that answers from the passages that it is given.
    "granite": Model("ibm-granite/granite-4.0-350m", 710, "granite", "dbrx"),
}


async def install_server(prefix: Path, scratch: Path) -> None:
    stamp = prefix / ".installed"
    if stamp.exists() and stamp.read_text() == SERVER:
        return
    print("Downloading llama.cpp from conda-forge, 200 MB", flush=True)
    packages = await rattler.solve(
        ["conda-forge"],
        [SERVER],
        gateway=rattler.Gateway(cache_dir=scratch / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=scratch / "packages", show_progress=False)
    stamp.write_text(SERVER)


def install_model(model: Model, target: Path, scratch: Path) -> None:
    if target.exists():
        return
    print(f"Downloading {model.repository} from Hugging Face, {model.megabytes} MB", flush=True)
    snapshot_download(model.repository, allow_patterns=gguf_model.FILES, local_dir=scratch)
    unfinished = scratch / target.name
    gguf_model.convert(scratch, unfinished, model.architecture, model.pretokenizer)
    unfinished.rename(target)


def main(where: str, name: str = "smol") -> None:
    directory = Path(where).resolve()
    # A run that is cut short leaves it, so that the next one need not download all again.
    scratch = directory / "downloads"
    asyncio.run(install_server(directory / "llama.cpp", scratch))
    install_model(MODELS[name], directory / f"{name}.gguf", scratch / name)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
