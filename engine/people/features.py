"""The features of a move. Each feature is a named table of weights.

A move selects one cell of a table, or several, or none, and its score is the sum of those cells.

Squares are seen from the side to move. An index beyond the end of a table's dimension is clamped to
the end. In the descriptions, the *mover* is the piece that moves, and a piece's *age* is the number
of its side's moves since it last moved. A *past* move is one of the last four plies.

A *context* is a number, such as the player's rating, that multiplies a weight. A *contextual*
feature's cell has a weight for each of `CONTEXTS`. A *plain* feature's cell has a single weight. A
feature is plain if each of its cells occurs too rarely in the games to fit several weights.
"""

from engine.native import Grid

CONTEXTS = (
    "constant",
    "rating",
    "rating squared",
    "phase",
    "endgame",
    "undeveloped pieces",
    "advantage",
    "imbalance",
    "threatened loss",
    "available gain",
    "rating by phase",
    "rating by imbalance",
    "in check",
    "material lead",
    "pawns",
    "legal moves",
)
LANES = len(CONTEXTS)


class Feature(Grid):
    def __init__(self, first: int, name: str, meaning: str, shape: tuple[int, ...]) -> None:
        super().__init__(first, shape, (0,) * len(shape))
        self.name, self.meaning = name, meaning


CONTEXTUAL: list[Feature] = []
PLAIN: list[Feature] = []
# These features have one weight in each cell, and a hash chooses the cell.
HASHED: list[Feature] = []


def _cell_count(features: list[Feature]) -> int:
    return features[-1].first + features[-1].size if features else 0


def _contextual(name: str, meaning: str, *shape: int) -> Feature:
    CONTEXTUAL.append(Feature(_cell_count(CONTEXTUAL), name, meaning, shape))
    return CONTEXTUAL[-1]


def _plain(name: str, meaning: str, *shape: int) -> Feature:
    PLAIN.append(Feature(_cell_count(PLAIN), name, meaning, shape))
    return PLAIN[-1]


def _hashed(name: str, meaning: str, cells: int) -> Feature:
    HASHED.append(_plain(name, meaning, cells))
    return HASHED[-1]


# These are the lengths of the table dimensions that many features share.
_TYPE, _TYPE_OR_NONE, _PIECE = 6, 7, 12
_SQUARE, _OFFSET, _NEARBY, _FLAG = 64, 15 * 15, 5 * 5, 2
_DANGER = 7  # `attack_maps.danger_of` gives these values.
# The static exchange has five classes: it loses a piece, loses a pawn, is even, wins a pawn, or
# wins a piece.
_EXCHANGE = 5
_KIND = 4  # A move is quiet, a capture, a check, or a capture with check.
_AGE = 8  # `recent.moves_since_arrival` gives these values.
# The functions in `buckets` give the indices for these dimensions.
_LOSS, _COARSE_LOSS, _RANK = 32, 10, 16
_MATERIAL, _SIGNED_MATERIAL = 7, 13
_BEARING = 9  # `calculation._bearing_on` gives these values.
# Features look back this many plies. Index 0 is the opponent's last move, index 1 is the last move
# of the side to move, and so on.
PAST_MOVES = 4

# fmt: off
# These features describe the piece that moves, and all of its moves share them.
ORIGIN = _contextual("origin", "The piece and its square", _TYPE, _SQUARE)
ORIGIN_DANGER = _contextual(
    "origin_danger", "Its danger now and a move ago, and whether the last mover attacks it",
    _TYPE, _DANGER, _DANGER, _FLAG)
ORIGIN_ATTACKERS = _contextual(
    "origin_attackers", "Its cheapest attacker, and the numbers of attackers and defenders",
    _TYPE, _TYPE_OR_NONE, 4, 4)
ORIGIN_AGE = _contextual(
    "origin_age", "How long ago it last moved, and its danger", _TYPE, _AGE, _DANGER)
ORIGIN_FROM_RECENT = _contextual(
    "origin_from_recent", "Its offset from either end of each of the last four moves",
    _TYPE, 8, _OFFSET)
ORIGIN_NEIGHBOUR = _contextual(
    "origin_neighbour", "Each piece within two squares of it", _TYPE, _PIECE, _NEARBY)
ORIGIN_PAIR = _contextual(
    "origin_pair", "Its square with that of each other piece", _TYPE, _SQUARE, _PIECE, _SQUARE)
ORIGIN_AFTER_MOVE = _plain(
    "origin_after_move", "Its square with each side's last move",
    _TYPE, _SQUARE, _PIECE, _SQUARE)
ORIGIN_TOUCHES = _contextual(
    "origin_touches", "Each piece that it attacks or defends, and that piece's danger",
    _TYPE, _PIECE, _DANGER)

# These features describe where the piece goes.
TARGET = _contextual("target", "The piece, its target, and if it captures", _TYPE, _SQUARE, _FLAG)
STEP = _contextual("step", "The direction and length of the move", _TYPE, _OFFSET, _FLAG)
SPECIAL = _contextual(
    "special", "Castling, en passant or a promotion, by wing and safety", 8, _FLAG, _FLAG)
CASTLING_RIGHTS = _contextual(
    "castling_rights", "The numbers of rights to castle before and after", _TYPE, 3, 3, _FLAG)
TARGET_FROM_KING = _contextual(
    "target_from_king", "The target's offset from either king", _TYPE, _FLAG, _OFFSET)
APPROACH = _contextual(
    "approach", "The distance from either king before and after", _TYPE, _FLAG, 8, 8)
TARGET_NEIGHBOUR = _contextual(
    "target_neighbour", "Each piece within two squares of the target", _TYPE, _PIECE, _NEARBY)
TARGET_PAIR = _contextual(
    "target_pair", "The target with the square of each other piece",
    _TYPE, _SQUARE, _PIECE, _SQUARE)
FILES = _contextual("files", "Whose pawns are on the origin's and target's files", _TYPE, 4, 4, 2)
PAWN_MOVE = _contextual(
    "pawn_move", "A pawn's new rank; whether it is passed, supported, abreast, blocked, a lever",
    8, _FLAG, _FLAG, _FLAG, _FLAG, _FLAG)

# Each of these features hashes the move together with a pattern of pieces.
SMALL_HASH, LARGE_HASH = 1 << 18, 1 << 20
OWN_PAWNS = _hashed("own_pawns", "The mover's pawns", LARGE_HASH)
CENTRE_PAWNS = _hashed("centre_pawns", "The pawns on the files c to f", LARGE_HASH)
KINGS = _hashed("kings", "Both kings", SMALL_HASH)
BACK_RANK = _hashed("back_rank", "The mover's pieces on their back rank", LARGE_HASH)
COUNTER_MOVE = _hashed("counter_move", "The opponent's last move", LARGE_HASH)
NEARBY_PAWNS = _hashed("nearby_pawns", "The pawns on and beside the target's file", SMALL_HASH)
TARGET_FILE = _hashed("target_file", "The pieces on the target's file", SMALL_HASH)
TARGET_RING = _hashed("target_ring", "The pieces on and next to the target", LARGE_HASH)
ORIGIN_RING = _hashed("origin_ring", "The pieces next to the origin", LARGE_HASH)
ATTACKED = _hashed("attacked", "The pieces that the mover will attack", SMALL_HASH)
DEFENDED = _hashed("defended", "The pieces that the mover will defend", SMALL_HASH)
ATTACKED_TYPES = _hashed("attacked_types", "The types of piece that it will attack", SMALL_HASH)
CHASERS = _hashed("chasers", "The enemy pieces that attack the origin", SMALL_HASH)
GUARDS = _hashed("guards", "The enemy pieces that attack the target", SMALL_HASH)
EXCHANGERS = _hashed("exchangers", "Both sides' types of piece that attack the target", SMALL_HASH)

# These features relate the move to the last few moves of the game.
TARGET_FROM_RECENT = _contextual(
    "target_from_recent", "The target's offset from either end of each of the last four moves",
    _TYPE, 8, _OFFSET)
TARGET_AFTER_MOVE = _plain(
    "target_after_move", "The target with each of the last three moves",
    3, _TYPE, _SQUARE, _TYPE, _SQUARE)
RECAPTURE = _contextual(
    "recapture", "Capturing the last mover, by what it took and what it is",
    _TYPE_OR_NONE, _TYPE, _TYPE, _EXCHANGE)
RETURN = _contextual(
    "return", "Going back to the square that the piece came from", _TYPE, _AGE, _DANGER)
NOVELTY = _contextual(
    "novelty", "For how many turns the move has been possible, and its danger a turn ago",
    4, _DANGER, _EXCHANGE, _KIND, _FLAG)
WAITING = _contextual(
    "waiting", "For how many turns the move has been possible", 7, _TYPE, _KIND, _FLAG)
REPETITION = _contextual("repetition", "How often the new position occurred lately", 3, _KIND)
MANOEUVRE = _plain("manoeuvre", "The piece's last step and this one", _TYPE, _OFFSET, _OFFSET)
MOVES_AGAIN = _contextual(
    "moves_again", "Moving a piece again: both kinds of move, if it loses a tempo, if it flees",
    2, _TYPE, _KIND, _KIND, _FLAG, _FLAG)
OPENED_LINE = _contextual(
    "opened_line", "Crossing or taking the square that a past move left",
    PAST_MOVES, _TYPE, _TYPE, _FLAG, _FLAG)
PAST_OFFSET = _plain(
    "past_offset", "The target's offset from a past mover",
    PAST_MOVES, _TYPE, _TYPE, _FLAG, _OFFSET)
PAST_DISTANCE = _contextual(
    "past_distance", "The distance from either side's last mover before and after",
    2, 6, 6, _KIND, _FLAG)
PAST_PIECE = _contextual(
    "past_piece", "Whether a past mover attacks either square, is attacked, or shares a victim",
    PAST_MOVES, _TYPE, _TYPE, 16, _FLAG)
PAST_COVER = _contextual(
    "past_cover", "Whether a past mover attacked the target before it moved, after, or both",
    PAST_MOVES, _TYPE, _TYPE_OR_NONE, 3, _FLAG)
PAST_CONTACT = _contextual(
    "past_contact", "Each piece that this move reaches, and a past move reached or let go",
    PAST_MOVES, _PIECE, _FLAG, _DANGER)
PAST_SQUARES = _contextual(
    "past_squares", "How many empty squares both this move and a past move newly attack",
    PAST_MOVES, _TYPE, 4, _FLAG)
FORCING_RUN = _contextual(
    "forcing_run", "The kind of this move, of the opponent's last, and of the mover's last two",
    _KIND, _EXCHANGE, _KIND, _KIND, _KIND)

# These features describe captures, checks, threats and safety.
EXCHANGE = _contextual(
    "exchange", "The piece, its victim, the static exchange, and whether it checks",
    _TYPE, _TYPE_OR_NONE, _EXCHANGE, _FLAG)
CAPTURE = _contextual(
    "capture", "The piece, its victim, and its danger afterwards", _TYPE, _TYPE, _DANGER, _FLAG)
DANGER = _contextual(
    "danger", "The piece's danger before and after", _TYPE, _DANGER, _DANGER, _KIND)
TARGET_ATTACKERS = _contextual(
    "target_attackers", "The target's cheapest attacker, and the counts of attackers and defenders",
    _TYPE, _TYPE_OR_NONE, 4, 4)
AMBUSH = _contextual(
    "ambush", "The piece that could win the mover: its distance, direction and age", _TYPE, 8, 3, 3)
ATTACKS = _contextual(
    "attacks", "Each piece attacked: its danger, if the attack is new, and if the mover is safe",
    _TYPE, _TYPE, _DANGER, _FLAG, _FLAG)
ATTACK_BY_LOSS = _contextual(
    "attack_by_loss", "Each piece newly attacked, whether it is in danger, and what the move loses",
    _TYPE, _FLAG, _FLAG, _FLAG, 5)
ADDS_PRESSURE = _contextual(
    "adds_pressure", "Each piece newly attacked: if it is pinned, its danger, if a pawn guards it",
    _TYPE, _TYPE, _FLAG, _DANGER, _FLAG)
ABANDONS = _contextual(
    "abandons", "Each piece that is no longer attacked or defended", _TYPE, _PIECE, _DANGER)
UNCOVERS = _contextual(
    "uncovers", "A slider behind the mover, and the piece that it now attacks or defends",
    _TYPE, _PIECE, _DANGER, _FLAG)
DEFENDS = _contextual(
    "defends", "Each piece defended, with its danger and whether the defence is new",
    _TYPE, _TYPE, _DANGER, _FLAG)
DANGER_CHANGE = _contextual(
    "danger_change", "Each other piece whose danger changes, and whether it was just attacked",
    _PIECE, _DANGER, _DANGER, _FLAG)
LEFT_HANGING = _contextual(
    "left_hanging", "The most valuable own piece in danger before and after, and the victim",
    _TYPE_OR_NONE, _TYPE_OR_NONE, _TYPE_OR_NONE, _FLAG)
THREATENED = _contextual(
    "threatened", "Each side's most valuable piece in danger, and the number of enemies in danger",
    _TYPE_OR_NONE, _TYPE_OR_NONE, 3, _KIND)
LINES_UP = _contextual(
    "lines_up", "A pin, skewer or battery of the mover: the front piece and the one behind",
    _TYPE, _PIECE, _PIECE, _FLAG)
CHECK = _contextual(
    "check", "A check: the number of replies, whether it is discovered, and if the mover is safe",
    _TYPE, 7, _FLAG, _FLAG)
KING_ZONE = _contextual(
    "king_zone", "Squares next to either king that the mover attacks, and those attacked twice",
    _TYPE, _FLAG, 4, 4, 3)

# These features describe what the move prepares and prevents.
PREPARES = _contextual(
    "prepares", "Each piece that the mover could safely attack next, and if it could before",
    _TYPE, _TYPE, _DANGER, _FLAG)
SAFE_CHECKS = _contextual(
    "safe_checks", "Either side's safe checks with a type of piece, before and after",
    _FLAG, _TYPE, 3, 3)
FREES = _contextual(
    "frees", "The change in the squares that either side's other pieces of a type attack",
    _PIECE, 15, _FLAG)
CHASEABLE = _contextual(
    "chaseable", "Whether a pawn can attack the origin and the target: next move, later or never",
    _TYPE, 3, 3, _FLAG)

# These features come from a shallow search of each move (`lookahead`). A first dimension of length
# 3 chooses between the static score, the score after captures and the score after tactics.
LOSS = _contextual("loss", "Centipawns lost against the best move", 3, _LOSS, _KIND)
CHANCES_LOST = _contextual("chances_lost", "Winning chances lost against the best move", 3, _LOSS)
RANK = _contextual("rank", "The move's place in the order of scores", 3, _RANK, _FLAG)
GAIN = _contextual(
    "gain", "The change from the present evaluation", 3, 2 * _COARSE_LOSS, _TYPE)
HIDDEN_LOSS = _contextual(
    "hidden_loss", "The loss by captures and that by tactics", _COARSE_LOSS, _COARSE_LOSS, _KIND)
LOSS_TO_SAME_PIECE = _contextual(
    "loss_to_same_piece", "The loss against the best move of the piece", _LOSS, _FLAG)
LOSS_TO_SAME_TARGET = _contextual(
    "loss_to_same_target", "The loss against the best move to the square", _LOSS, _FLAG)
AGAINST_PASSING = _contextual(
    "against_passing", "What a pass would lose, and what the move loses",
    _COARSE_LOSS, _COARSE_LOSS, _FLAG)
GAIN_BY_STEP = _contextual(
    "gain_by_step", "What the move gains, by its length and direction",
    2 * _COARSE_LOSS, 5, 3, _FLAG)
LOSS_BY_DANGER = _contextual(
    "loss_by_danger", "What the move loses, by the piece's danger before and after",
    _COARSE_LOSS, _DANGER, _DANGER)
MATE = _contextual(
    "mate", "The moves to a mate that this move gives or allows", _FLAG, 6, _TYPE)
RIVALS_OF_KIND = _contextual(
    "rivals_of_kind", "How many captures, or quiet moves, are better and are as good", _KIND, 8, 10)
RIVALS_ON_SQUARES = _contextual(
    "rivals_on_squares", "How many good moves share its target, and its piece", _TYPE, 4, _FLAG, 7)
RIVALS_IN_MATERIAL = _contextual(
    "rivals_in_material", "How many moves keep as much material", 12, _KIND, _COARSE_LOSS)
RIVALS_IN_THREAT = _contextual(
    "rivals_in_threat", "How many good moves threaten the same square", 8, _KIND, _COARSE_LOSS)

# These features come from the material that a shallow search of the move wins or loses.
MATERIAL = _contextual(
    "material", "The material won by captures, and by tactics",
    _SIGNED_MATERIAL, _SIGNED_MATERIAL, _KIND)
MATERIAL_BY_EXCHANGE = _contextual(
    "material_by_exchange", "The material won by captures, the static exchange, and the victim",
    _SIGNED_MATERIAL, _EXCHANGE, _TYPE_OR_NONE)
MATERIAL_LOSS = _contextual(
    "material_loss", "The material and the centipawns lost against the best move",
    _MATERIAL, _COARSE_LOSS, _KIND)
POSITIONAL_GAIN = _contextual(
    "positional_gain", "The material won by captures, and the rest of the change in the score",
    _SIGNED_MATERIAL, 2 * _COARSE_LOSS, _FLAG)
REPLY = _contextual(
    "reply", "The best reply: its piece and victim, if it takes the mover, and if it checks",
    _MATERIAL, _TYPE, _TYPE_OR_NONE, _FLAG, _FLAG)
REPLY_CAUSE = _contextual(
    "reply_cause", "How the move allows the best reply, if that was a threat, and its piece's age",
    _MATERIAL, _BEARING, _FLAG, 3)
REPLY_PATH = _contextual(
    "reply_path", "The length and direction of the best reply", _MATERIAL, _TYPE, 5, 3, _FLAG)
PARRY = _contextual(
    "parry", "How the move meets a threat, the material at stake and lost, and the attacker's age",
    _BEARING, _MATERIAL, 4, 3, _KIND)
PARRY_PIECES = _contextual(
    "parry_pieces", "How the move meets a threat, with the victim, the mover and the attacker",
    _BEARING, _TYPE_OR_NONE, _TYPE, _TYPE)
THREAT = _contextual(
    "threat", "What the move threatens to win, how it does so, and what it loses",
    _MATERIAL, _BEARING, _COARSE_LOSS, _FLAG)
THREAT_PIECES = _contextual(
    "threat_pieces", "What the move threatens to win, how it does so, the mover and the victim",
    _MATERIAL, _BEARING, _TYPE, _TYPE_OR_NONE)
# fmt: on

CONTEXTUAL_CELLS, PLAIN_CELLS = _cell_count(CONTEXTUAL), _cell_count(PLAIN)
