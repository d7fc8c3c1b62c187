"""A stand-in for msmonitor's dynolog daemon and its `dyno` command, sharing no code with the client.

    stand_in.py daemon CONTROL DATA   serves those two sockets, and appends to daemon.log
    stand_in.py dyno WORD...          sends a request to it through ./dyno.sock, and prints the answer

Requests:
    config LIMIT LINE...   queues a config for that many processes, if the states allow it
    rubbish                sends each process malformed datagrams
    as UID LINE...         sends each process a config at once, as that user
"""
import json
import os
import select
import socket
import struct
import sys

HEADER = struct.Struct("=Q32s")
UNINITIALIZED, IDLE, RUNNING, READY = -1, 0, 1, 2


def frame(kind, payload):
    return HEADER.pack(len(payload), kind) + payload


def config_text(lines):
    indent = "\n" + " " * 12
    return (indent + "\n".join(lines) + indent + "REQUEST_TRACE_ID=1\n").encode()


def bound(name):
    endpoint = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    if name.startswith("@"):
        name = "\0" + name[1:] + "\0"
    elif os.path.exists(name):
        os.unlink(name)
    endpoint.bind(name)
    return endpoint


def send(endpoint, datagram, address):
    try:
        endpoint.sendto(datagram, address)
    except ConnectionRefusedError:
        pass


class Daemon:
    def __init__(self, control, data):
        self.log = open("daemon.log", "a", buffering=1)
        self.control, self.data, self.dyno = bound(control), bound(data), bound("dyno.sock")
        # One of each for all clients together: the last to write wins.
        self.states = {"npuTraceStatus": UNINITIALIZED, "npuMonitorStatus": UNINITIALIZED}
        self.addresses, self.pending = {}, {}

    def note(self, what, **fields):
        print(json.dumps({"type": what, **fields}), file=self.log)

    def read(self, endpoint):
        datagram, address = endpoint.recvfrom(1 << 16)
        length, kind = HEADER.unpack_from(datagram)
        assert length == len(datagram) - HEADER.size <= 4096, datagram
        return kind.rstrip(b"\0").decode(), datagram[HEADER.size:], address

    def on_control(self):
        kind, payload, address = self.read(self.control)
        assert address.startswith(b"\0") and address.endswith(b"\0"), address
        if kind == "ctxt":
            npu, pid, job = struct.unpack("=iiq", payload)
            self.note(kind, npu=npu, pid=pid, job=job)
            send(self.control, frame(b"ctxt", struct.pack("=i", 1)), address)
        elif kind == "req":
            mask, count, job = struct.unpack_from("=iiq", payload)
            pids = struct.unpack(f"={count}i", payload[16:])
            self.addresses[pids] = address
            config = self.pending.pop(pids, b"")
            send(self.control, frame(b"req", config), address)
            self.note(kind, pid=pids[0], pids=pids, mask=mask, job=job, delivered=bool(config))
        else:
            state, step, start, stop, pid, job = struct.unpack("=iiiii4xq", payload)
            assert kind in self.states, kind
            self.states[kind] = state
            self.note(kind, pid=pid, state=state, step=step, start=start, stop=stop, job=job)

    def on_data(self):
        kind, payload, _ = self.read(self.data)
        assert kind == "data", kind
        self.note(kind, text=payload.decode(), **json.loads(payload))

    def verdict(self, config):
        trace, monitor = self.states["npuTraceStatus"], self.states["npuMonitorStatus"]
        if config.startswith("NPU_MONITOR_START"):
            refused, taken = trace == RUNNING or monitor == UNINITIALIZED, trace in (IDLE, READY)
        else:
            refused, taken = monitor == RUNNING or trace == UNINITIALIZED, monitor == IDLE
        return "ineffective" if refused else "effective" if taken else "unknown"

    def do_config(self, limit, *lines):
        verdict = self.verdict(lines[0])
        if verdict == "effective":
            for pids in list(self.addresses)[:int(limit)]:
                self.pending.setdefault(pids, config_text(lines))
        return verdict

    def do_rubbish(self):
        start = frame(b"req", config_text(["NPU_MONITOR_START=true"]))
        for address in self.addresses.values():
            for datagram in (b"", b"x", start[:39], start[:-1], start + b"x", b"\xff" * 9000,
                             start.replace(b"req", b"raq"), start.replace(b"ID=1", b"ID=\0"),
                             frame(b"req", b"NPU_MONITOR_START=true\n" * 1000),
                             frame(b"req", bytes(range(1, 256)))):
                send(self.control, datagram, address)
        return "sent"

    def do_as(self, uid, *lines):
        if not os.fork():
            os.setuid(int(uid))
            for address in self.addresses.values():
                send(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM), frame(b"req", config_text(lines)), address)
            os._exit(0)
        return "failed" if os.wait()[1] else "sent"

    def on_dyno(self):
        request, address = self.dyno.recvfrom(1 << 16)
        action, *words = json.loads(request)
        self.dyno.sendto(getattr(self, "do_" + action)(*words).encode(), address)

    def serve(self):
        handlers = {self.control: self.on_control, self.data: self.on_data, self.dyno: self.on_dyno}
        self.note("started")
        while True:
            # In this order, so that a request finds the states that were sent before it.
            ready = select.select(list(handlers), [], [])[0]
            handlers[ready[0]]()


def dyno(words):
    endpoint = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    endpoint.bind("")
    endpoint.settimeout(60)
    endpoint.sendto(json.dumps(words).encode(), "dyno.sock")
    print(endpoint.recv(100).decode())


if sys.argv[1] == "daemon":
    Daemon(*sys.argv[2:]).serve()
else:
    dyno(sys.argv[2:])
