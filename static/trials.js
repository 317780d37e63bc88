// Show one trial at a time. The server decides what is due and what is right.
import { unveil } from "./loading.js";
import { Scale } from "./scale.js";
import { goOnward, loadImage, send } from "./send.js";

const SETTLE_MS = 300; // a new trial ignores input for this long, so that a bounce cannot answer it
const part = (id) => document.getElementById(id);
const root = part("trial");
const choices = [...root.querySelectorAll("[data-answer]")];
const scale = part("scale") && new Scale(part("scale"));

let trial, upcoming, shownAt, open;
let hiddenMs = 0;
let hiddenSince = document.hidden ? 0 : null;

function setOpen(value) {
  open = value;
  for (const button of choices) button.setAttribute("aria-disabled", !value);
}

function mark(answer) {
  root.classList.toggle("answered", answer !== null);
  if (scale) scale.root.disabled = answer !== null;
  for (const button of choices) button.classList.toggle("chosen", button.dataset.answer === answer);
}

/** A trial is shown, and timed, only once its image is there. */
async function prepare(due) {
  if (due?.image && due.position !== trial?.position) {
    due.picture = await loadImage(`${root.dataset.address}/${due.image.path}`, part("connection"));
    if (!due.picture) return null;
    due.picture.alt = due.image.alt;
  }
  return due;
}

/** Scroll to what is new, and to the buttons below it as far as they fit. */
function bringIntoView(news, buttons) {
  for (const element of [buttons, news]) element.scrollIntoView({ block: "nearest" });
}

function show(due) {
  if (!due) return goOnward(part("connection"));
  const revising = due.position === trial?.position;
  trial = due;
  // A new heading, because a screen reader says nothing when the focus stays where it is.
  part("progress-text").replaceWith(Object.assign(part("progress-text").cloneNode(), { textContent: trial.progress }));
  Object.assign(part("progress"), { max: trial.total, value: trial.position - 1 });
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
  part(revising ? "advice" : "progress-text").focus({ preventScroll: true });
  if (revising) bringIntoView(part("advice"), choices[0]);
  else scrollTo(0, 0);
  requestAnimationFrame((frame) => {
    shownAt = frame;
    setTimeout(setOpen, SETTLE_MS, true);
  });
}

function showFeedback(feedback) {
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  mark(feedback.answer); // another tab may have answered first
  scale?.set(feedback.probability);
  part("progress").value = trial.position;
  part("feedback").className = feedback.correct ? "right" : "wrong";
  part("feedback").append(element("strong", feedback.verdict), ...feedback.lines.map((line) => element("p", line)));
  part("next").hidden = false;
  part("next").focus({ preventScroll: true });
  bringIntoView(part("feedback"), part("next"));
}

async function submit(answer, event) {
  if (!open || (scale && !scale.require())) return;
  setOpen(false);
  mark(answer);
  const content = {
    position: trial.position,
    stage: trial.stage,
    answer: answer || null,
    probability: scale?.probability,
    rt_ms: Math.max(0, Math.round(event.timeStamp - shownAt)),
    hidden_ms: Math.round(hiddenMs),
    automated: navigator.webdriver === true,
  };
  hiddenMs = 0;
  const reply = await send(`${root.dataset.address}/answers`, content, part("connection"));
  if (!reply) return goOnward(part("connection"));
  const prepared = prepare(reply.next);
  if (!reply.feedback) return show(await prepared);
  upcoming = prepared;
  showFeedback(reply.feedback);
}

root.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  if (!button || event.detail > 1) return; // the second click of a double click
  if (button !== part("next")) return submit(button.dataset.answer, event);
  const prepared = upcoming;
  upcoming = null;
  if (prepared) show(await prepared);
});

// Letter keys work only while the focus is in the trial, as WCAG 2.1.4 asks.
root.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key === "Enter" && event.target.matches("input") ? "" : event.key.toLowerCase();
  const button = choices.find((choice) => (choice.getAttribute("aria-keyshortcuts") ?? "").toLowerCase() === key);
  if (!button) return;
  event.preventDefault();
  submit(button.dataset.answer, event);
});

document.addEventListener("visibilitychange", (event) => {
  if (!document.hidden && hiddenSince !== null) hiddenMs += event.timeStamp - hiddenSince;
  hiddenSince = document.hidden ? event.timeStamp : null;
});

show(await prepare(JSON.parse(root.dataset.trial)));
