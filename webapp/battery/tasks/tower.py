"""The Tower of London: match a pattern of three discs, on pegs that hold three, two and one, in the fewest moves."""

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from webapp.battery.player import Play, Player
from webapp.battery.task import Count, Example, Pause, PracticeCount, Result, Task, Trial
from webapp.timeline.responses import Unfit
from webapp.words import Words

Board = tuple[str, ...]  # each peg's discs, from the bottom up
Optimum = Annotated[int, Field(ge=1, le=8)]
ROOM = {"1": 3, "2": 2, "3": 1}
DISCS = "abc"


@cache
def moves_from(board: Board) -> dict[tuple[str, str], Board]:
    """Each legal move, as the pegs that are pressed, and the board that it gives."""
    pegs = dict(zip(ROOM, board, strict=True))
    return {
        (source, target): tuple({**pegs, source: pegs[source][:-1], target: pegs[target] + pegs[source][-1]}.values())
        for source in ROOM
        for target in ROOM
        if source != target and pegs[source] and len(pegs[target]) < ROOM[target]
    }


@cache
def distances(origin: Board) -> dict[Board, int]:
    """The fewest moves to each of the 36 boards, by breadth-first search."""
    found = {origin: 0}
    queue = [origin]
    for board in queue:
        for following in moves_from(board).values():
            if following not in found:
                found[following] = found[board] + 1
                queue.append(following)
    return found


@cache
def problems(optimum: int) -> list[tuple[Board, Board]]:
    """The problems of one length that differ by more than their colours, in an order that is the same for everyone."""
    starts = [board for board in distances((DISCS, "", "")) if "".join(board) == DISCS]
    pairs = sorted((start, goal) for start in starts for goal, far in distances(start).items() if far == optimum)
    return sorted(pairs, key=lambda pair: Random(str(pair)).random())


class Tower(Task):
    columns: ClassVar[dict[str, str]] = {
        "optimum": "Tower: the fewest moves that solve the problem.",
        "moves": "Tower: the moves made. Putting a disc back where it was is not a move.",
    }

    trials: Count = 12
    practice: PracticeCount = 2
    gap_ms: Pause = 1200
    easiest: Optimum = Field(default=2, description="The fewest moves that solve the first problem.")
    hardest: Optimum = Field(default=6, description="The fewest moves that solve the last problem.")
    max_moves: Annotated[int, Field(ge=1, le=100)] = Field(
        default=20, description="A problem ends unsolved after this many moves."
    )

    @model_validator(mode="after")
    def _can_be_solved(self) -> Self:
        if not self.easiest <= self.hardest < self.max_moves:
            raise ValueError("Keep easiest no higher than hardest, and hardest below max_moves.")
        return self

    def draw(self, count: int, random: Random, *, practice: bool) -> list[Trial]:
        """Everyone gets the same problems, from easy to hard, in colours of their own."""
        low, high = (1, 2) if practice else (self.easiest, self.hardest)
        trials = []
        for index in range(count):
            optimum = low + round(index * (high - low) / max(1, count - 1))
            place = -1 - index if practice else index  # practice takes its problems from the other end
            pair = problems(optimum)[place % len(problems(optimum))]
            colours = str.maketrans(DISCS, "".join(random.sample(DISCS, len(DISCS))))
            start, goal = (tuple(peg.translate(colours) for peg in board) for board in pair)
            trials.append({"start": start, "goal": goal})
        return trials

    def shown(self, trial: Trial, previous: Result) -> dict[str, Any]:
        return {**trial, "room": list(ROOM.values()), "max_moves": self.max_moves}

    def score(self, trial: Trial, presses: list[str], previous: Result) -> Result:
        start = trial["start"]
        goal = trial["goal"]
        board = start
        made: list[str] = []
        for source, target in _pairs(presses):
            if board == goal or len(made) == self.max_moves:
                raise Unfit("The problem was over before the last press.")
            if (source, target) in moves_from(board):
                board = moves_from(board)[source, target]
                made.append(f"{source}>{target}")
            elif source != target or not dict(zip(ROOM, board, strict=True)).get(source):
                raise Unfit("A move is against the rules.")
        if board != goal and len(made) < self.max_moves:
            raise Unfit("The moves neither reach the goal nor use up the limit.")
        return {
            "trial_type": f"length_{distances(goal)[start]}",
            "stimulus": f"{'|'.join(start)} to {'|'.join(goal)}",
            "response": " ".join(made),
            "correct": board == goal,
            "optimum": distances(goal)[start],
            "moves": len(made),
        }

    def feedback(self, say: Words, result: Result) -> str:
        if result["moves"] == result["optimum"]:
            return say("tower_practice_best")
        return say("tower_practice_longer", moves=result["moves"], optimum=result["optimum"])

    def demonstration(self) -> list[Example]:
        return [Example(self.shown({"start": ("ab", "c", ""), "goal": ("", "ca", "b")}, {}), ["1", "3", "1", "2"])]

    def simulate(self, trial: Trial, previous: Result, player: Player) -> Play:
        board = trial["start"]
        far = distances(trial["goal"])
        presses: list[str] = []
        planning = player.trait("planning")
        while far[board] and len(presses) < 2 * self.max_moves:
            options = list(moves_from(board).items())
            best = min(options, key=lambda option: far[option[1]])
            move, board = best if player.does(0.7 + 0.5 * planning) else player.random.choice(options)
            presses += move
        return player.series(presses, first_ms=4500 * 1.3**planning, each_ms=750)


def _pairs(presses: list[str]) -> Iterator[tuple[str, str]]:
    if len(presses) % 2:
        raise Unfit("A disc was picked up and not put down.")
    return zip(presses[::2], presses[1::2], strict=True)


TASK = Tower
