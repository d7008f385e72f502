"""What runs in each actor."""

from strobe.agents.history import UpgradeReport
from strobe.agents.model import ReceiptKey
from strobe.agents.shards import Report, Round
from strobe.agents.society import host_of
from strobe.integrations.ray.members import Plan, join


class Shard:
    def __init__(self, plan: Plan, number: int) -> None:
        self._society, self._host = join(plan, number)

    def play(self, round: Round) -> Report:
        return self._host.play(round)

    def upgrade(self, agent: str, dry_run: bool) -> UpgradeReport:
        return host_of(self._society).agent(agent).upgrade(dry_run)

    def close(self, spent_receipts: list[ReceiptKey]) -> None:
        self.play(Round([], spent_receipts, None))
        if (tracer := host_of(self._society).tracer) is not None:
            tracer.flush()
        self._society.close()
