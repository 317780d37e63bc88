// Take a player through the trials that the server says are due. Each is stored before the next is known.
import { SETTLE_MS, hiddenTime, respond, run } from "../engine.js";
import { unveil } from "../loading.js";
import { demonstrate } from "./demonstration.js";
import { art, element, loadArt, part, root, say, setup, sleep, tell } from "./page.js";
import { narrate } from "./speech.js";
import { Stage } from "./stage.js";

const GET_READY_MS = 800;
const RETRY_MS = 2000;

/** A battery with brief feedback is as brief in its other pauses. */
const pause = (ms) => sleep(Math.min(ms, setup.feedback_ms));

function setScreen(name, due, label) {
  root.dataset.screen = name;
  part("talk").hidden = name !== "talk";
  part("stage").hidden = name === "talk";
  part("stage").inert = name === "demonstration";
  part("actions").hidden = name === "play";
  part("again").hidden = name !== "demonstration";
  for (const id of ["scene", "controls"]) part(id).replaceChildren();
  const game = say("battery_place", { place: setup.tasks[due.task].place, total: Object.keys(setup.tasks).length });
  part("place").textContent = label ? `${game} · ${say(label)}` : game;
  Object.assign(part("progress"), { max: due.count, value: due.number - 1 });
  tell();
  unveil(root);
  root.focus({ preventScroll: true });
  scrollTo(0, 0); // on a small screen, the button that led here may have been far down
}

/** Resolves to the id of the button that is chosen. */
async function choice(label) {
  const onward = Object.assign(part("onward"), { textContent: say(label), ariaDisabled: true });
  onward.focus({ preventScroll: true });
  await pause(SETTLE_MS);
  onward.ariaDisabled = false;
  return new Promise((resolve) => (onward.onclick = part("again").onclick = (event) => resolve(event.currentTarget.id)));
}

function talk(due, task, text, label) {
  setScreen("talk", due);
  part("emblem").replaceChildren(art(task.drawings[0], ""));
  part("lines").replaceChildren(...text.split("\n").filter(Boolean).map((line) => element("p", "", line)));
  narrate(`${part("title").textContent}\n${text}`);
  return choice(label);
}

async function introduce(due, task) {
  root.dataset.task = due.task;
  part("title").textContent = say(`${due.task}_title`);
  const { examples, has_practice } = setup.tasks[due.task];
  const instructions = say(`${due.task}_instructions`);
  if (due.number > 1 || (has_practice && !due.practice)) return talk(due, task, instructions, "battery_resume");
  await talk(due, task, instructions, "battery_show");
  for (let chosen; chosen !== "onward"; ) {
    const showing = new AbortController();
    setScreen("demonstration", due, "battery_watch");
    demonstrate(due.task, task, examples, showing.signal).then(() => tell(say("battery_watched")));
    chosen = await choice(due.practice ? "battery_try" : "battery_start");
    showing.abort();
  }
}

/** Play one trial, and return the next. */
async function playTrial(due, task, resumed) {
  const stage = new Stage();
  hiddenTime.restart();
  root.dataset.position = due.position;
  await task.play(stage, due.shown);
  const report = {
    position: due.position,
    task: due.task,
    presses: stage.presses,
    ...stage.times,
    hidden_ms: hiddenTime.lap(),
    resumed,
  };
  const gap = sleep(setup.tasks[due.task].gap_ms);
  const reply = await respond(root.dataset.trials, { trials: [report] });
  part("progress").value = due.number;
  if (reply.feedback) {
    const { text, correct } = reply.feedback;
    tell(text, { true: "right", false: "wrong" }[correct]);
    await Promise.all([narrate(text), sleep(setup.feedback_ms * (correct ? 0.5 : 1))]);
    tell();
  }
  await gap;
  return reply.next;
}

let last = null; // the trial played before, on this page

async function play(due) {
  // A module that failed to arrive is not asked for again until the page is loaded anew.
  const task = await import(`./tasks/${due.task}.js`).catch(() => null);
  if (!task) return sleep(RETRY_MS);
  if (due.task !== last?.task || due.practice !== last.practice) {
    await loadArt(["hand", ...task.drawings]);
    if (due.task === last?.task) await talk(due, task, say("battery_for_real"), "battery_start");
    else await introduce(due, task);
    setScreen("play", due, due.practice && "battery_practice");
    narrate("");
    await pause(GET_READY_MS);
  }
  const resumed = !last && (due.position > 1 || isReload());
  last = due;
  return playTrial(due, task, resumed);
}

function isReload() {
  return performance.getEntriesByType("navigation")[0]?.type !== "navigate";
}

run(setup.due, play);
