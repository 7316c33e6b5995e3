"""What the shallow search in `lookahead` finds out about one move."""

from engine.native import Int16, Record, UInt16, record

# An array of scores begins with the null move. The legal moves follow in the generator's order.
PASS = 0


@record
class MoveScores(Record):
    """The scores are in centipawns, for the side that makes the move.

    `static` is the evaluation of the position after the move, and `captures` is the score after a
    quiescence search. Three more scores count only the lead in material. `material_by_captures` is
    the lead after captures. `material_by_tactics` also searches checks, forks and threats.
    `material_by_threat` is the lead if the opponent replies with a null move, so it shows what the
    move threatens. `tactics` is `captures` plus the material that the tactics win or lose.

    `reply` is the opponent's best forcing move or check evasion, and `follow_up` is the move that
    would carry out the threat. Either is `NO_MOVE` if standing pat is at least as good.
    """

    static: Int16
    captures: Int16
    tactics: Int16
    material_by_captures: Int16
    material_by_tactics: Int16
    material_by_threat: Int16
    reply: UInt16
    follow_up: UInt16
