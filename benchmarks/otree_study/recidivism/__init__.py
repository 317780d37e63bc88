"""Laybench's bundled study as an oTree app with one live page. The benchmark writes trials.json beside this file."""

import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models

# Read once, so that an answer costs no query for its trial. Each cell has a condition, a block and 53 trials.
CELLS = json.loads(Path(__file__).with_name("trials.json").read_text(encoding="utf-8"))


class C(BaseConstants):
    NAME_IN_URL = "recidivism"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1
    BONUS = 5
    BONUS_ABOVE = 0.65


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    cell = models.IntegerField()
    plan = models.LongStringField()
    answered = models.IntegerField(initial=0)
    scored = models.IntegerField(initial=0)
    correct = models.IntegerField(initial=0)
    failed_catch = models.BooleanField(initial=False)


class Answer(ExtraModel):
    player = models.Link(Player)
    position = models.IntegerField()
    case_id = models.StringField()
    is_catch = models.BooleanField()
    answer = models.BooleanField()
    outcome = models.BooleanField()
    rt_ms = models.IntegerField()
    hidden_ms = models.IntegerField()
    answered_at = models.FloatField()


def creating_session(subsession: Subsession) -> None:
    players = subsession.get_players()
    for player in players:
        player.cell = player.id_in_subsession % len(CELLS)
        count = len(CELLS[player.cell]["trials"])
        player.plan = json.dumps(random.sample(range(count), count))
    if subsession.session.config["own_groups"]:  # oTree's best case: every live message looks up the sender's group
        subsession.set_group_matrix([[player] for player in players])


def trial_due(player: Player) -> dict | None:
    plan = json.loads(player.plan)
    return CELLS[player.cell]["trials"][plan[player.answered]] if player.answered < len(plan) else None


def shown(player: Player) -> dict | None:
    trial = trial_due(player)
    return trial and {"position": player.answered + 1, "vignette": trial["vignette"], "question": trial["question"]}


def store(player: Player, trial: dict, data: dict) -> dict:
    """Score and store an answer, and return its feedback."""
    answer = data["answer"] == "yes"
    Answer.create(
        player=player,
        answer=answer,
        answered_at=time.time(),
        **{name: trial[name] for name in ("case_id", "is_catch", "outcome")},
        **{name: int(data[name]) for name in ("position", "rt_ms", "hidden_ms")},
    )
    correct = answer == trial["outcome"]
    player.answered += 1
    if not trial["is_catch"]:
        player.scored += 1
        player.correct += correct
    elif not correct:
        player.failed_catch = True
    if not trial_due(player) and player.correct > C.BONUS_ABOVE * player.scored:
        player.payoff = C.BONUS
    verdict = f"{'Correct' if correct else 'Incorrect'}. So far, {player.correct} of {player.scored} are right."
    return {"answer": data["answer"], "correct": correct, "verdict": verdict}


class Trials(Page):
    @staticmethod
    def js_vars(player: Player) -> dict:
        return {"trial": shown(player)}

    @staticmethod
    def live_method(player: Player, data: dict) -> dict:
        trial = trial_due(player)
        is_due = trial and data["position"] == player.answered + 1  # the first answer stands
        feedback = store(player, trial, data) if is_due else None
        return {player.id_in_group: {"feedback": feedback, "next": shown(player)}}


page_sequence = [Trials]


def custom_export(players: list[Player]) -> Iterator[list]:
    """One query for all the answers, which is much faster than one for each player."""
    yield [
        *("participant", "condition", "block", "position", "case", "is_catch"),
        *("answer", "outcome", "correct", "rt_ms", "hidden_ms", "answered_at"),
    ]
    about = {p.id: (p.participant.code, CELLS[p.cell]["condition"], CELLS[p.cell]["block"]) for p in players}
    for row in Answer.filter():
        given = row.answer, row.outcome, row.answer == row.outcome, row.rt_ms, row.hidden_ms, row.answered_at
        yield [*about[row.player_id], row.position, row.case_id, row.is_catch, *given]
