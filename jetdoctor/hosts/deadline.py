"""A time limit for calls that the kernel may block for good, such as a read from a hung driver."""

from __future__ import annotations

import threading
from queue import Empty, SimpleQueue
from typing import Callable, Iterator, Sequence, TypeVar

Question = TypeVar("Question")
Answer = TypeVar("Answer")


def answer_each(
    answer: Callable[[Question], Answer], questions: Sequence[Question], patience_s: Callable[[Question], float]
) -> Iterator[Answer | None]:
    """Yield each answer in order, or None where it took too long. A stuck thread is left behind."""

    def work(rest: Sequence[Question], answers: SimpleQueue[Answer | Exception], abandoned: threading.Event) -> None:
        for question in rest:
            if abandoned.is_set():
                return
            try:
                answers.put(answer(question))
            except Exception as error:
                answers.put(error)

    done = 0
    while done < len(questions):
        answers: SimpleQueue[Answer | Exception] = SimpleQueue()
        abandoned = threading.Event()
        try:
            threading.Thread(target=work, args=(questions[done:], answers, abandoned), daemon=True).start()
        except RuntimeError:  # no memory for a thread: answers without a time limit beat none
            yield from map(answer, questions[done:])
            return
        while done < len(questions) and not abandoned.is_set():
            try:
                reply = answers.get(timeout=patience_s(questions[done]))
            except Empty:
                abandoned.set()
                yield None
            else:
                if isinstance(reply, Exception):
                    raise reply
                yield reply
            done += 1
