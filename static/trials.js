// Show one case at a time, take the answer, and give the feedback.
import { SETTLE_MS, element, fetchImage, hiddenTime, keysOf, nextFrame, part, respond, run, sleep } from "./engine.js";
import { unveil } from "./loading.js";
import { Scale } from "./scale.js";

const root = part("trial");
const first = JSON.parse(root.dataset.trial);
const choices = [...root.querySelectorAll("[data-answer]")];
const scale = part("scale") && new Scale(part("scale"));

let onAnswer = null; // set while an answer is awaited
let onNext = null; // set while feedback is shown

function mark(answer) {
  root.classList.toggle("answered", answer !== null);
  if (scale) scale.root.disabled = answer !== null;
  for (const button of choices) button.classList.toggle("chosen", button.dataset.answer === answer);
}

/** A trial is shown, and timed, only once its image is there. Resolves to null if it is not for this page. */
async function prepare(trial, previous) {
  if (trial?.step !== first.step) return null;
  trial.isRevision = trial.position === previous?.position;
  if (trial.image && !trial.isRevision) {
    trial.picture = await fetchImage(`${root.dataset.address}/${trial.image.path}`);
    if (!trial.picture) return null;
    trial.picture.alt = trial.image.alt;
  }
  return trial;
}

/** Scroll to what is new, and to the buttons below it as far as they fit. */
function bringIntoView(news, buttons) {
  for (const node of [buttons, news]) node.scrollIntoView({ block: "nearest" });
}

function show(trial) {
  // A new heading, because a screen reader says nothing when the focus stays where it is.
  const heading = part("progress-text").cloneNode();
  heading.textContent = trial.progress;
  part("progress-text").replaceWith(heading);
  part("progress").max = trial.total;
  part("progress").value = trial.position - 1;
  if (trial.picture) part("picture").replaceChildren(trial.picture);
  part("vignette").innerHTML = trial.vignette; // rendered and escaped at launch, as advice is
  if (part("advice")) {
    part("advice").hidden = !trial.advice;
    part("advice-text").innerHTML = trial.advice ?? "";
    part("first").textContent = trial.first ?? "";
  }
  part("question").textContent = trial.question;
  part("feedback").replaceChildren();
  part("feedback").className = "";
  part("next").hidden = true;
  scale?.set(null);
  mark(null);
  unveil(root);
  part(trial.isRevision ? "advice" : "progress-text").focus({ preventScroll: true });
  if (trial.isRevision) bringIntoView(part("advice"), choices[0]);
  else scrollTo(0, 0);
}

/** Resolves to the fields of the answer that is given. */
async function awaitAnswer() {
  const shownAt = await nextFrame();
  await sleep(SETTLE_MS);
  for (const button of choices) button.setAttribute("aria-disabled", false);
  const { answer, time } = await new Promise((resolve) => (onAnswer = resolve));
  for (const button of choices) button.setAttribute("aria-disabled", true);
  mark(answer);
  return {
    answer: answer || null,
    probability: scale?.probability,
    rt_ms: Math.max(0, Math.round(time - shownAt)),
    hidden_ms: Math.round(hiddenTime.lap() ?? 0),
  };
}

/** Resolves when the participant goes on. */
function showFeedback(trial, feedback) {
  mark(feedback.answer); // another tab may have answered first
  scale?.set(feedback.probability);
  part("progress").value = trial.position;
  part("feedback").className = feedback.correct ? "right" : "wrong";
  part("feedback").append(element("strong", "", feedback.verdict), ...feedback.lines.map((line) => element("p", "", line)));
  part("next").hidden = false;
  part("next").focus({ preventScroll: true });
  bringIntoView(part("feedback"), part("next"));
  return new Promise((resolve) => (onNext = resolve));
}

async function play(trial) {
  show(trial);
  const given = await awaitAnswer();
  const reply = await respond(`${root.dataset.address}/answers`, { position: trial.position, stage: trial.stage, ...given });
  const upcoming = prepare(reply.next, trial);
  if (reply.feedback) await showFeedback(trial, reply.feedback);
  return upcoming;
}

function choose(button, event) {
  if (!onAnswer || (scale && !scale.require())) return;
  onAnswer({ answer: button.dataset.answer, time: event.timeStamp });
  onAnswer = null;
}

root.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || event.detail > 1) return; // the second click of a double click
  if (button === part("next")) onNext?.();
  else choose(button, event);
});

// Letter keys work only while the focus is in the trial, as WCAG 2.1.4 asks.
root.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const keys = event.key === "Enter" && event.target.matches("input") ? [""] : keysOf(event);
  const buttonFor = (key) => choices.find((choice) => (choice.getAttribute("aria-keyshortcuts") ?? "").toLowerCase() === key);
  const button = keys.map(buttonFor).find(Boolean);
  if (!button) return;
  event.preventDefault();
  choose(button, event);
});

// A click on the background would leave the focus nowhere, and the keys dead.
document.documentElement.addEventListener("click", () => {
  if (document.activeElement === document.body) root.focus({ preventScroll: true });
});

run(await prepare(first), play);
