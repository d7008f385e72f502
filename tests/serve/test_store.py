"""`strobe serve --store`."""

from tests.serve.conftest import never_blocking


def test_a_killed_server_keeps_its_conversations_and_sends_what_had_not_arrived(serve, peer):
    options = ("--store", "shop.db", "--allow", peer.url, "--max-conversations", "1")
    server = serve(*options)
    peer.answers.append(None)
    assert server.post(peer.message("(add! 5)"))[0] == 200
    assert peer.next_message().content == "5"
    server.process.kill()
    server.wait()

    server = serve(*options)
    assert peer.next_message().content == "5"
    assert server.post(peer.message("1", sender="bob"))[0] == 503
    assert server.post(peer.message("(add! 1)"))[0] == 200
    assert peer.next_message().content == "6"


def test_no_commit_blocks_the_event_loop(serve, peer, tmp_path):
    server = serve("--store", "shop.db", "--allow", peer.url, variables=never_blocking(tmp_path))
    peer.answers.append(404)
    assert server.post(peer.message("(add! 5)"))[0] == 200
    assert peer.next_message().content == "5"
    assert "could not send" in server.next_log_line()
    assert server.post(peer.message("(add! 1)"))[0] == 200
    assert peer.next_message().content == "6"


def test_a_file_that_is_no_store_is_bad_usage(serve):
    status, log = serve("--store", "shop.scm").wait()
    assert (status, log) == (2, "the store shop.scm is not a Strobe store\n")
