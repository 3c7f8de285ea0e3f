"""Pretrained models, each at a pinned revision, downloaded once."""

import logging
from dataclasses import dataclass
from pathlib import Path

from tellwise.errors import ModelError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pinned:
    repository: str
    revision: str
    files: tuple[str, ...]
    size: str

    @property
    def name(self) -> str:
        return f"{self.repository}@{self.revision}"

    def folder(self) -> Path:
        """Where its files are. The network is touched only if some are missing."""
        import huggingface_hub

        paths = [
            huggingface_hub.try_to_load_from_cache(self.repository, name, revision=self.revision)
            for name in self.files
        ]
        if not all(isinstance(path, str) for path in paths):
            _log.info("Downloading %s (%s), once", self.repository, self.size)
            try:
                paths = [
                    huggingface_hub.hf_hub_download(self.repository, name, revision=self.revision)
                    for name in self.files
                ]
            except Exception as error:  # the client raises its transport's errors as well
                raise ModelError(
                    f"cannot download {self.repository} ({type(error).__name__}); "
                    "run `tellwise download` once with a connection and 4 GB free"
                ) from error
        return Path(str(paths[0])).parent
