"""Where a model's files are: in a folder, or on the Hugging Face hub at one commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from reread.core.errors import RereadError


class Source(NamedTuple):
    """Where a model's files are."""

    name: str
    folder: Path  # of a hub's model, with the files that are downloaded so far
    commit: str | None = None

    @property
    def pinned(self) -> str:
        """A name that goes on meaning these weights."""
        return f"{self.name}@{self.commit}" if self.commit else self.name

    def file(self, name: str) -> Path | None:
        """The path of one of the model's files, downloaded if need be, or None if it has no such file."""
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        # The cache also knows which files a model lacks, so that a machine with no network need not ask.
        if self.commit and try_to_load_from_cache(self.name, name, revision=self.commit) is None:
            with explained(self.name):
                try:
                    hf_hub_download(self.name, name, revision=self.commit)
                except errors.RemoteEntryNotFoundError:
                    return None
        path = self.folder / name
        return path if path.exists() else None


def is_url(model: str) -> bool:
    return model.lower().startswith(("http://", "https://"))


def locate(model: str) -> Source:
    """A folder, `name` or `name@revision`. A downloaded `name` is used as it is, with no call to the hub."""
    if is_url(model):
        raise RereadError("A model on a server can answer questions, but this needs its weights.")
    if Path(model).is_dir():
        return Source(model, Path(model))
    if Path(model).exists():
        raise RereadError(
            f"{model} is a file. Give the folder of a model, or its name on the Hugging Face hub."
        )
    from huggingface_hub import hf_hub_download

    name, _, revision = model.partition("@")
    with explained(model):
        config = None if revision else downloaded(name, "config.json")
        folder = Path(config or hf_hub_download(name, "config.json", revision=revision or None)).parent
    return Source(name, folder, folder.name)


def downloaded(name: str, file: str = "model.safetensors") -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, file)
    return Path(found) if isinstance(found, str) else None


@contextmanager
def explained(model: str) -> Iterator[None]:
    """Word a failure of the hub. Its client and `transformers` raise theirs from the one that says why."""
    try:
        yield
    except RereadError:
        raise
    except Exception as error:  # those of its HTTP client are no OSErrors
        causes: list[BaseException] = [error]
        while cause := causes[-1].__cause__:
            causes.append(cause)
        for cause in reversed(causes):
            if message := _message(model, cause):
                raise RereadError(message) from error
        raise


def _message(model: str, error: BaseException) -> str | None:
    import httpx2
    from huggingface_hub import errors

    name, _, revision = model.partition("@")
    match error:
        case errors.HFValidationError():
            return f"There is no folder {model}."
        case errors.GatedRepoError():
            return f"{name} is gated. Accept its terms at huggingface.co/{name}, then run `hf auth login`."
        case errors.RevisionNotFoundError():
            return f"{name} has no revision {revision!r}. Give a branch, a tag or a commit."
        case errors.RemoteEntryNotFoundError():
            return f"{name} is not a `transformers` model: a file that it needs is not on Hugging Face."
        case errors.HfHubHTTPError() if error.response.status_code in (401, 403, 404):
            return f"Unknown model {name!r}: no folder and no public model on Hugging Face has that name."
        case errors.HfHubHTTPError() if error.response.status_code == 429:
            return f"Hugging Face has had too many requests to send {name}. Wait, or run `hf auth login`."
        case errors.HfHubHTTPError():
            return (
                f"Hugging Face could not send {name} (status {error.response.status_code}). Try again later."
            )
        case errors.LocalEntryNotFoundError() | errors.OfflineModeIsEnabled():
            return (
                f"No network: {name!r} is not a folder and is not downloaded yet. Connect once to fetch it."
            )
        case httpx2.ProxyError() | httpx2.InvalidURL():
            return f"The proxy failed while {name} was fetched ({error}). Check HTTPS_PROXY, and try again."
        case httpx2.RequestError():
            reason = str(error) or type(error).__name__
            return f"The download of {name} broke off ({reason}). Check the network or proxy, and try again."
    return None
