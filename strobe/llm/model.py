"""`LanguageModel`: one prompt in, one reply out."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from strobe.errors import EvalError
from strobe.llm.calls import Call, Service, block_on, served, wait_for
from strobe.llm.checks import checked_text, guest_text
from strobe.llm.code import extract_code
from strobe.llm.endpoint import Endpoint, ModelError

SET_BY_THE_CALL = {"model", "messages", "stream"}
# What servers give as `finish_reason` when the model ended its reply itself. Some give none.
FINISHED = {"", "stop", "stop_sequence", "eos", "eos_token", "end_turn", "complete"}
UNFINISHED = {"length": "it was cut off at the limit on tokens", "content_filter": "a content filter stopped it"}


class LanguageModel(Service):
    """
    A chat model behind an OpenAI-compatible `url`, such as Ollama's http://localhost:11434/v1.

    `timeout` is for a whole call, its retries included. `options` go into each request as they are. A guest may ask
    for `model` or one of `other_models`, and for no other.
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        api_key: str | None = None,
        timeout: float = 120,
        retries: int = 2,
        system: str | None = None,
        options: Mapping[str, Any] | None = None,
        other_models: Iterable[str] = (),
    ) -> None:
        if isinstance(other_models, str):
            raise TypeError("other_models must be a list of names, not one string")
        self._models = [checked_text("a model's name", name) for name in (model, *other_models)]
        self._preamble = [] if system is None else [{"role": "system", "content": checked_text("system", system)}]
        self._options = json.loads(json.dumps(dict(options or {}), allow_nan=False))
        if taken := SET_BY_THE_CALL & self._options.keys():
            raise ValueError(f"options cannot set {', '.join(sorted(taken))}")
        self._endpoint = Endpoint(url, api_key, timeout, retries)

    @classmethod
    def from_environ(cls, **settings: Any) -> Self | None:
        """The model of STROBE_LLM_URL, STROBE_LLM_MODEL and STROBE_LLM_KEY; None if there is no URL."""
        if not (url := os.getenv("STROBE_LLM_URL", "").strip()):
            return None
        if not (model := os.getenv("STROBE_LLM_MODEL", "").strip()):
            raise ValueError("STROBE_LLM_URL is set, so STROBE_LLM_MODEL must name a model there")
        return cls(url, model, **{"api_key": os.getenv("STROBE_LLM_KEY"), **settings})

    def __repr__(self) -> str:
        return f"<LanguageModel {self._models[0]} at {self._endpoint.url}>"

    def prompt(self, text: str) -> str:
        return block_on(self._complete(self._models[0], checked_text("a prompt", text)))

    async def prompt_async(self, text: str) -> str:
        return await wait_for(self._complete(self._models[0], checked_text("a prompt", text)))

    def grants(self) -> dict[str, Callable[..., Any]]:
        return {"prompt": self._prompt_for_guest, "extract-code": _extract_for_guest}

    def _prompt_for_guest(self, *arguments: object) -> Call[str]:
        if len(arguments) not in (1, 2):
            raise EvalError(f"expected a prompt, or a model and a prompt, but got {len(arguments)} arguments")
        model = guest_text("the model", arguments[0]) if len(arguments) == 2 else self._models[0]
        if model not in self._models:
            raise ModelError(f"the model {model!r:.60} is not granted, only {', '.join(self._models)}")
        return served(self._complete, model, guest_text("the prompt", arguments[-1]))

    async def _complete(self, model: str, text: str) -> str:
        messages: Any = [*self._preamble, {"role": "user", "content": text}]
        answer = await self._endpoint.request(
            lambda client: client.chat.completions.with_raw_response.create(
                model=model, messages=messages, extra_body=self._options
            )
        )
        match answer:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                return self._whole_reply(message, str(choice.get("finish_reason") or "").lower())
        raise self._endpoint.error(f"answered without a reply's text: {self._endpoint.quote(answer)}")

    def _whole_reply(self, message: dict[str, Any], finish_reason: str) -> str:
        """Returns the message's text, or raises ModelError if it was refused, cut off or is empty."""
        if not isinstance(content := message.get("content") or "", str):
            raise self._endpoint.error(f"answered without a reply's text: {self._endpoint.quote(message)}")
        # JSON can spell half of a surrogate pair, which is no character.
        reply = content.encode(errors="replace").decode()
        if refusal := message.get("refusal"):
            reason = f"it refused: {self._endpoint.quote(refusal)}"
        elif finish_reason not in FINISHED:
            reason = UNFINISHED.get(finish_reason, f"it ended early, with {self._endpoint.quote(finish_reason)}")
        elif not reply.strip():
            reason = "it was empty"
        else:
            return reply
        # By these words, library/logic/models.pl tells a failed attempt from a fault of the server.
        error = self._endpoint.error(f"gave no usable reply: {reason}")
        error.reply = reply
        raise error


def _extract_for_guest(reply: object, language: object = "python") -> str:
    return extract_code(guest_text("the reply", reply), guest_text("the language", language))
