"""Starts throw-away PostgreSQL and MariaDB servers. As a program, runs the past's tests on both.

The servers listen on a Unix socket alone, in a folder that goes with them.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path

from sqlalchemy import URL, create_engine, make_url, text
from sqlalchemy import Engine as Connector
from sqlalchemy.exc import OperationalError

_NAME = "homeassistant"
_START_SECONDS = 120
# Neither server runs as root.
_USER = "nobody" if os.geteuid() == 0 else None
_PATH = os.pathsep.join(
    (os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin")))
)
_TESTS = (
    "-m",
    "recorder",
    "tests/tools/past",
    "tests/home/history",
    "tests/features/statistics",
    "tests/tools/explain/test_outlines.py",
)


class Engine(StrEnum):
    """The databases that the recorder supports."""

    SQLITE = "sqlite"
    MARIADB = "mariadb"
    POSTGRESQL = "postgresql"


def connect(url: str | URL) -> Connector:
    """Open a recorder's URL with the driver that Home Assistant uses for it."""
    url = make_url(url)
    if url.drivername == "postgresql":
        url = url.set(drivername="postgresql+psycopg2")
    return create_engine(url, isolation_level="AUTOCOMMIT")


def _program(name: str) -> str:
    if (path := shutil.which(name, path=_PATH)) is None:
        raise SystemExit(f"{name} is missing. Install PostgreSQL's and MariaDB's servers.")
    return path


def _postgresql(folder: Path) -> tuple[list[str], list[str], str]:
    data = f"--pgdata={folder}/data"
    init = [_program("initdb"), data, "--username=ha", "--auth=trust", "--no-sync", "-E", "UTF8"]
    serve = [_program("postgres"), "-D", f"{folder}/data", "-k", str(folder), "-h", "", "-F"]
    serve += ["--wal_level=minimal", "--max_wal_senders=0", "--full_page_writes=off"]
    return init, serve, f"postgresql://ha@/{_NAME}?host={folder}"


def _mariadb(folder: Path) -> tuple[list[str], list[str], str]:
    shared = ["--no-defaults", f"--datadir={folder}/data", "--innodb-flush-method=nosync"]
    init = [_program("mariadb-install-db"), *shared, "--auth-root-authentication-method=normal"]
    serve = [_program("mariadbd"), *shared, f"--socket={folder}/socket", "--skip-networking"]
    serve += ["--innodb-flush-log-at-trx-commit=0", "--skip-innodb-doublewrite", "--debug-no-sync"]
    serve += ["--character-set-server=utf8mb4"]
    return init, serve, f"mysql://root@/{_NAME}?unix_socket={folder}/socket&charset=utf8mb4"


def _run_on_server(url: str, statement: str) -> None:
    address = make_url(url)
    connector = connect(address.set(database="mysql" if "mysql" in url[:5] else "postgres"))
    with connector.connect() as connection:
        connection.execute(text(statement))
    connector.dispose()


@contextmanager
def server(engine: Engine) -> Iterator[str]:
    """Run a server, and yield the URL of a database that it does not hold yet.

    Memory settings are the server's defaults. Only what makes writes durable is switched off.
    """
    with tempfile.TemporaryDirectory(prefix=f"{engine}-") as name:
        folder = Path(name)
        if _USER:
            shutil.chown(folder, _USER)
        init, serve, url = (_mariadb if engine is Engine.MARIADB else _postgresql)(folder)
        subprocess.run(init, user=_USER, cwd=folder, check=True, capture_output=True)
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(serve, user=_USER, cwd=folder, stdout=log, stderr=log) as child,
        ):
            try:
                _wait_for(child, url, folder / "log")
                yield url
            finally:
                # The data is thrown away, so each is stopped in the quickest way that it has.
                child.send_signal(signal.SIGKILL if engine is Engine.MARIADB else signal.SIGQUIT)


def _wait_for(child: subprocess.Popen[bytes], url: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while child.poll() is None and time.monotonic() < deadline:
        try:
            return _run_on_server(url, "SELECT 1")
        except OperationalError:
            time.sleep(0.1)
    raise RuntimeError(f"The database server did not start:\n{log.read_text()}")


@contextmanager
def empty_database(engine: Engine) -> Iterator[str | None]:
    """Yield the URL of an empty database on a server of its own, or None for SQLite."""
    if engine is Engine.SQLITE:
        yield None
        return
    with server(engine) as url:
        _run_on_server(url, f"CREATE DATABASE {_NAME}")
        yield url


def _test_on(engine: Engine, arguments: Sequence[str]) -> int:
    with server(engine) as url:
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--dburl", url]
        command += ["--drop-existing-db", *arguments]
        ran = subprocess.run(command, check=False, text=True, capture_output=True)
    print(f"== {engine}\n{ran.stdout}{ran.stderr}", flush=True)
    return ran.returncode


def main() -> None:
    """Run pytest with the given arguments on both servers at once."""
    arguments = sys.argv[1:] or _TESTS
    with ThreadPoolExecutor() as pool:
        codes = pool.map(_test_on, (Engine.POSTGRESQL, Engine.MARIADB), (arguments, arguments))
    raise SystemExit(int(any(codes)))


if __name__ == "__main__":
    main()
