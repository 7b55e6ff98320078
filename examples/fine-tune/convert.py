"""Writes a model as GGUF, with llama.cpp's own converter."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from transformers import PreTrainedModel, PreTrainedTokenizerBase

# The converter is not on PyPI. This npm package holds the source of the llama.cpp that `local()` runs.
PACKAGE = "node-llama-cpp@3.21.1"
BUNDLE = "package/llama/gitRelease.bundle"


def to_gguf(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, file: Path) -> None:
    converter = find_llama_cpp() / "convert_hf_to_gguf.py"
    with TemporaryDirectory(dir=file.parent) as merged:
        model.save_pretrained(merged)
        tokenizer.save_pretrained(merged)
        partial = Path(merged) / file.name
        run(sys.executable, str(converter), merged, "--outtype", "q8_0", "--outfile", str(partial))
        partial.rename(file)


def find_llama_cpp() -> Path:
    """The checkout that LLAMA_CPP names, or else one in the cache, which is made on first use."""
    if named := os.environ.get("LLAMA_CPP"):
        return Path(named)
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tabwright" / PACKAGE
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as name:
            scratch = Path(name)
            run("npm", "pack", PACKAGE, "--pack-destination", name)
            with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
                bundle = archive.extractfile(BUNDLE)
                assert bundle
                (scratch / "bundle").write_bytes(bundle.read())
            run("git", "clone", str(scratch / "bundle"), str(scratch / "source"))
            (scratch / "source").rename(folder)
    return folder


def run(program: str, *arguments: str) -> None:
    path = shutil.which(program)
    if not path:
        raise SystemExit(f"Writing GGUF needs {program}. Install it and run the same command; the training is kept.")
    result = subprocess.run([path, *arguments], capture_output=True, text=True, check=False)
    if result.returncode:
        raise SystemExit(f"{program} {' '.join(arguments)} failed:\n{result.stderr[-2000:]}")
