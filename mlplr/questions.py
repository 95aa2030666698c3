"""Questions about input that can be read in more than one way.

Code that meets an ambiguity calls `ask`, and goes on with its best reading. The caller gathers the
questions with `asking`, so that the user meets all of a file's questions in one error.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from mlplr.errors import InputError


@dataclass(frozen=True)
class Question:
    """What was found and where, and for each possible answer the reading that it chooses.

    An answer is a flag, such as `--unlisted last`, or an action, such as `correct it`. A reading
    completes the sentence: `if the rows are top-k lists`.
    """

    place: str
    finding: str
    answers: Mapping[str, str]

    def __str__(self) -> str:
        width = max(map(len, self.answers))
        lines = [f"  {answer:{width}}  {reading}" for answer, reading in self.answers.items()]
        return "\n".join([f"{self.place}: {self.finding}. Which is meant?", *lines])


_COLLECTED: ContextVar[list[Question]] = ContextVar("questions")


def ask(place: str, finding: str, answers: Mapping[str, str]) -> None:
    """Add a question to those being collected. If none are, raise it at once."""
    question = Question(place, finding, answers)
    questions = _COLLECTED.get(None)
    if questions is None:
        raise InputError(str(question))
    if question not in questions:
        questions.append(question)


@contextmanager
def collecting() -> Iterator[list[Question]]:
    """Collect the questions that the block asks, and leave them to the caller."""
    questions: list[Question] = []
    token = _COLLECTED.set(questions)
    try:
        yield questions
    except InputError as error:
        if not questions:
            raise
        # A wrong reading may be what led to the error, so the user needs both.
        raise InputError(f"{questions_text(questions)}\n\n{error}") from error
    finally:
        _COLLECTED.reset(token)


@contextmanager
def asking() -> Iterator[None]:
    """Run the block to its end, then raise all the questions that it asked as one error.

    Within another such block, the questions are left to that one.
    """
    if _COLLECTED.get(None) is not None:
        yield
        return
    with collecting() as questions:
        yield
    if questions:
        raise InputError(questions_text(questions))


@contextmanager
def not_asking() -> Iterator[None]:
    """Drop the questions that the block asks, and so take its best reading."""
    token = _COLLECTED.set([])
    try:
        yield
    finally:
        _COLLECTED.reset(token)


def questions_text(questions: Iterable[Question]) -> str:
    """Return the questions as paragraphs, numbered if there are several."""
    paragraphs = [str(question) for question in questions]
    if len(paragraphs) == 1:
        return paragraphs[0]
    numbered = [f"{number}. {text}" for number, text in enumerate(paragraphs, start=1)]
    return "\n\n".join([f"{len(paragraphs)} questions need an answer.", *numbered])
