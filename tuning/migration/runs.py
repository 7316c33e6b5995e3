"""Converting the checkpoint file (journal) of a match or SPSA run from version 1 to version 2."""

import contextlib
import io
import json
from pathlib import Path

import chess.pgn

from engine.errors import PlumblineError
from tuning.games.game_record import moves_digest
from tuning.runs.journal import Entry
from tuning.spsa.parameters import TunedParameter, choose_parameters, declared_parameters
from tuning.spsa.run import Spsa

RELEASES = ("1.2", "1.3")


def upgrade_match(entries: list[Entry]) -> tuple[Entry, list[Entry]]:
    """Add to each game the digest of its moves, which a match uses to detect repeated games."""
    return {}, [entry | {"moves": _moves_digest(entry["pgn"])} for entry in entries]


def _moves_digest(pgn: str) -> str:
    game = chess.pgn.read_game(io.StringIO(pgn)) or chess.pgn.Game()
    return moves_digest(game.end().board(), pgn.count("{ book }"))


def upgrade_spsa(
    spsa: Spsa, release: str | None, entries: list[Entry]
) -> tuple[Entry, list[Entry]]:
    """Restore the defaults, ranges and steps that the run began with.

    The journal does not record which release wrote it. The user must give `release` if the tuned
    parameters differ between 1.2 and 1.3.
    """
    if release not in (None, *RELEASES):
        raise PlumblineError(f"--begun-by must be {' or '.join(RELEASES)}")
    if max(entry["pair"] for entry in entries) >= spsa.pairs:
        raise PlumblineError("the checkpoint holds more games than --games asks for")
    candidates = []
    for name in [release] if release else RELEASES:
        with contextlib.suppress(PlumblineError):  # The release may lack a named parameter.
            declared = _declared_by(name, spsa)
            candidates.append(choose_parameters(spsa.base, declared, spsa.names, spsa.steps))
    if not candidates:
        raise PlumblineError("the release that wrote the checkpoint did not have these parameters")
    if list(candidates[0].items()) != list(candidates[-1].items()):
        raise PlumblineError(
            "the checkpoint does not say which release's parameters it was tuning; "
            "pass --begun-by 1.2 or --begun-by 1.3"
        )
    return {"parameters": candidates[0]}, entries


def _declared_by(release: str, spsa: Spsa) -> dict[str, TunedParameter]:
    if spsa.base.command:
        return declared_parameters(spsa.base)
    table = json.loads(Path(__file__).with_name(f"parameters-{release}.json").read_bytes())
    return {name: TunedParameter(*row) for name, row in table.items()}
