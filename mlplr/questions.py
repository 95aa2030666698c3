"""Questions to the user about input that can be interpreted in more than one way.

Nothing here is interactive: a question is shown as an error, which lists the flags that answer it.
Code that meets an ambiguity calls `ask`, and continues with its best guess. A caller further up
wraps the work in `asking`, so that the user sees all of a file's questions in one error.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from mlplr.errors import InputError


@dataclass(frozen=True)
class Question:
    """An ambiguity in the input, and the ways to resolve it.

    Attributes
    ----------
    place : str
        Where the ambiguity is, such as "runs.csv, column 'y a'".
    finding : str
        What was found there.
    answers : mapping of str to str
        Each possible answer, and when it is the right one. An answer is a flag, such as
        "--unlisted last", or an action, such as "correct it". It maps to a condition, such as
        "if the rows are top-k lists".
    """

    place: str
    finding: str
    answers: Mapping[str, str]

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.finding}. Which is meant?"]
        width = max(len(answer) for answer in self.answers)
        for answer, condition in self.answers.items():
            lines.append(f"  {answer:{width}}  {condition}")
        return "\n".join(lines)


# The list that `ask` adds to. It is set only within one of the context managers below.
_COLLECTED: ContextVar[list[Question]] = ContextVar("questions")


def ask(place: str, finding: str, answers: Mapping[str, str]) -> None:
    """Add a question to those being collected, or raise it at once if nothing collects them."""
    question = Question(place, finding, answers)
    questions = _COLLECTED.get(None)
    if questions is None:
        raise InputError(str(question))
    if question not in questions:
        questions.append(question)


@contextmanager
def collecting() -> Iterator[list[Question]]:
    """Yield a list that receives the questions asked within the block, without raising them."""
    questions: list[Question] = []
    token = _COLLECTED.set(questions)
    try:
        yield questions
    except InputError as error:
        if not questions:
            raise
        # A wrong guess may be what led to the error, so the user needs both.
        raise InputError(f"{questions_text(questions)}\n\n{error}") from error
    finally:
        _COLLECTED.reset(token)


@contextmanager
def asking() -> Iterator[None]:
    """Run the block to its end, then raise all the questions that it asked as one error.

    Within an outer block that collects questions, leave them to that block.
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
    """Discard the questions that the block asks, and so accept its best guesses."""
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
