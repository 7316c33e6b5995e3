"""The players of a PGN file, and which of them a user means by a name."""

from collections import Counter
from collections.abc import Mapping

import chess

from engine.errors import PlumblineError, quoted

UNRATED_ELO = 1500  # A player without a rating is taken to have this one.
_NEARLY_EVERY_GAME = 0.8
_MOST_SUGGESTED = 5


def name_key(name: str) -> str:
    """Normalise a name, so that `Tal, M.`, `TAL,M` and `Tal M` are the same player."""
    return " ".join(name.casefold().replace(",", " ").replace(".", " ").split())


def name_in(tags: Mapping[str, str], color: chess.Color) -> str:
    """Return the name of the player of that colour, or "" if it is unknown."""
    return tags.get(chess.COLOR_NAMES[color].capitalize(), "").strip("? ")


def rating_in(tags: Mapping[str, str], color: chess.Color) -> int | None:
    """Return the rating in that colour's Elo tag, or `None` for an unrated player.

    An unrated player has no tag, or "0", "?" or "-". A provisional rating may end in "?".
    """
    text = tags.get(f"{chess.COLOR_NAMES[color].capitalize()}Elo", "").strip("? ")
    return int(text) or None if text.isdecimal() and 3 <= len(text) <= 4 else None


def has_words_of(name: str, wanted: str) -> bool:
    """Test whether `wanted` is the whole name or some of its words."""
    return bool(words := set(name_key(wanted).split())) and words <= set(name_key(name).split())


def colors_of(player: str | None, tags: Mapping[str, str]) -> list[chess.Color]:
    """Return the colours that the player had in a game, or both colours if `player` is None."""
    key = player and name_key(player)
    return [x for x in chess.COLORS if player is None or name_key(name_in(tags, x)) == key]


class Roster:
    """Counts the games of each player in a file."""

    def __init__(self) -> None:
        self.games, self._counts = 0, Counter[str]()
        self._spellings: dict[str, str] = {}

    def add(self, tags: Mapping[str, str]) -> None:
        names = {name_key(x): x for color in chess.COLORS if (x := name_in(tags, color))}
        self.games += 1
        self._counts.update(names.keys())
        for key, name in names.items():
            self._spellings.setdefault(key, name)

    def usual(self) -> str | None:
        """Return the file's main player, or None if the file has no main player.

        The main player appears in at least 80% of the games, and in more games than anyone else.
        """
        (key, count), (_, next_count) = [*self._counts.most_common(2), ("", 0), ("", 0)][:2]
        is_clear = count >= _NEARLY_EVERY_GAME * self.games and count > next_count
        return self._spellings[key] if is_clear else None

    def find(self, wanted: str) -> str:
        """Return the name of the player that `wanted` identifies.

        `wanted` may be a full name or only some of its words. In the second case, exactly one
        player's name must contain all those words.
        """
        if (key := name_key(wanted)) in self._spellings:
            return self._spellings[key]
        everyone = [name for name, _ in self._counts.most_common()]
        fitting = [name for name in everyone if has_words_of(name, wanted)]
        if len(fitting) == 1:
            return self._spellings[fitting[0]]
        names = ", ".join(
            quoted(self._spellings[x]) for x in (fitting or everyone)[:_MOST_SUGGESTED]
        )
        if fitting:
            raise PlumblineError(f"--player {quoted(wanted)} could be any of {names}")
        known = f"the commonest names are {names}" if names else "the games have no names"
        raise PlumblineError(f"no game has a player {quoted(wanted)}; {known}")
