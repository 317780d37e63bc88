// The screens around the trials: the rules, the demonstration, and the stops that wait for the player's word.
import { SETTLE_MS } from "../engine.js";
import { unveil } from "../loading.js";
import { demonstrate } from "./demonstration.js";
import { art, brief, element, part, root, say, setup, sleep, tell } from "./page.js";
import { narrate } from "./speech.js";

const GET_READY_MS = 800;

function setScreen(name, due, label) {
  root.dataset.screen = name;
  root.dataset.task = due.task;
  part("title").textContent = say(`${due.task}_title`);
  part("talk").hidden = name !== "talk";
  part("stage").hidden = name === "talk";
  part("stage").setAttribute("aria-hidden", name === "demonstration");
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

/** Resolves to the id of the button that is chosen. None has the focus, or a last Space of a game would press it. */
async function choice(label) {
  const onward = part("onward");
  onward.textContent = say(label);
  onward.setAttribute("aria-disabled", true);
  await sleep(brief(SETTLE_MS));
  onward.setAttribute("aria-disabled", false);
  return new Promise((resolve) => {
    for (const id of ["onward", "again"]) part(id).onclick = () => resolve(id);
    root.onkeydown = (event) => {
      if (event.key === "Enter" && event.target === root && !event.repeat) resolve("onward");
    };
  });
}

/** `keys` are those of the texts to show. */
function talk(due, task, keys, label) {
  const text = keys.map((key) => say(key)).join("\n");
  setScreen("talk", due);
  part("emblem").replaceChildren(art(task.drawings[0], ""));
  part("lines").replaceChildren(...text.split("\n").filter(Boolean).map((line) => element("p", "", line)));
  narrate(`${part("title").textContent}\n${text}`);
  return choice(label);
}

async function showHow(due, task) {
  let chosen;
  while (chosen !== "onward") {
    const showing = new AbortController();
    setScreen("demonstration", due, "battery_watch");
    demonstrate(due.task, task, setup.tasks[due.task].examples, showing.signal).then(() => tell(say("battery_watched")));
    chosen = await choice(due.practice ? "battery_try" : "battery_start");
    showing.abort();
  }
}

/** What comes before a practice or a scored part. It depends only on what is due, so a reload shows the same. */
export async function introduce(due, task) {
  const rules = `${due.task}_instructions`;
  if (due.number > 1) return talk(due, task, [rules], "battery_resume");
  if (due.practice_outcome === "failed") return talk(due, task, ["battery_for_real_anyway", rules], "battery_start");
  if (!due.practice && setup.tasks[due.task].has_practice) return talk(due, task, ["battery_for_real"], "battery_start");
  await talk(due, task, due.practice_outcome === "repeated" ? ["battery_practice_again", rules] : [rules], "battery_show");
  return showHow(due, task);
}

export function getReady(due) {
  setScreen("play", due, due.practice && "battery_practice");
  narrate("");
  return sleep(brief(GET_READY_MS));
}

/** Stop the game until the player says to go on. */
export async function stop(due, task) {
  await talk(due, task, ["battery_paused", `${due.task}_instructions`], "battery_resume");
  await getReady(due);
}
