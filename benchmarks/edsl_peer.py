"""Ask each prompt of a JSON file with EDSL, and print the time taken. `asking.py` runs this in its environment."""

import json
import sys
import time
from pathlib import Path

from edsl import Cache, Model, QuestionYesNo, Scenario, ScenarioList

prompts = json.loads(Path(sys.argv[1]).read_text())
model = Model("stand-in", service_name="openai_compatible", temperature=0)
question = QuestionYesNo(question_name="answer", question_text="{{ scenario.prompt }}")


def ask(texts: list[str]) -> list[str]:
    job = question.by(ScenarioList([Scenario({"prompt": text}) for text in texts])).by(model)
    results = job.run(cache=Cache(), disable_remote_inference=True, disable_remote_cache=True, verbose=False)
    return results.select("answer.answer").to_list()


ask(["Is this the first question?"])  # so that its imports are not timed
wall = time.perf_counter()
cpu = time.process_time()
answers = ask(prompts)
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu, answers.count("Yes")]))
