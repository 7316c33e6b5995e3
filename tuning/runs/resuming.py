"""The rules that decide whether a command continues an earlier run or starts a new one.

A run resumes automatically only if Plumbline can check that nothing it depends on has changed. That
is not possible with an outside engine, or with a checkpoint file (journal) from another release, so
the user must then choose `--resume` or `--fresh`.
"""

import contextlib
import enum
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from engine.errors import PlumblineError
from engine.files import naming_failures
from engine.files.cache import cache_folder
from engine.version import VERSION as RELEASE
from tuning.runs.appending import cut_to, exclusive, set_aside
from tuning.runs.display import Display
from tuning.runs.identity import Identity, digest
from tuning.runs.journal import Entry, Journal, has_contents, identity_in, read_header

_OUTSIDE_ENGINE = "Plumbline cannot see whether the outside engine has changed since"
_EARLIER_RELEASE = "another release of Plumbline began it"

# A migration converts the entries of a version 1 checkpoint file to version 2. It returns the
# values that were fixed when the run began (`Journal.plan`), and the new entries.
Migration = Callable[[list[Entry]], tuple[Entry, list[Entry]]]


class Start(enum.Enum):
    """The user's choice about an earlier run: no flag, `--resume` or `--fresh`."""

    UNSPECIFIED = enum.auto()
    RESUME = enum.auto()
    FRESH = enum.auto()


class CannotResume(PlumblineError):
    """An earlier run exists, but this command cannot continue it with the given arguments."""


def require_choice(start: Start, path: Path, reason: str = _OUTSIDE_ENGINE) -> None:
    """Raise `CannotResume` unless the user gave `--resume` for the earlier run in `path`."""
    if start is not Start.RESUME:
        raise CannotResume(
            f"{path} holds an earlier run of this command, and {reason}; "
            "pass --resume to continue it, or --fresh to start again"
        )


@contextlib.contextmanager
def journal_for(
    identity: Identity,
    path: Path | None,
    start: Start = Start.UNSPECIFIED,
    plan: Callable[[], Entry] = dict,
    migrate: Migration | None = None,
) -> Iterator[Journal]:
    """Open a run's checkpoint file, with the entries of an earlier run if that may be resumed.

    Without a `path`, the file is kept in the cache and deleted when the block ends without an
    error, so write the run's result inside the block. `plan` is called only for a new run.
    """
    chosen = path or _place_in_cache(identity, start)
    with exclusive(chosen):
        remark = _start_afresh(chosen, keep=path is not None) if start is Start.FRESH else ""
        journal = Journal(chosen)
        if not journal.entries:
            if start is Start.RESUME:
                remark = "There is no unfinished run to resume, so a new one begins."
            elif start is Start.UNSPECIFIED and path is None and (other := _similar_run(chosen)):
                change = identity.change_from(identity_in(read_header(other)))
                remark = f"Starting afresh, since the interrupted run had {change}."
            journal.remark = remark
            journal.begin(identity, plan(), [])
        elif journal.header["version"] == 1:
            _resume_version_1(journal, identity, start, migrate)
        else:
            _resume(journal, identity, start)
        yield journal
        if path is None and not journal.is_kept:
            chosen.unlink()


@contextlib.contextmanager
def showing_resumption(journal: Journal, display: Display, games_per_entry: int) -> Iterator[None]:
    """Tell the user whether a run of games is being resumed, and after Ctrl-C how to resume it."""
    if journal.remark:
        display.note(journal.remark)
    if games := games_per_entry * len(journal.entries):
        kept = f"game{'s' * (games > 1)}, kept in {journal.path}"
        display.note(f"Resuming after {games} {kept}. --fresh starts again.")
    with display.advising_on_interrupt(lambda: bool(journal.entries)):
        yield


def _resume(journal: Journal, identity: Identity, start: Start) -> None:
    old, is_same_release = identity_in(journal.header), journal.header.get("release") == RELEASE
    # Another release has another source hash, and may have recorded other settings and files. So
    # only the settings and files that both runs recorded are compared.
    now, then = identity, old
    if not is_same_release:
        now, then = identity.shared_with(old), old.shared_with(identity)
    if change := now.change_from(then):
        raise CannotResume(f"{journal.path} holds a run with {change}; --fresh starts again")
    if not is_same_release:
        require_choice(start, journal.path, _EARLIER_RELEASE)
        journal.begin(identity, journal.plan | {"inherited": len(journal.entries)}, journal.entries)
    elif identity.has_outside_engine:
        require_choice(start, journal.path)


def _resume_version_1(
    journal: Journal, identity: Identity, start: Start, migrate: Migration | None
) -> None:
    """Resume a version 1 journal, and convert it to the current version.

    Version 1 records neither settings nor file digests, so a changed file can be detected only by
    its modification time.
    """
    path = journal.path
    if migrate is None:
        raise CannotResume(f"{path} holds a run of another command; --fresh starts again")
    require_choice(start, path, f"{_EARLIER_RELEASE} without recording its settings")
    for name in filter(os.path.isabs, identity.digests):
        if os.path.isfile(name) and os.path.getmtime(name) > os.path.getmtime(path):
            raise CannotResume(
                f"{name} is newer than {path}; if it has not changed, touch the checkpoint, "
                "or else pass --fresh to start again"
            )
    try:
        plan, entries = migrate(journal.entries)
    except (KeyError, TypeError):
        raise CannotResume(f"{path} holds a run of another command; --fresh starts again") from None
    journal.begin(identity, plan | {"inherited": len(entries)}, entries)


def _place_in_cache(identity: Identity, start: Start) -> Path:
    """Return the path of the run's journal (checkpoint file) in the cache.

    The file name has a digest of the settings and a digest of the input files, so that two engine
    builds get separate journals. If the user gave `--resume` and that journal does not exist,
    return another journal with the same settings, if there is one. The caller can then report which
    files have changed.
    """
    with naming_failures("write", folder := cache_folder() / "jobs"):
        folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{digest(identity.settings)}-{digest(identity.contents)}.jsonl"
    return (_similar_run(path) or path) if start is Start.RESUME and not path.exists() else path


def _similar_run(path: Path) -> Path | None:
    """Find the latest other journal in the cache that has the same settings and some entries."""
    others = set(path.parent.glob(f"{path.name.partition('-')[0]}-*.jsonl")) - {path}
    with contextlib.suppress(OSError, PlumblineError):
        for other in sorted(others, key=os.path.getmtime, reverse=True):
            with open(other, "rb") as file:
                if file.readline() and file.read(1) and read_header(other):
                    return other
    return None


def _start_afresh(path: Path, keep: bool) -> str:
    """Discard the old journal, or rename it if `keep` is set. Return a message for the user."""
    if not has_contents(path):
        return ""
    if keep:
        read_header(path)  # This refuses to move some other file that was named by mistake.
        return f"Starting afresh. The old checkpoint is now {set_aside(path)}."
    cut_to(path, 0)
    return "Starting afresh."
