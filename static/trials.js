// Show one trial at a time. The server decides what is due and what is right.
import { send } from "./send.js";

const SETTLE_MS = 300; // a new trial ignores input for this long, so that a bounce cannot answer it
const part = (id) => document.getElementById(id);
const root = part("trial");
const choices = [...root.querySelectorAll("[data-answer]")];

let trial, upcoming, shownAt, open;

function setOpen(value) {
  open = value;
  for (const button of choices) button.setAttribute("aria-disabled", !value);
}

function mark(answer) {
  root.classList.toggle("answered", Boolean(answer));
  for (const button of choices) button.classList.toggle("chosen", button.dataset.answer === answer);
}

function show(due) {
  if (!due) return location.reload(); // this address always shows the step that is due
  trial = due;
  part("progress-text").textContent = trial.progress;
  Object.assign(part("progress"), { max: trial.total, value: trial.position - 1 });
  part("vignette").innerHTML = trial.vignette; // rendered and escaped at launch
  part("question").textContent = trial.question;
  part("feedback").replaceChildren();
  part("feedback").className = "";
  part("next").hidden = true;
  mark(null);
  root.focus({ preventScroll: true });
  scrollTo(0, 0);
  requestAnimationFrame((frame) => {
    shownAt = frame;
    setTimeout(setOpen, SETTLE_MS, true);
  });
}

function showFeedback(feedback) {
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  mark(feedback.answer); // another tab may have answered first
  part("progress").value = trial.position;
  part("feedback").className = feedback.correct ? "right" : "wrong";
  part("feedback").append(element("strong", feedback.verdict), ...feedback.lines.map((line) => element("p", line)));
  part("next").hidden = false;
  part("next").focus();
}

async function submit(answer, event) {
  if (!open) return;
  setOpen(false);
  mark(answer);
  const rt_ms = Math.max(0, Math.round(event.timeStamp - shownAt));
  const reply = await send(root.dataset.answers, { position: trial.position, answer, rt_ms }, part("connection"));
  if (!reply) return location.reload();
  upcoming = reply.next;
  showFeedback(reply.feedback);
}

root.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || event.detail > 1) return; // the second click of a double click
  if (button === part("next")) show(upcoming);
  else if (button.dataset.answer) submit(button.dataset.answer, event);
});

// Letter keys work only while the focus is in the trial, as WCAG 2.1.4 asks.
root.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat) return void (["Enter", " "].includes(event.key) && event.preventDefault());
  const button = choices.find((choice) => choice.getAttribute("aria-keyshortcuts").toLowerCase() === event.key.toLowerCase());
  if (button) submit(button.dataset.answer, event);
});

show(JSON.parse(root.dataset.trial));
