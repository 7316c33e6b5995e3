"""The oracle's test of each sentence about a position."""

import re
from collections import Counter

import chess
from chess import BISHOP, KNIGHT, PAWN, QUEEN, ROOK, square_distance, square_file

from tests.plumbline.explain.oracle import (
    CENTRE,
    COUNTS,
    PIECES,
    POINTS,
    View,
    claim,
    holds,
    moved,
    profit,
    shade,
    squares_named,
    swap,
)

__all__ = ["holds"]
FILE = "abcdefgh".index


def _bag(text):
    bag = Counter()
    for count, name in re.findall(r"(\w+) (pawn|knight|bishop|rook|queen)s?", text):
        bag[chess.PIECE_NAMES.index(name)] += COUNTS[count] if count in COUNTS else int(count)
    return bag


@claim(r"SIDE has (knight|bishop) against (knight|bishop)")
def _(us, at, m):
    own, other = (
        [us.board.piece_type_at(x) for x in y.all(KNIGHT, BISHOP)] for y in (us, us.enemy)
    )
    return [chess.piece_name(x) for x in own + other] == [m[2], m[3]] and m[2] != m[3]


@claim(
    r"SIDE (?:is (.+) up|has ((?:a|the|two|three|four|five|six|seven|eight|\d+) [\w, ]+) for (.+))"
)
def _(us, at, m):
    more, fewer = _bag(m[2] or m[3]), _bag(m[4] or "")
    if "the exchange" in m[0]:
        more[ROOK], fewer[KNIGHT] = 1, 1
    groups = ((PAWN,), (KNIGHT, BISHOP), (ROOK,), (QUEEN,))
    return all(
        len(us.all(*x)) - len(us.enemy.all(*x)) == sum(more[y] - fewer[y] for y in x)
        for x in groups
    )


@claim(r"SIDE has the bishop pair")
def _(us, at, m):
    return [len(set(map(shade, x.all(BISHOP)))) == 2 for x in (us, us.enemy)] == [True, False]


@claim(r"SIDE has an isolated queen's pawn on d[45]: a target, in return for open lines")
def _(us, at, m):
    is_lone = us.on_file(3) == at and not us.enemy.on_file(3) and us.rank(at[0]) == 4
    return is_lone and not us.neighbours(at[0]) and not us.passed(at[0])


@claim(r"IT (?:is|are) isolated")
def _(us, at, m):
    return all(not us.neighbours(x) and not us.passed(x) for x in at)


@claim(r"IT are (doubled|tripled|on one file)( and isolated)?")
def _(us, at, m):
    is_count = {2: "doubled", 3: "tripled"}.get(len(at), "on one file") == m[3]
    return (
        is_count
        and us.on_file(square_file(at[0])) == at
        and bool(m[4]) != bool(us.neighbours(at[0]))
    )


@claim(r"IT (?:is|are) backward")
def _(us, at, m):
    return all(
        us.neighbours(x)
        and all(us.rank(y) > us.rank(x) for y in us.neighbours(x))
        and us.enemy.hits(us.step(x), PAWN)
        and not us.ahead(x, us.pawns + us.enemy.pawns, 0)
        for x in at
    )


@claim(r"SIDE has hanging pawns on c[45] and d[45]")
def _(us, at, m):
    is_pair = [x for file in (1, 2, 3, 4) for x in us.on_file(file)] == at
    return (
        is_pair
        and {us.rank(x) for x in at} == {4}
        and not us.enemy.on_file(2) + us.enemy.on_file(3)
    )


@claim(r"SIDE has a (queen|king)side pawn majority, (\w+) against (\w+)")
def _(us, at, m):
    counts = [
        sum((square_file(x) < 4) == (m[2] == "queen") for x in y.pawns) for y in (us, us.enemy)
    ]
    return counts == [COUNTS[m[3]], COUNTS[m[4]]] and counts[0] > counts[1] > 0


@claim(r"SIDE has a minority attack, with the pawn on b[45] coming at c[36]")
def _(us, at, m):
    counts = [sum(square_file(x) < 3 for x in y.pawns) for y in (us, us.enemy)]
    return counts == [2, 3] and at[0] in us.pawns and at[1] in us.enemy.pawns and not us.on_file(2)


@claim(r"IT keep a bind on (d[45])")
def _(us, at, m):
    square = chess.parse_square(m[3])
    is_held_back = any(us.enemy.rank(x) <= 3 for x in us.enemy.on_file(3))
    return us.hits(square, PAWN) == at and len(at) == 2 and is_held_back and not us.enemy.on_file(2)


@claim(r"IT has got into FOE's half")
def _(us, at, m):
    return us.rank(at[0]) > 4 and not us.enemy.hits(at[0], PAWN) and not us.loses(at[0])


@claim(r"IT is passed, and FOE's king is outside its square")
def _(us, at, m):
    path = us.ahead(at[0], chess.SQUARES, 0)
    steps, corner = len(path) - (us.rank(at[0]) == 2), max(path, key=us.rank)
    is_late = square_distance(us.enemy.king, corner) > steps + (us.board.turn != us.color)
    is_free = not us.enemy.all(*PIECES) and not any(map(us.board.piece_at, path))
    return us.passed(at[0]) and is_late and is_free


@claim(r"IT are passed and connected")
def _(us, at, m):
    return all(
        us.passed(x) and any(square_distance(x, y) == 1 and us.passed(y) for y in us.neighbours(x))
        for x in at
    )


@claim(r"IT is passed, though blockaded")
def _(us, at, m):
    return us.passed(at[0]) and us.board.color_at(us.step(at[0])) == (not us.color)


@claim(r"SIDE has a (protected )?passed pawn on [a-h][2-7](?:, (\w+) steps? from queening)?")
def _(us, at, m):
    is_as_near = not m[3] or COUNTS[m[3]] == 8 - us.rank(at[0])
    return us.passed(at[0]) and (not m[2] or us.hits(at[0], PAWN)) and is_as_near


@claim(r"IT stands behind the passed pawn on (..)")
def _(us, at, m):
    owner = View(us.board, us.board.color_at(pawn := chess.parse_square(m[3])))
    return owner.passed(pawn) and owner.ahead(at[0], [pawn], 0) and pawn in us.board.attacks(at[0])


@claim(r"IT (?:is|are) not yet developed")
def _(us, at, m):
    board, start = us.board, chess.Board()
    is_early = board.fullmove_number <= 15 and len(board.piece_map()) >= 24
    is_home = all(
        us.rank(x) == 1 if board.chess960 else start.piece_at(x) == board.piece_at(x) for x in at
    )
    return is_early and is_home and not any(move.to_square in at for move in board.move_stack)


@claim(r"IT holds? the centre")
def _(us, at, m):
    return set(at) <= set(CENTRE) and len(at) > len(set(us.enemy.pawns) & set(CENTRE))


@claim(r"SIDE has more control of the centre")
def _(us, at, m):
    return sum(len(us.hits(x)) - len(us.enemy.hits(x)) for x in CENTRE) >= 3


@claim(r"SIDE has more space, with the pawns? on .*")
def _(us, at, m):
    ours, theirs = (
        sum(y.rank(x) > 4 and bool(x in y.pawns or y.hits(x, PAWN)) for x in chess.SQUARES)
        for y in (us, us.enemy)
    )
    return ours >= theirs + 3 and all(x in us.pawns and us.rank(x) > 4 for x in at)


@claim(r"IT (?:is|are) wedged deep in FOE's position")
def _(us, at, m):
    return all(us.rank(x) == 6 and not us.passed(x) and not us.enemy.hits(x, PAWN) for x in at)


@claim(r"IT has an outpost")
def _(us, at, m):
    return at[0] in us.all(KNIGHT, BISHOP) and us.is_outpost(at[0])


@claim(r"IT can reach the outpost on (..)")
def _(us, at, m):
    square = chess.parse_square(m[3])
    return square in us.safe(at[0]) and not us.board.piece_at(square) and us.is_outpost(square)


@claim(r"IT is centralised")
def _(us, at, m):
    return at[0] in CENTRE and not us.enemy.hits(at[0], PAWN)


@claim(r"IT is on the rim")
def _(us, at, m):
    return square_file(at[0]) in (0, 7)


@claim(r"IT is a bad bishop, behind its own pawns on (.*)")
def _(us, at, m):
    alike, named = [x for x in us.pawns if shade(x) == shade(at[0])], squares_named(m[3])
    fixed = [x for x in named if us.board.piece_at(us.step(x))]
    are_in_the_way = all(
        x in alike and us.rank(x) > us.rank(at[0]) and (x in fixed or x in us.board.attacks(at[0]))
        for x in named
    )
    files = (2, 3, 4, 5) if 2 * len(alike) > len(us.pawns) else (3, 4)
    return are_in_the_way and sum(square_file(x) in files for x in fixed) >= 2


@claim(r"IT is a good bishop, with its pawns mostly on the other colour")
def _(us, at, m):
    alike = [x for x in us.pawns if shade(x) == shade(at[0])]
    return len(us.pawns) >= max(4, 3 * len(alike)) and len(us.safe(at[0])) >= 4


@claim(r"IT has the (dark|light) squares to itself")
def _(us, at, m):
    alike = [x for x in us.enemy.pawns if shade(x) == m[3]]
    is_alone = shade(at[0]) == m[3] and m[3] not in map(shade, us.enemy.all(BISHOP))
    return is_alone and len(us.enemy.pawns) >= max(5, 3 * len(alike))


@claim(r"IT commands the long diagonal")
def _(us, at, m):
    diagonals = (set(range(0, 64, 9)), set(range(7, 57, 7)))
    return any(at[0] in x and len(x & set(us.board.attacks(at[0]))) >= 5 for x in diagonals)


@claim(r"IT (?:is|are) on the (half-)?open (.)-file")
def _(us, at, m):
    file = FILE(m[4])
    return (
        us.on_file(file, ROOK) == at
        and not us.on_file(file)
        and bool(m[3]) == bool(us.enemy.on_file(file))
    )


@claim(r"IT (?:has|have) reached the seventh rank")
def _(us, at, m):
    has_work = us.rank(us.enemy.king) == 8 or 7 in map(us.rank, us.enemy.pawns)
    return has_work and all(us.rank(x) == 7 for x in at)


@claim(r"IT is shut in by its own king")
def _(us, at, m):
    rook, king = square_file(at[0]), square_file(us.king)
    is_outside = us.rank(at[0]) == us.rank(us.king) == 1 and (
        rook > king if king > 3 else rook < king
    )
    return is_outside and len(us.safe(at[0])) <= 3 and not us.board.has_castling_rights(us.color)


@claim(r"IT has (?:only )?(\w+) safe squares?")
def _(us, at, m):
    return len(us.safe(at[0])) == COUNTS[m[3]] <= 3


@claim(r"IT is active, reaching (\d+) squares")
def _(us, at, m):
    return len(us.safe(at[0])) == int(m[3]) >= 7


@claim(r"SIDE's pieces are more mobile: (\d+) safe squares against (\d+)")
def _(us, at, m):
    ours, theirs = (sum(len(y.safe(x)) for x in y.all(*PIECES)) for y in (us, us.enemy))
    return (ours, theirs) == (int(m[2]), int(m[3])) and ours >= theirs + 6


@claim(r"IT is trapped")
def _(us, at, m):
    board = us.to_move()
    moves = [x for x in board.legal_moves if x.from_square == at[0]]
    sound = [moved(board, x) for x in board.legal_moves if profit(board, x) >= 0]
    is_saved = any(swap(x, at[0]) < 2 and not x.is_check() for x in sound)
    return us.loses(at[0]) >= 2 and all(profit(board, x) < 0 for x in moves) and not is_saved


@claim(r"IT is attacked (and undefended|by the \w+ on ..|more often than it is defended)")
def _(us, at, m):
    attackers, guards = us.enemy.hits(at[0]), us.hits(at[0])
    if m[3].startswith("by"):
        [attacker] = squares_named(m[3])
        kinds = map(us.board.piece_type_at, (attacker, at[0]))
        is_so = attacker in attackers and POINTS[next(kinds)] < POINTS[next(kinds)]
    else:
        is_so = len(attackers) > len(guards) > 0 if "more" in m[3] else attackers and not guards
    return is_so and us.loses(at[0]) > 0


@claim(r"IT is attacked, and not defended well enough")
def _(us, at, m):
    return us.hits(at[0]) and us.loses(at[0]) > 0


@claim(r"IT is pinned to the (king|queen)")
def _(us, at, m):
    without = us.board.copy(stack=False)
    without.remove_piece_at(at[0])
    rears = us.all(chess.PIECE_NAMES.index(m[3]))
    return any(set(without.attackers(not us.color, x)) - set(us.enemy.hits(x)) for x in rears)


@claim(r"IT is under pressure, tying down (?:the (\w+)|(\w+) defenders)")
def _(us, at, m):
    guards = us.hits(at[0])
    is_named = [chess.piece_name(us.board.piece_type_at(x)) for x in guards] == [m[3]] or len(
        guards
    ) == COUNTS.get(m[4])
    return is_named and len(us.enemy.hits(at[0])) == len(guards) and not us.hits(at[0], PAWN)


@claim(r"IT is in check")
def _(us, at, m):
    return us.board.is_check() and us.board.turn == us.color


@claim(r"IT has no pawn cover on the (.*)files?")
def _(us, at, m):
    files, rank = [FILE(x) for x in re.findall("([a-h])-", m[3])], us.rank(us.king)
    is_bare = all(
        f in us.king_files() and not any(rank <= us.rank(x) <= rank + 2 for x in us.on_file(f))
        for f in files
    )
    return files and is_bare and us.on_wing() and us.enemy.can_attack()


@claim(r"IT (is stuck in the centre|has not yet castled)")
def _(us, at, m):
    may_castle = us.board.has_castling_rights(us.color)
    is_central = square_file(us.king) in (3, 4) and us.rank(us.king) <= 2
    return is_central and may_castle == ("yet" in m[3]) and us.enemy.can_attack()


@claim(r"IT is out in the open")
def _(us, at, m):
    cover = [x for x in us.pawns if square_distance(x, us.king) == 1]
    return us.rank(us.king) > 2 and len(cover) < 2 and us.enemy.can_attack()


@claim(r"IT bear down on FOE's king")
def _(us, at, m):
    king = us.enemy.king
    return len(at) > 1 and all(
        any(square_distance(y, king) == 1 for y in us.board.attacks(x)) for x in at
    )


@claim(r"IT is open to checks from the (.*)")
def _(us, at, m):
    board = us.enemy.to_move()
    checks = [x for x in board.legal_moves if board.gives_check(x) and not us.hits(x.to_square)]
    names = {chess.piece_name(board.piece_type_at(x.from_square)) for x in checks}
    return len(checks) > 1 and set(re.split(", | and ", m[3])) <= names


@claim(r"IT (?:is|are) advancing on FOE's king")
def _(us, at, m):
    return us.can_attack() and all(
        us.rank(x) > 3 and square_file(x) in us.enemy.king_files() for x in at
    )


@claim(r"IT is more active than FOE's on (..)")
def _(us, at, m):
    ours, theirs = (
        min(x.rank(x.king), 6) + min(square_file(x.king), 7 - square_file(x.king), 2)
        for x in (us, us.enemy)
    )
    return us.in_ending() and ours >= theirs + 2 and chess.square_name(us.enemy.king) == m[4]


def _is_between(*squares):
    first, middle, last = map(square_file, squares)
    return first < middle < last or first > middle > last


@claim(r"IT cuts FOE's king off from the passed pawn on (..)")
def _(us, at, m):
    pawn, others = chess.parse_square(m[4]), set(us.board.piece_map()) - set(at)
    is_clear = square_file(at[0]) not in map(square_file, others)
    return us.passed(pawn) and is_clear and _is_between(pawn, at[0], us.enemy.king)


@claim(r"this is the Lucena position, which SIDE wins by building a bridge")
def _(us, at, m):
    if not (us.force_is("KRP") and us.enemy.force_is("KR")):
        return False
    [pawn], [rook] = us.pawns, us.all(ROOK)
    is_ready = us.rank(pawn) == 7 and us.king == us.step(pawn) and 0 < square_file(pawn) < 7
    return is_ready and _is_between(pawn, rook, us.enemy.king) and not us.enemy.hits(rook)


@claim(r"this is Philidor's position, which SIDE draws by holding the third rank")
def _(us, at, m):
    if not (us.force_is("KR") and us.enemy.force_is("KRP")):
        return False
    [pawn], [rook] = us.enemy.pawns, us.all(ROOK)
    is_in_front = square_file(us.king) == square_file(pawn) and us.rank(us.king) <= 2
    return is_in_front and us.rank(rook) == 3 < min(us.rank(pawn), us.rank(us.enemy.king))


# The results of these endings are checked against the tablebases, in test_truth.py.
@claim(r"IT is on a key square of the pawn, which wins")
def _(us, at, m):
    if not (us.force_is("KP") and us.enemy.force_is("K")):
        return False
    [pawn], king = us.pawns, us.rank(us.king)
    rank, apart = us.rank(pawn), abs(square_file(pawn) - square_file(us.king))
    if square_file(pawn) in (0, 7):
        return apart == 1 and king >= 7
    return apart <= 1 and king - rank in ((2,) if rank < 5 else (1, 2) if rank < 7 else (0, 1))


@claim(r"SIDE's king and pawn win: the pawn on .. cannot be stopped")
def _(us, at, m):
    return us.force_is("KP") and us.enemy.force_is("K")


@claim(r"IT holds the draw against king and pawn")
def _(us, at, m):
    return us.force_is("K") and us.enemy.force_is("KP")


@claim(r"IT has the opposition")
def _(us, at, m):
    is_facing = (
        abs(us.king - us.enemy.king) in (2, 16) and square_distance(us.king, us.enemy.king) == 2
    )
    return is_facing and us.board.turn != us.color and us.force() == us.enemy.force() == 0


@claim(r"IT is the wrong one for the rook's pawn, so the king in the corner draws")
def _(us, at, m):
    corner = max(us.ahead(us.pawns[0], chess.SQUARES, 0), key=us.rank)
    is_ending = us.force_is(
        "KB" + "P" * len(us.on_file(square_file(corner)))
    ) and us.enemy.force_is("K")
    is_held = square_file(corner) in (0, 7) and square_distance(corner, us.enemy.king) <= 1
    return is_ending and is_held and shade(corner) != shade(at[0])


@claim(r"the bishops are of opposite colours, which helps SIDE to defend")
def _(us, at, m):
    pieces = us.all(*PIECES) + us.enemy.all(*PIECES)
    is_ending = us.force() == 3 and pieces == us.all(BISHOP) + us.enemy.all(BISHOP)
    return (
        is_ending
        and sorted(map(shade, pieces)) == ["dark", "light"]
        and len(us.pawns) < len(us.enemy.pawns)
    )


@claim(r"SIDE has no pawn left to promote(, and too little to force mate on a bare king)?")
def _(us, at, m):
    return not us.pawns and (not m[2] or any(map(us.force_is, ("KN", "KB", "KNN"))))


@claim(r"SIDE has enough to force mate on the bare king")
def _(us, at, m):
    minors = {shade(x) for x in us.all(BISHOP)} | {"knight" for _ in us.all(KNIGHT)}
    return us.enemy.force_is("K") and (us.all(ROOK, QUEEN) or len(minors) > 1)
