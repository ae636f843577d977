"""Keeps Home Assistant and its peers off the network while they are tested."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

LOOPBACK = "127.0.0.1"


def isolate() -> bool:
    """Move this thread and its future children to a network with loopback alone, if allowed."""
    if sys.platform != "linux" or not (ip := shutil.which("ip")):
        return False
    try:
        os.unshare(os.CLONE_NEWNET)
    except PermissionError:
        return False
    # Home Assistant's HTTP client resolves names over mDNS, and fails without multicast.
    subprocess.run([ip, "link", "set", "lo", "up", "multicast", "on"], check=True)
    subprocess.run([ip, "route", "add", "224.0.0.0/4", "dev", "lo"], check=True)
    return True


def join(pid: int) -> None:
    """Enter the network that `isolate` made for a process."""
    with Path(f"/proc/{pid}/ns/net").open("rb") as namespace:
        os.setns(namespace, os.CLONE_NEWNET)


def free_port() -> int:
    """Return a loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        port: int = probe.getsockname()[1]
    return port
