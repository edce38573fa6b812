"""Waits for a key in raw mode, and for whatever else the argument says."""
import os
import select
import signal
import socket
import sys
import threading
import tty

kind, others = sys.argv[1], []
if kind != "keys":
    here, there = os.pipe() if "pipe" in kind else [end.detach() for end in socket.socketpair()]
    others = [here]
    if not kind.startswith("own-"):
        if os.fork() == 0:
            os.setsid()
            signal.pause()
        os.close(there)

(tty.setcbreak if kind == "editor" else tty.setraw)(0)
if kind == "thread":
    threading.Thread(target=os.read, args=[others.pop(), 1]).start()
print("ready", flush=True)
select.select([0, *others], [], [])
