"""Runs a throwaway Neo4j on loopback until it is signalled. Needs Java 25 and Maven.

python tests/neo4j_server.py --port 7687
"""

import argparse
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import maven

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
initial.dbms.default_database={database}
db.query.default_language=CYPHER_25
dbms.usage_report.enabled=false
dbms.fleet_manager.enabled=false
server.fleet_discovery.enabled=false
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
    return maven.missing_tools(maven.NEO4J, "java")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """Its data outlives `kill` and `start`. A login starts as neo4j/neo4j, which has expired."""

    def __init__(self, port, login=False, database="neo4j"):
        self.port = port
        self.address = f"bolt://127.0.0.1:{port}"
        self._settings = SETTINGS.format(port=port, auth=str(login).lower(), database=database)
        self._process = None

    def __enter__(self):
        self._home = Path(tempfile.mkdtemp(prefix="latentry-neo4j-"))
        try:
            (self._home / "conf").mkdir()
            (self._home / "conf" / "neo4j.conf").write_text(self._settings)
            self.start()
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
            maven.class_path(maven.NEO4J),
            "org.neo4j.server.Neo4jCommunity",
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

    def set_password(self, password):
        from neo4j import GraphDatabase

        with GraphDatabase.driver(self.address, auth=("neo4j", "neo4j")) as driver:
            change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
            driver.execute_query(change, password=password, database_="system")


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
