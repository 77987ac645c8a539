"""Bringing the rows of several processes to process 0, through a folder that they share.

A round is a handshake of three JSON files. Process 0 writes a call, with a new random token. Each other
process answers with its rows, in a file named after that token, and waits for a receipt named after a random
token of its own. So a file from an earlier round or a crashed run is never read, and no barrier is needed.
"""

import json
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from refscore._runtime.errors import InputError
from refscore._runtime.storage import atomic_path
from refscore.text.batch import Batch

_VERSION = 1
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1
#: Seconds to wait for the receipt of rows that were taken just as the time ran out.
_RECEIPT_WAIT = 5.0
#: Seconds for which Windows may refuse a file, while another process or a virus scanner has it open.
_BUSY_WAIT = 5.0
_ADVICE = (
    "Every process must call compute, with the same cache_dir (on a shared disk), experiment_id and"
    " num_process. If some are merely slower, load the module with a longer timeout."
)

Message = dict[str, Any]
_Value = TypeVar("_Value")


class ExchangeTimeoutError(TimeoutError, ValueError):
    """Another process did not come in time. `evaluate`'s own modules raise a ValueError for that."""


class Exchange:
    """One process's end of the handshake. A round that fails does so in every process."""

    def __init__(self, folder: Path, process_id: int, processes: int, timeout: float) -> None:
        self.folder = folder
        self.process_id = process_id
        self.processes = processes
        self.timeout = timeout
        self._round = 0
        # Other processes let go of their added rows on receipt, so these must outlive a failed scoring.
        self._received: list[list[Batch]] = [[] for _ in range(processes)]

    def gather(self, added: Batch, given: Batch) -> list[Batch]:
        """Return the rows of all processes in order in process 0, and nothing in the others."""
        if self.process_id:
            self._send({"added": _pack(added), "given": _pack(given)})
            return []
        batches = [added, given]
        for process, answer in sorted(self._collect(None).items()):
            self._received[process].append(Batch.check(*answer["added"]))
            batches += [*self._received[process], Batch.check(*answer["given"])]
        return batches

    def forget(self) -> None:
        """Let go of the other processes' rows, now that they have been scored."""
        self._received = [[] for _ in range(self.processes)]

    def fail(self, error: Exception) -> None:
        """Take part in a round only to fail it, so that the others need not wait for the timeout."""
        problem = f"Process {self.process_id} failed with {type(error).__name__}: {error}"
        with suppress(ValueError, OSError):  # The caller raises its own error, which says more.
            if self.process_id:
                self._send({"problem": problem})
            else:
                self._collect(problem)

    def _send(self, content: Message) -> None:
        token = uuid.uuid4().hex
        receipt_path = self.folder / f"{token}.receipt"
        answered: Path | None = None
        with self._next_round():
            try:
                for _ in _poll(self.timeout):
                    # In this order, because the next round's call is written after this round's receipt.
                    call = _read(self.folder / "call")
                    if receipt_path.exists():
                        break
                    # A call may be left from a crashed run. The live one replaces it, and is answered too.
                    if call and answered != (path := self._answer_path(call["token"], self.process_id)):
                        if answered:
                            _discard(answered)
                        answered = path
                        _write(path, {"token": token, "round": self._round, **content})
            finally:
                taken = answered is not None and not _remove(answered)
            receipt = next(filter(None, (_read(receipt_path) for _ in _poll(_RECEIPT_WAIT * taken))), None)
            _discard(receipt_path)
        if receipt is None:
            raise ExchangeTimeoutError(self._late("Process 0 did not take the rows"))
        if receipt["problem"]:
            raise InputError(receipt["problem"])

    def _collect(self, problem: str | None) -> dict[int, Message]:
        token = uuid.uuid4().hex
        with self._next_round():
            for leftover in self.folder.glob("*.rows"):
                _discard(leftover)
            _write(self.folder / "call", {"token": token})
            try:
                answers = self._wait_for_answers(token)
            finally:
                _discard(self.folder / "call")
            # A sender that has run out of time removes its answer, so only those that we remove count.
            current = {
                process: answer
                for process, answer in answers.items()
                if answer["round"] == self._round and _remove(self._answer_path(token, process))
            }
            late = None
            if missing := [str(process) for process in range(1, self.processes) if process not in current]:
                late = self._late(f"No rows for this call came from process {', '.join(missing)}")
            problems = [problem, *(answer.get("problem") for answer in current.values()), late]
            problem = next(filter(None, problems), None)
            for answer in current.values():
                self._reply(answer, problem)
        if problem:
            raise ExchangeTimeoutError(problem) if problem == late else ValueError(problem)
        return current

    def _wait_for_answers(self, token: str) -> dict[int, Message]:
        answers: dict[int, Message] = {}
        for _ in _poll(self.timeout):
            for process in set(range(1, self.processes)) - answers.keys():
                path = self._answer_path(token, process)
                answer = _read(path)
                if answer and answer["round"] >= self._round:
                    answers[process] = answer
                elif answer:
                    _remove(path)
                    self._reply(answer, f"Process 0 has gone on to a later call of compute. {_ADVICE}")
            if len(answers) == self.processes - 1:
                break
        return answers

    def _next_round(self) -> AbstractContextManager[object]:
        """Start a round, and return this process's lock, which is held until the round ends."""
        self._round += 1
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            return FileLock(self.folder / f"{self.process_id}.lock").acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another live process has process_id={self.process_id} in {self.folder}. Give each process"
                " its own process_id, and each run that shares a cache_dir its own experiment_id."
            ) from None

    def _answer_path(self, token: str, process: int) -> Path:
        return self.folder / f"{uuid.UUID(token).hex}-{process}.rows"

    def _reply(self, answer: Message, problem: str | None) -> None:
        _write(self.folder / f"{uuid.UUID(answer['token']).hex}.receipt", {"problem": problem})

    def _late(self, what: str) -> str:
        return f"{what} (timeout={self.timeout:g}, folder {self.folder}). {_ADVICE}"


def _poll(seconds: float) -> Iterator[None]:
    """Yield at once, and then after each pause, until the time is up."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
    yield
    while time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
        yield


def _pack(batch: Batch) -> Sequence[object]:
    return batch.predictions, batch.reference_groups() if batch.references else None, batch.sources


def _patiently(step: Callable[[], _Value]) -> _Value:
    """Repeat a step while its file is busy."""
    for _ in _poll(_BUSY_WAIT):
        with suppress(PermissionError):
            return step()
    return step()


def _write(path: Path, message: Message) -> None:
    def write() -> None:
        with atomic_path(path) as temporary:
            temporary.write_text(json.dumps({"version": _VERSION, **message}), "ascii")

    _patiently(write)


def _read(path: Path) -> Message | None:
    try:
        message: Message = json.loads(_patiently(path.read_bytes))
    except (FileNotFoundError, ValueError):  # A power cut can leave an empty file.
        return None
    if message.get("version") != _VERSION:
        raise InputError(f"{path} is from another version of refscore. Use the same one in every process.")
    return message


def _remove(path: Path) -> bool:
    """Remove a file, and return whether it was still there."""
    try:
        _patiently(path.unlink)
    except FileNotFoundError:
        return False
    return True


def _discard(path: Path) -> None:
    """Remove a file that does no harm if it stays."""
    with suppress(PermissionError):
        _remove(path)
