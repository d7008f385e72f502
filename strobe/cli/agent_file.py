"""An agent that is made from a file. `serve` and `upgrade` both make it here, so they agree on what its source is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from strobe.agents.agent import Agent
from strobe.agents.society import Society, host_of
from strobe.cli.files import guest_language, is_prolog, read_text
from strobe.environment import Limits
from strobe.errors import StrobeError
from strobe.serve.access import BadSetting

# In these a caller names its conversations, and gets what they display.
FOR_CALLERS = ("a2a", "mcp")


@dataclass(kw_only=True)
class AgentFile:
    path: Path
    protocol: str
    name: str
    knowledge: Path | None
    fuel: int | None
    seconds: float
    memory: int | None

    @property
    def paths(self) -> dict[str, str]:
        """The path of each source, by the name that it has in errors. Only the operator sees the paths."""
        knowledge = self.path if is_prolog(self.path) else self.knowledge
        return {f"<agent {self.name}>": str(self.path), f"<knowledge of {self.name}>": str(knowledge)}

    def add_to(self, society: Society, **more: Any) -> Agent:
        """`more` is for `Society.agent`, and must not change what the agent's environment holds."""
        name, path, knowledge = self.name, self.path, self.knowledge
        # To Limits, None would mean no limit.
        given: dict[str, Any] = {"fuel": self.fuel, "seconds": self.seconds, "memory": self.memory}
        more["limits"] = Limits(**{field: limit for field, limit in given.items() if limit is not None})
        more["language"] = guest_language(path)
        if self.protocol in FOR_CALLERS:
            host_of(society).grant_output()
            more["environments"] = "conversation"
        if is_prolog(path):
            if knowledge is not None:
                raise BadSetting(f"--knowledge goes with an agent in Scheme or Python, and {path} is Prolog")
            source, knowledge = None, path
        else:
            source = read_text(path)
        try:
            return society.agent(name, source, knowledge=None if knowledge is None else read_text(knowledge), **more)
        except StrobeError as error:
            error.rename_files(self.paths)
            raise
