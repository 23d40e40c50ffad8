"""A throwaway Neo4j Community server on loopback, from Maven Central's jars.

Neo4j is under the GPL: it runs as a separate process, and is never bundled.
"""

import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import neo4j
import trustme
from cryptography.hazmat.primitives import serialization

#: A cold start takes 15 s on two idle cores, and recovery after a kill no longer.
START_SECONDS = 180

_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>fourfold</groupId><artifactId>test-server</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
</dependency></dependencies></project>"""

_OPENED = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")

#: Whatever reports or broadcasts, by the release that brought it: an unknown setting stops Neo4j.
_CHATTER = {
    "dbms.usage_report.enabled": (5, 0),
    "client.allow_telemetry": (5, 0),
    "dbms.fleet_manager.enabled": (2025, 11),
    "server.fleet_discovery.enabled": (2026, 5),
}


class UnavailableError(Exception):
    """This machine lacks something that the server needs."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Neo4jProcess:
    """Asks for a password, and speaks Bolt both in the clear and over TLS."""

    def __init__(self, version: str, home: Path, port: int | None = None) -> None:
        self.home = home
        self.address = f"127.0.0.1:{port or free_port()}"
        self.password = secrets.token_hex(12)
        self.ca_file = home / "ca.pem"
        self._release = tuple(int(part) for part in version.split(".")[:2])
        self._silenced = {name: "false" for name, new in _CHATTER.items() if new <= self._release}
        self._java = _java(21 if self._release >= (2025, 0) else 17)
        self._jars = _jars(version)
        self._process: subprocess.Popen[bytes] | None = None
        self._write_certificates()
        self.configure({})

    @property
    def url(self) -> str:
        return f"neo4j://neo4j:{self.password}@{self.address}"

    def configure(self, extra: Mapping[str, str]) -> None:
        """Takes effect at the next start."""
        settings = {
            "server.default_listen_address": "127.0.0.1",
            "server.bolt.listen_address": self.address,
            "server.bolt.advertised_address": self.address,
            "server.bolt.tls_level": "OPTIONAL",
            "dbms.ssl.policy.bolt.enabled": "true",
            "dbms.ssl.policy.bolt.base_directory": "tls",
            "server.http.enabled": "false",
            "server.memory.pagecache.size": "512m",
            "db.tx_log.preallocate": "false",
            # A new database grows fast, and Neo4j would plan every query again each ten seconds.
            "dbms.cypher.min_replan_interval": "1h",
            **extra,
            **self._silenced,
        }
        lines = "".join(f"{name}={value}\n" for name, value in settings.items())
        (self.home / "neo4j.conf").write_text(lines)

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    #: For Java, at every start.
    options: tuple[str, ...] = ()

    def java(self, *options: str) -> list[str]:
        """The command that runs a class from Neo4j's jars, which is named after it."""
        return [
            *(self._java, "-Xmx2g", "-XX:+UseParallelGC", *self.options, *options),
            *("-cp", f"{self._jars}/*"),
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED),
            "--enable-native-access=ALL-UNNAMED",
        ]

    def start(self, *options: str, patience: float = START_SECONDS) -> None:
        first = not (self.home / "data" / "databases" / "system").exists()
        main = "Neo4jCommunity" if self._release >= (2025, 0) else "CommunityEntryPoint"
        command = [
            *self.java(*options),
            f"org.neo4j.server.{main}",
            *(f"--home-dir={self.home}", f"--config-dir={self.home}", "--console-mode"),
        ]
        with (self.home / "console.log").open("ab") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self.home)
        try:
            self._await_bolt(patience)
            if first:
                self._set_password()
            self._check_silence()
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        """SIGKILL: nothing is flushed, and no client is told."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def _write_certificates(self) -> None:
        (self.home / "tls").mkdir(parents=True)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        issued = authority.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(self.home / "tls" / "public.crt")
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        (self.home / "tls" / "private.key").write_bytes(
            key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
        )

    def _await_bolt(self, patience: float) -> None:
        assert self._process
        deadline = time.monotonic() + patience
        host, port = self.address.split(":")
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((host, int(port))) == 0:
                    return
            time.sleep(0.1)
        raise RuntimeError(f"Neo4j did not start:\n{(self.home / 'console.log').read_text()}")

    def _driver(self, password: str) -> neo4j.Driver:
        return neo4j.GraphDatabase.driver(f"bolt://{self.address}", auth=("neo4j", password))

    def _set_password(self) -> None:
        with self._driver("neo4j") as driver:
            change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
            driver.execute_query(change, password=self.password, database_="system")

    def _check_silence(self) -> None:
        """Neo4j ignores a configuration file that it cannot find, and then reports its usage."""
        wanted = {**self._silenced, "server.bolt.listen_address": self.address}
        with self._driver(self.password) as driver:
            shown = driver.execute_query("SHOW SETTINGS YIELD name, value", database_="neo4j")
        assert {name: value for name, value in shown.records if name in wanted} == wanted


def _java(at_least: int) -> str:
    """The oldest Java that will do: Neo4j 5 does not support the newest."""
    homes = [*filter(None, [os.environ.get("JAVA_HOME")]), *Path("/usr/lib/jvm").glob("*")]
    found = {shutil.which("java"), *(shutil.which("java", path=Path(h, "bin")) for h in homes)}
    usable = []
    for java in {os.path.realpath(path) for path in found if path}:
        banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
        if (major := re.search(r'version "(\d+)', banner)) and int(major[1]) >= at_least:
            usable.append((int(major[1]), java))
    if not usable:
        raise UnavailableError(f"there is no Java {at_least} or later on PATH or in JAVA_HOME")
    return min(usable)[1]


def _jars(version: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fourfold", "neo4j")
    jars = cache / version
    if jars.is_dir():
        return jars
    if not (maven := shutil.which("mvn")):
        raise UnavailableError("Maven (mvn) is not on PATH")
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        Path(scratch, "pom.xml").write_text(_POM.format(version=version))
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib"]
        run = subprocess.run([maven, "-B", "-q", *goal], cwd=scratch, capture_output=True)
        if run.returncode:
            raise UnavailableError(f"Maven cannot fetch Neo4j {version}: {run.stdout[:400]!r}")
        if not jars.is_dir():
            Path(scratch, "lib").rename(jars)
    return jars
