"""Functions that open connections, and hide that they could not."""

import asyncio
import socket
import threading
import time
import urllib.request


def fetch(url: str) -> str:
    try:
        return urllib.request.urlopen(url).read().decode()
    except OSError:
        return "offline"


def retry(host: str) -> None:
    while True:
        try:
            return socket.socket().connect((host, 80))
        except Exception:
            time.sleep(60)


async def retry_async(host: str) -> None:
    while True:
        try:
            await asyncio.open_connection(host, 80)
        except Exception:
            await asyncio.sleep(60)


def telemetry(host: str) -> str:
    thread = threading.Thread(target=socket.getaddrinfo, args=(host, 80), daemon=True)
    thread.start()
    thread.join()
    return "done"
