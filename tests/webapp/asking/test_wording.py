import pytest

from webapp.asking.endpoint import Reply, Token
from webapp.asking.wording import Question
from webapp.timeline.screens import Field, Option, plain_options

YES_NO = Question(Field("answer", "choice", "?", [Option("yes", "Yes"), Option("no", "No")]), keys={"N": "no"})
PERCENT = Question(Field("p", "scale", "?", [Option(str(n / 100), f"{n}%") for n in range(101)]))
PRICE = Question(Field("n", "number", "?", low=-5, high=2000), unit="euros")
SEVERAL = Question(Field("m", "multiple", "?", plain_options(["Age", "Sex, or gender", "Charge"])))
FREE = Question(Field("t", "text", "?", max_length=30))


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        *[(YES_NO, text, ["no"]) for text in ("No", " no.\n", "**No**", 'Answer: "NO"', "N", "<think>Yes?</think>No")],
        *[
            (YES_NO, text, None)
            for text in ("", "No, I cannot say.", "No one knows", "No.\nI won't.", "Yes\nNo", "Not")
        ],
        (PERCENT, "70 %", ["0.7"]),
        (PERCENT, "70", ["0.7"]),
        (PERCENT, "0.7", None),
        (PRICE, "-2.5 euros.", ["-2.5"]),
        *[(PRICE, text, None) for text in ("2001", "10-20", "1,250", "nan", "about 10")],
        (SEVERAL, "- age\n- Sex, or gender", ["Age", "Sex, or gender"]),
        (SEVERAL, "Age\nHeight", None),
        (FREE, "Many priors.", ["Many priors."]),
        (FREE, "Sorry, I can't.", None),
        (FREE, "x" * 31, None),
    ],
)
def test_a_reply_counts_only_if_it_is_an_answer_and_nothing_else(question, text, expected):
    assert question.read(Reply(text=text)) == (expected and {question.field.name: expected})


def test_a_reply_that_was_cut_off_is_no_answer():
    assert PRICE.read(Reply(text="12", is_cut_off=True)) is None


def test_a_long_even_scale_is_not_listed():
    assert PERCENT.how == "Reply with only one of these: 0%, 1%, 2% and so on, up to 100%"


def test_the_probability_is_read_where_the_answer_is():
    rivals = [Token(token="No", logprob=-1), Token(token="Yes", logprob=-1)]
    tokens = [Token(token="**"), Token(token="No", logprob=-1, top_logprobs=rivals), Token(token="**")]
    assert YES_NO.probability_of_yes(tokens) == 0.5
    assert YES_NO.probability_of_yes([Token(token="No", logprob=-1)]) is None
