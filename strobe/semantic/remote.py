"""Embeds texts at an OpenAI-compatible endpoint."""

from typing import Any

from strobe.llm.endpoint import Endpoint, TooLarge

# Every model takes this many characters, so a refusal of fewer has some other cause.
SHORTEST = 32


class RemoteModel:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint, self._model = endpoint, model

    async def vectors(self, texts: list[str]) -> list[Any]:
        """Returns a vector for each text. A batch that the server finds too large is sent again in halves."""
        try:
            return await self._request(texts)
        except TooLarge as refusal:
            if len(texts) == 1:
                return await self._request_start(texts[0], refusal)
        half = len(texts) // 2
        return await self.vectors(texts[:half]) + await self.vectors(texts[half:])

    async def _request_start(self, text: str, refusal: TooLarge) -> list[Any]:
        """Embeds the longest start of the text that the server takes, to within an eighth.

        Only the server can count its model's tokens, so the length is found by bisection.
        """
        taken, refused, vectors = 0, len(text), []
        while refused - taken > refused // 8 and (length := (taken + refused) // 2) >= SHORTEST:
            try:
                vectors, taken = await self._request([text[:length]]), length
            except TooLarge:
                refused = length
        if not vectors:
            raise refusal
        return vectors

    async def _request(self, texts: list[str]) -> list[Any]:
        answer = await self._endpoint.request(
            lambda client: client.embeddings.with_raw_response.create(
                model=self._model, input=texts, encoding_format="float"
            )
        )
        try:
            by_index = {item.get("index", at): item["embedding"] for at, item in enumerate(answer["data"])}
            return [by_index[at] for at in range(len(texts))]
        except (AttributeError, KeyError, TypeError):
            said = self._endpoint.quote(answer)
            raise self._endpoint.error(f"did not give a vector for each text: {said}") from None
