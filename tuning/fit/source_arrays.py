"""Writes weights from `tune --terms` as arrays in C, Rust or Python, for use in another engine."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError, printable
from engine.evaluation import terms
from engine.evaluation.axes import Axis
from engine.evaluation.declaration import TERMS, Term
from engine.evaluation.weight_layout import STEPS_PER_CENTIPAWN
from engine.files import inner_suffix, replace_file
from engine.weights import WeightSet, save_weights
from engine.weights.sets import PHASES

_SUFFIXES = dict(zip(PHASES, ("MG", "EG"), strict=True))
_ROW_LENGTH, _MOST_LABELS, _COMMENT_WIDTH = 8, 9, 96
_FORMULA = """\
These weights were fitted by Plumbline. They are in centipawns.

mg = the sum of the _MG weights of the side to move, minus those of the other side
eg = the same sum of the _EG weights
phase = min(24, knights + bishops + 2 * rooks + 4 * queens), counting both sides
score = floor((mg * phase + eg * (24 - phase) + 12) / 24), for the side to move

Squares run a1 = 0, b1 = 1, ..., h8 = 63, so the first row of a table is White's back rank.
For a black piece, look up square ^ 56."""


class Language(NamedTuple):
    comment: str
    brackets: str
    # This builds an array's declaration from its name and shape.
    declare: Callable[[str, Sequence[int]], str]
    terminator: str
    preamble: tuple[str, ...] = ()


def _declare_in_c(name: str, shape: Sequence[int]) -> str:
    return f"static const int {name}{''.join(f'[{size}]' for size in shape)}"


def _declare_in_rust(name: str, shape: Sequence[int]) -> str:
    return f"pub const {name}: {'[' * len(shape)}i32{''.join(f'; {x}]' for x in shape[::-1])}"


LANGUAGES = {
    ".h": Language("//", "{}", _declare_in_c, ";", ("", "#pragma once")),
    ".rs": Language("//", "[]", _declare_in_rust, ";"),
    ".py": Language("#", "[]", lambda name, shape: name, ""),
}


def check_output(path: Path, is_plain: bool) -> None:
    """Refuse to write source code for weights that another engine could not use."""
    if inner_suffix(path) in LANGUAGES and not is_plain:
        raise PlumblineError(
            f"only plain weights can be written to {path.name}; "
            "fit them with `tune --terms material,piece_square`"
        )


def save_weights_or_source(weights: WeightSet, path: Path) -> None:
    """Write source code if the name ends in .h, .rs or .py, and a weights file otherwise."""
    check_output(path, weights.is_plain)
    if language := LANGUAGES.get(inner_suffix(path)):
        replace_file(path, "\n".join([*_lines(weights, language), ""]).encode())
    else:
        save_weights(weights, path)


def reading_guide(start: WeightSet, fitted: Sequence[str]) -> dict[str, list[str]]:
    """Return notes on the layout of weights from `tune --terms`, for their file's `origin`."""
    if not start.is_plain:
        return {}
    present = [term for term in TERMS if term.name in fitted or start.has_term(term)]
    layouts = [f"{term.name}: {_describe_layout(term)}" for term in present]
    formula = _FORMULA.replace("_MG", "middlegame").replace("_EG", "endgame")
    return {"how_to_read": [*filter(None, formula.split("\n")), *layouts]}


def _describe_layout(term: Term) -> str:
    """Say what a term counts and how its table is indexed."""
    indices = "".join(f"[{_describe_axis(axis)}]" for axis in term.axes)
    return f"{term.meaning}, indexed by {indices}" if indices else term.meaning


def _describe_axis(axis: Axis) -> str:
    labels = [axis.label(step) or "none" for step in range(axis.size)]
    return ", ".join(labels if axis.size <= _MOST_LABELS else [*labels[:2], "...", labels[-1]])


def _lines(weights: WeightSet, language: Language) -> Iterator[str]:
    for name, context, steps in weights.columns():
        if context not in PHASES or any(step % STEPS_PER_CENTIPAWN for step in steps):
            raise PlumblineError(
                f"{name} needs whole centipawns for just the middlegame and endgame, "
                "to be written as source code"
            )
    yield from _comment(_FORMULA, language)
    if isinstance(weights.origin, dict) and (command := weights.origin.get("command")):
        # The command is put in quotation marks. Otherwise, a backslash at its end would make the
        # next line part of the C comment.
        yield from (language.comment, f'{language.comment} Made by "{printable(str(command))}"')
    yield from language.preamble
    for term in filter(weights.has_term, TERMS):
        yield from _arrays(weights, term, language)


def _comment(text: str, language: Language) -> list[str]:
    lines = (y for x in text.split("\n") for y in textwrap.wrap(x, _COMMENT_WIDTH) or [""])
    return [f"{language.comment} {line}".rstrip() for line in lines]


def _arrays(weights: WeightSet, term: Term, language: Language) -> Iterator[str]:
    # Material gets a zero for the king, so that any piece type can index it.
    padding = [0] if term is terms.MATERIAL else []
    shape = (*term.shape[:-1], term.shape[-1] + len(padding))
    remark = " A last entry of 0 stands for the king." if padding else ""
    yield from ("", *_comment(f"{term.name}: {_describe_layout(term)}.{remark}", language))
    for phase, suffix in _SUFFIXES.items():
        numbers = [x // STEPS_PER_CENTIPAWN for x in weights.column(term.name, phase)] + padding
        declaration = language.declare(f"{term.name.upper()}_{suffix}", shape)
        yield f"{declaration} = {language.brackets[0]}"
        yield from _elements(numbers, term.axes, language, "    ")
        yield language.brackets[1] + language.terminator


def _elements(
    numbers: list[int], axes: Sequence[Axis], language: Language, indent: str
) -> Iterator[str]:
    """Yield the lines inside an array's brackets. Each inner array is labelled by a comment."""
    if len(axes) <= 1:
        for at in range(0, len(numbers), _ROW_LENGTH):
            yield indent + " ".join(f"{x:4}," for x in numbers[at : at + _ROW_LENGTH])
        return
    size = len(numbers) // axes[0].size
    for step in range(axes[0].size):
        label, inner = axes[0].label(step) or "none", numbers[size * step : size * (step + 1)]
        yield f"{indent}{language.brackets[0]}  {language.comment} {label}"
        yield from _elements(inner, axes[1:], language, indent + "    ")
        yield f"{indent}{language.brackets[1]},"
