"""A vision-language model behind an OpenAI-compatible server, such as vLLM or llama.cpp."""

import base64
import io
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

import urllib3
from PIL import Image

from cellsight.models.backend import Stage
from cellsight.models.vision.bundle import VisionManifest
from cellsight.models.vision.families import Sight, show
from cellsight.tables.errors import InputError, ModelError, ReplyError

KEY_VARIABLE = "CELLSIGHT_API_KEY"  # not an option, which other users could read in the list of processes
TIMEOUT = 120.0

_RETRIES = urllib3.Retry(
    total=2,
    backoff_factor=0.5,
    allowed_methods=None,  # asking twice does no harm
    status_forcelist=(408, 429, 500, 502, 503, 504),
    raise_on_status=False,
    respect_retry_after_header=False,  # which could be hours
)
_ONE_REQUEST_REFUSED = (400, 413, 422)  # any other status would meet every request
_QUOTED_CHARACTERS = 200


def _checked_url(url: str) -> str:
    """Its errors do not quote the address, which may hold a secret."""
    with suppress(ValueError):
        parts = urllib3.util.parse_url(url)
        if parts.scheme in ("http", "https") and parts.host and not (parts.auth or parts.query):
            return parts._replace(path=(parts.path or "").rstrip("/") or "/v1", fragment=None).url
    raise InputError(f"the server's address must be like http://localhost:8000/v1; a key goes in {KEY_VARIABLE}")


class ServerBackend:
    """`manifest.base_model` is the name that the server knows. The key stays in the requests' headers."""

    def __init__(self, manifest: VisionManifest, url: str, key: str | None, timeout: float, max_tokens: int) -> None:
        self._manifest, self._url, self._timeout, self._max_tokens = manifest, _checked_url(url), timeout, max_tokens
        self._key = (os.environ.get(KEY_VARIABLE, "") if key is None else key).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("the server's key holds a character that cannot be sent")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._pool = urllib3.PoolManager(headers=headers, timeout=timeout, retries=_RETRIES, maxsize=16)

    def show(self, picture: Image.Image) -> Sight:
        return show(picture, self._manifest.family, self._manifest.max_pixels)

    def generate(self, adapter: Stage | None, sight: Sight, prompt: str) -> str:
        sight.picture.save(png := io.BytesIO(), "PNG")
        picture = {"url": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"}
        content = [{"type": "image_url", "image_url": picture}, {"type": "text", "text": prompt}]
        body = {"messages": [{"role": "user", "content": content}], "temperature": 0, "max_tokens": self._max_tokens}
        status, text = self._request("POST", f"{self._url}/chat/completions", body | self._selection(adapter))
        if status != 200:
            kind = ReplyError if status in _ONE_REQUEST_REFUSED else ModelError
            raise kind(f"{self._url} refused the request with status {status}: {self._quoted(text)}")
        return self._redacted(self._reply(text))

    def _reply(self, text: str) -> str:
        try:
            choice = json.loads(text)["choices"][0]
            message, ending = choice["message"], choice.get("finish_reason")
            refusal, reply = message.get("refusal"), (message.get("content") or "").strip()
        except AttributeError, LookupError, RecursionError, TypeError, ValueError:
            raise ReplyError(f"{self._url} sent something other than a chat completion: {self._quoted(text)}") from None
        if refusal or ending == "content_filter":
            raise ReplyError(f"the served model refused to reply: {self._quoted(str(refusal or 'a content filter'))}")
        if ending == "length":
            raise ReplyError(f"the served model's reply was cut off; max_tokens is {self._max_tokens}")
        if not reply:
            raise ReplyError("the served model's reply is empty")
        return reply

    def _selection(self, adapter: Stage | None) -> dict[str, Any]:
        """vLLM takes an adapter as a model's name. llama.cpp takes a scale for each one that it has loaded."""
        if not self._numbered_adapters:
            return {"model": adapter or self._manifest.base_model}
        scales = [{"id": number, "scale": float(name == adapter)} for name, number in self._numbered_adapters.items()]
        return {"model": self._manifest.base_model, "lora": scales}

    @cached_property
    def _numbered_adapters(self) -> dict[str, int]:
        """llama.cpp's, by name. A server that lacks an adapter may answer without it and say nothing, so ask first."""
        wanted: Sequence[str] = self._manifest.switched
        if not wanted or set(wanted) <= {entry.get("id") for entry in self._listing(f"{self._url}/models")}:
            return {}
        loaded = self._listing(f"{self._url.removesuffix('/v1')}/lora-adapters")
        numbered = {PureWindowsPath(entry["path"]).stem: entry["id"] for entry in loaded if "path" in entry}
        if missing := [name for name in wanted if name not in numbered]:
            raise ModelError(f"{self._url} serves no adapter named {', '.join(missing)}")
        return numbered

    def _listing(self, url: str) -> list[dict[str, Any]]:
        status, text = self._request("GET", url)
        if status not in (200, 404):
            raise ModelError(f"{url} refused the request with status {status}: {self._quoted(text)}")
        try:
            listed = json.loads(text)
            return [entry for entry in (listed["data"] if isinstance(listed, dict) else listed) if "id" in entry]
        except KeyError, TypeError, ValueError:
            return []

    def _request(self, method: str, url: str, body: dict[str, Any] | None = None) -> tuple[int, str]:
        try:
            response = self._pool.request(method, url, json=body, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", None) or error
            late = isinstance(cause, urllib3.exceptions.ReadTimeoutError)
            why = f"did not reply within {self._timeout:g} s" if late else f"cannot be reached: {cause}"
            raise ModelError(f"{self._url} {self._quoted(why)}") from None
        return response.status, response.data.decode(errors="replace")

    def _redacted(self, text: str) -> str:
        """Servers quote a key that they reject."""
        for spelling in (self._key, json.dumps(self._key)[1:-1]) if self._key else ():
            text = text.replace(spelling, "[key]")
        return text

    def _quoted(self, text: str) -> str:
        return " ".join(self._redacted(text).split())[:_QUOTED_CHARACTERS]
