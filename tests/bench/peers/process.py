"""Keeps each peer in a process of its own, so that one that crashes or hangs costs one figure."""

import multiprocessing
import threading
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

TIMEOUT_SECONDS = 90


def serve(kind, connection):
    """Answers each (method, arguments) with (failure, value)."""
    peer = None
    with suppress(EOFError):
        while True:
            method, arguments = connection.recv()
            try:
                peer = peer or kind()
                connection.send((None, getattr(peer, method)(*arguments)))
            except Exception as error:
                connection.send((traceback.format_exception_only(error)[-1].strip(), None))
                if peer:
                    peer.wait()  # ends the process if its GPU context is ruined


class PeerProcess:
    def __init__(self, kind):
        self.kind = kind
        self.start()

    def start(self):
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(self.kind, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def close(self):
        self.process.kill()
        self.process.join()

    def ask(self, method, *arguments):
        if not self.process.is_alive():
            self.start()
        self.connection.send((method, arguments))

    def answer(self):
        try:
            if not self.connection.poll(TIMEOUT_SECONDS):
                raise TimeoutError(f"it took more than {TIMEOUT_SECONDS} s")
            failure, value = self.connection.recv()
        except (EOFError, OSError) as error:
            self.close()
            raise RuntimeError(str(error) or "its process ended") from error
        if failure:
            raise RuntimeError(failure)
        return value


def answers(processes):
    """Every process is heard before any failure is raised, so that no answer is left unread."""
    values, failure = [], None
    for process in processes:
        try:
            values.append(process.answer())
        except RuntimeError as error:
            failure = error
    if failure:
        raise failure
    return values


class Peers:
    def __init__(self, left_out):
        self.versions = {}
        self.missing = dict.fromkeys(left_out, "it was left out")
        self.tasks, self.processes, self.timed = defaultdict(list), {}, {}
        self.lock = threading.Lock()

    def announce(self, kind, *tasks):
        """Starts the peer, and notes what it is to warm up on. Any thread may call this."""
        if kind.name in self.missing:
            return
        with self.lock:
            self.tasks[kind] += [task for task in tasks if task not in self.tasks[kind]]
            if kind not in self.processes:
                self.processes[kind] = [PeerProcess(kind) for _ in range(kind.processes)]
                for process in self.processes[kind]:
                    process.ask("wait")  # it imports its library meanwhile

    def warm_up(self):
        def one(kind):
            processes = self.processes[kind]
            try:
                answers(processes)
                for number, process in enumerate(processes):
                    process.ask("warm_up", kind.share_of(self.tasks[kind], number))
                self.versions[kind.name] = answers(processes)[0]
            except RuntimeError as error:
                self.missing[kind.name] = str(error)
                for process in self.processes.pop(kind):
                    process.close()

        with ThreadPoolExecutor(len(self.processes) or 1) as pool:
            list(pool.map(one, list(self.processes)))

    def running(self, kind):
        """The peer's processes: none if it is missing."""
        return self.processes.get(kind, [])

    def time(self, kind, task):
        """The process that warmed up on the task times it."""
        processes, tasks = self.running(kind), self.tasks[kind]
        if processes and (kind, task) not in self.timed:
            process = processes[tasks.index(task) % len(processes) if task in tasks else 0]
            process.ask("time", task)
            self.timed[kind, task] = process.answer()
        return self.timed.get((kind, task))

    def close(self):
        for processes in self.processes.values():
            for process in processes:
                process.close()
