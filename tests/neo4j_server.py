"""Runs a throwaway Neo4j on loopback until it is signalled. Needs Java 17 or 21, and Maven.

    python tests/neo4j_server.py --port 7687

Neo4j is under the GPL, so it is fetched from Maven Central into the user's cache, never bundled.
"""

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

VERSION = "5.26.30"
POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>latentry</groupId><artifactId>test-server</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version>
</dependency></dependencies></project>"""
SETTINGS = """
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size=128m
db.tx_log.preallocate=false
# Tests keep filling and emptying the store, which would have every rule planned again.
dbms.cypher.min_replan_interval=10m
dbms.security.auth_enabled={auth}
dbms.usage_report.enabled=false
"""
JAVA_OPTIONS = [
    "-Xmx768m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    *(
        f"--add-opens=java.base/{name}=ALL-UNNAMED"
        for name in ("java.nio", "java.io", "sun.nio.ch")
    ),
]


def missing_tools():
    needed = ["java"] if _cache().exists() else ["java", "mvn"]
    return [tool for tool in needed if not shutil.which(tool)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """With a password, the user is `neo4j`. Its data outlives `kill` and `start`."""

    def __init__(self, port, password=None):
        self.port = port
        self.address = f"bolt://127.0.0.1:{port}"
        self._password = password
        self._process = None

    def __enter__(self):
        self._home = Path(tempfile.mkdtemp(prefix="latentry-neo4j-"))
        try:
            (self._home / "conf").mkdir()
            settings = SETTINGS.format(port=self.port, auth=str(bool(self._password)).lower())
            (self._home / "conf" / "neo4j.conf").write_text(settings)
            self.start()
            if self._password:
                self._set_password()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self._home)

    def start(self):
        if self._listening():
            raise RuntimeError(f"port {self.port} is in use")
        command = [
            "java",
            *JAVA_OPTIONS,
            f"-Djava.io.tmpdir={self._home}",
            "--class-path",
            str(_jars() / "*"),
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={self._home}",
            f"--config-dir={self._home / 'conf'}",
            "--console-mode",
        ]
        log = self._home / "console.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + 300
        while not self._listening():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Neo4j did not start:\n{log.read_text()}")
            time.sleep(0.1)

    def wait(self):
        return self._process.wait()

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _set_password(self):
        from neo4j import GraphDatabase

        with GraphDatabase.driver(self.address, auth=("neo4j", "neo4j")) as driver:
            change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
            driver.execute_query(change, password=self._password, database_="system")


def _cache():
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "latentry" / f"neo4j-{VERSION}"


def _jars():
    cache = _cache()
    if not cache.exists():
        cache.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as draft:
            Path(draft, "pom.xml").write_text(POM)
            fetch = ["mvn", "-B", "-q", "dependency:copy-dependencies", "-DoutputDirectory=lib"]
            subprocess.run([*fetch, "-DincludeScope=runtime"], cwd=draft, check=True)
            if not cache.exists():  # another process may have been quicker
                Path(draft, "lib").rename(cache)
    return cache


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, default=7687)
    port = parser.parse_args().port
    if missing := missing_tools():
        sys.exit(f"Neo4j needs {' and '.join(missing)} on the PATH")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    try:
        with Server(port) as server:
            print(f"Neo4j is ready at {server.address}", flush=True)
            sys.exit(f"Neo4j stopped with status {server.wait()}")
    except (RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
