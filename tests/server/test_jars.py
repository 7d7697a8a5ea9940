"""Fetching jars, from a Maven mirror that the test runs on loopback."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphval.base.errors import DatabaseError
from graphval.server.jars import Jar, fetch

CONTENT = bytes(range(256)) * 200
JAR = Jar(hashlib.sha256(CONTENT).hexdigest(), "org.example", "thing", "1.0", "linux")


class Mirror(BaseHTTPRequestHandler):
    """Has one jar. Sends the bodies in `server.faults` first, each under the true length."""

    def do_GET(self):
        if self.path != "/maven/org/example/thing/1.0/thing-1.0-linux.jar":
            self.send_error(404)
            return
        self.server.downloads += 1
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.faults.pop(0) if self.server.faults else CONTENT)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.faults, server.downloads = [], 0
        monkeypatch.setenv("GRAPHVAL_MAVEN_MIRROR", f"http://me:s3cret@127.0.0.1:{server.server_port}/maven/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_downloads_once_however_many_ask(mirror, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: fetch([JAR], tmp_path), range(8)))
    assert [path.read_bytes() for (path,) in results] == [CONTENT] * 8
    assert mirror.downloads == 1


def test_a_download_that_is_cut_off_is_repeated(mirror, tmp_path):
    mirror.faults = [CONTENT[:20_000]]
    assert fetch([JAR], tmp_path)[0].read_bytes() == CONTENT
    assert mirror.downloads == 2


def test_half_a_file_from_a_killed_command_is_replaced(mirror, tmp_path):
    (path,) = fetch([JAR], tmp_path)
    path.write_bytes(CONTENT[:20_000])
    assert fetch([JAR], tmp_path)[0].read_bytes() == CONTENT


def test_a_jar_with_another_sum_is_refused_and_not_kept(mirror, tmp_path):
    mirror.faults = [CONTENT[::-1]] * 10
    with pytest.raises(DatabaseError, match=r"thing-1\.0-linux\.jar.*SHA-256"):
        fetch([JAR], tmp_path)
    assert not list(tmp_path.rglob("*.jar"))


def test_a_missing_jar_is_named_and_the_mirrors_login_is_not(mirror, tmp_path, caplog):
    with pytest.raises(DatabaseError, match=r"other-2\.jar.*not found") as caught:
        fetch([JAR, Jar(JAR.sha256, "org.example", "other", "2")], tmp_path)
    assert "s3cret" not in str(caught.value) + caplog.text
    assert JAR.is_intact_in(tmp_path)


def test_a_mirror_that_is_down_is_explained(mirror, tmp_path, caplog):
    mirror.shutdown()
    mirror.server_close()
    with pytest.raises(DatabaseError, match=r"refused.*GRAPHVAL_MAVEN_MIRROR") as caught:
        fetch([JAR], tmp_path)
    assert "s3cret" not in str(caught.value) + caplog.text


def test_a_cache_folder_that_cannot_be_made_is_explained(mirror, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DatabaseError, match="Cannot keep Neo4j's jars"):
        fetch([JAR], tmp_path / "file")
