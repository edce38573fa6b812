"""Serves on a loopback port in a thread, while the main thread does what the argument says."""
import http.server
import socket
import sys
import threading
import time
import urllib.parse
import urllib.request

SECONDS = 5


class Slow(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        threading.Event().wait(SECONDS)
        self.send_response(204)
        self.end_headers()


server = http.server.HTTPServer(("127.0.0.1", 0), Slow)
threading.Thread(target=server.serve_forever, daemon=True).start()
task, end = sys.argv[1], time.monotonic() + SECONDS

if task == "sleep":
    time.sleep(SECONDS)
elif task == "request":
    urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/")
elif task == "ask":
    input("Stop? ")
elif task == "connect":
    database = socket.create_connection(("127.0.0.1", urllib.parse.urlparse(sys.argv[2]).port))
    threading.Event().wait()
while task == "poll":
    time.sleep(1)
while task == "compute" and time.monotonic() < end:
    pass
while task == "print" and time.monotonic() < end:
    print("step", flush=True)
    time.sleep(0.5)
print("finished")
