"""A benchmark's process, under a time limit."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable


def follow(command: list[str], environment: dict[str, str], limit: float, take: Callable[[str], None]) -> str:
    """Gives `take` each line of standard output as it comes. Returns what went wrong, or nothing."""
    deadline, pending = time.monotonic() + limit, b""
    try:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True
        )
    except OSError as error:
        return f"cannot start {command[0]}: {error.strerror}"
    with process:
        assert process.stdout
        try:
            while (left := deadline - time.monotonic()) > 0:
                # A worker that outlives a crash keeps the pipe open, so the end of the output may never come.
                has_ended = process.poll() is not None
                if not select.select([process.stdout], [], [], 0 if has_ended else min(left, 1))[0]:
                    if has_ended:
                        break
                    continue
                if not (piece := os.read(process.stdout.fileno(), 1 << 16)):
                    break
                *lines, pending = (pending + piece).split(b"\n")
                for line in lines:
                    take(line.decode(errors="replace"))
            status = process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            return "it ran past the time limit"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if status < 0:
        return f"it crashed: {signal.strsignal(-status)}"
    return f"it ended with status {status}" if status else ""
