"""Pretrained models, each at a pinned revision, downloaded once."""

import errno
import logging
import re
import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tellwise.errors import ModelError

_log = logging.getLogger(__name__)
_COPY = "or copy HF_HOME from a computer where `tellwise download` has run"
_ADVICE_FOR_STATUS = {
    401: "the model needs no account, so a stale token is likely; unset HF_TOKEN or log out",
    403: f"a firewall, proxy or mirror may bar it; ask for access, {_COPY}",
    404: "if HF_ENDPOINT names a mirror, that mirror lacks this revision",
    407: "the proxy wants a login, which goes in HTTPS_PROXY",
    429: "there were too many requests from this address; wait, or set HF_TOKEN",
}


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
                    f"cannot download {self.repository}: {why_not_downloaded(error)}"
                ) from error
        return Path(str(paths[0])).parent


def why_not_downloaded(error: BaseException) -> str:
    """The cause and its remedy. The client wraps most causes in one error about the cache."""
    chain = list(_chain(error))
    if known := next(filter(None, map(_explained, chain)), None):
        return known
    root = chain[-1]
    # An address may hold a proxy's password.
    detail = re.sub(r"//[^/\s]*@", "//", " ".join(str(root).split())) or type(root).__name__
    return f"{detail.rstrip('.')}; run `tellwise download` once with a connection, {_COPY}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _explained(error: BaseException) -> str | None:
    from huggingface_hub.errors import OfflineModeIsEnabled

    if isinstance(error, OfflineModeIsEnabled):
        return f"offline mode is on; unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE, {_COPY}"
    if isinstance(error, ImportError) and "socks" in str(error).lower():
        return "your SOCKS proxy needs the package socksio; install it beside Tellwise"
    if isinstance(error, ValueError) and "proxy" in str(error).lower():
        return "a proxy variable, such as ALL_PROXY, must start with http://, https:// or socks5://"
    if isinstance(error, ssl.SSLCertVerificationError):
        return "the server's certificate is not trusted; set SSL_CERT_FILE to your network's own"
    if type(error).__name__ == "ProxyError":  # By name, as the client's transport has changed.
        return f"the proxy refused it ({error}); check HTTPS_PROXY, {_COPY}"
    if status := getattr(getattr(error, "response", None), "status_code", None):
        advice = _ADVICE_FOR_STATUS.get(status, "try again later")
        return f"the server answered {status}; {advice}"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full; the models need 4 GB, and HF_HOME sets where they go"
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS) and error.filename:
        return f"{error.filename} cannot be written; set HF_HOME to a folder that can"
    return None
