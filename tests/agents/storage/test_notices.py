"""A store keeps the notices of dropped conversations, so they take no memory and all its processes agree on them."""

import strobe
from strobe.agents.society import host_of
from tests.agents.storage.shop import SHOP, order, tell


def test_a_partner_is_told_once_by_whichever_process_it_reaches(tmp_path):
    with strobe.Society(store=tmp_path / "shop.db") as first, strobe.Society(store=tmp_path / "shop.db") as second:
        shop = first.agent("shop", SHOP)
        host_of(first).bound(shop, None)
        host_of(second).bound(second.agent("shop", SHOP), None)
        tell(first, "(add! 5)")
        host_of(first).drop(shop, "ann")
        assert "conversation-closed" in second.ask(order("total")).content
        assert tell(first, "total") == 0
