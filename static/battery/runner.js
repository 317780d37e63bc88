// Take a player through the trials that the server says are due, and stop whenever they may not be there.
import { hiddenTime, respond, run } from "../engine.js";
import { brief, loadArt, part, root, setup, sleep, tell } from "./page.js";
import { getReady, introduce, stop } from "./screens.js";
import { narrate } from "./speech.js";
import { Stage, stillFor } from "./stage.js";

const RETRY_MS = 2000;
const STALL_MS = 2000; // after waiting this much longer than usual, a player no longer expects a trial
const PICTURE_MS = 3000; // what a slow connection may usually take over a trial's own picture
const STILL_MS = 700;
const PAGE = Math.random().toString(36).slice(2); // by which the server tells a new page from a repeated request

/** One task's practice, or its scored trials. */
class Round {
  misses = 0;
  mustStop = false;

  constructor(first, task) {
    this.due = first;
    this.task = task;
    this.settings = setup.tasks[first.task];
  }

  /** Resolves to the trial that is due after it, or to null if the games are over. */
  async play() {
    const first = this.due;
    await introduce(first, this.task);
    const ready = getReady(first);
    this.store({ begins: PAGE });
    const { next } = await this.waitFor(this.stored, 0);
    if (next?.position !== first.position) return next;
    await ready;
    while (this.due && this.due.position - this.due.number === first.position - first.number) {
      this.due = await this.playTrial();
    }
    await stillFor(brief(STILL_MS));
    return this.due;
  }

  /** Reports go out in order, each until it is on disk. `stored` resolves to the reply to the latest. */
  store(fields) {
    const report = { position: this.due.position, task: this.due.task, presses: [], ...fields };
    this.stored = Promise.resolve(this.stored).then(() => respond(root.dataset.trials, { trials: [report] }));
  }

  async waitFor(reply, usualMs) {
    const since = performance.now();
    const arrived = await reply;
    if (performance.now() - since > usualMs + STALL_MS) this.mustStop = true;
    return arrived;
  }

  /** Resolves to the next trial, when it is time to show it. */
  async playTrial() {
    const { is_timed, gap_ms } = this.settings;
    const picture = await this.waitFor(this.task.load?.(this.due.shown), PICTURE_MS);
    const interrupted = this.mustStop;
    if (interrupted) {
      await this.stored;
      await stop(this.due, this.task);
      this.mustStop = false;
      this.misses = 0;
    }
    const stage = new Stage();
    hiddenTime.restart();
    root.dataset.position = this.due.position;
    document.body.classList.toggle("timing", is_timed); // no notice about an earlier report may distract from it
    await this.task.play(stage, this.due.shown, picture);
    document.body.classList.remove("timing");
    const gap = sleep(gap_ms);
    const hidden_ms = hiddenTime.lap();
    const earlier = this.stored;
    this.store({ presses: stage.presses, ...stage.times, hidden_ms, interrupted });

    if (stage.presses.length) this.misses = 0;
    if (stage.isMissed) this.misses += 1;
    if (this.misses >= setup.most_misses || (is_timed && hidden_ms !== null)) this.mustStop = true;
    const { next, feedback } = await this.waitFor(this.following(earlier), gap_ms);
    part("progress").value = this.due.number;
    if (feedback) await showFeedback(feedback);
    await gap;
    if (!is_timed) await stillFor(brief(STILL_MS));
    return next;
  }

  /** The reply before this trial may have brought the next. Play is then one trial ahead of the server, and no more. */
  async following(earlier) {
    const ahead = (await earlier).next?.ahead;
    return ahead?.position === this.due.position + 1 ? { next: ahead } : this.stored;
  }
}

async function showFeedback({ text, correct }) {
  tell(text, { true: "right", false: "wrong" }[correct]);
  await Promise.all([narrate(text), sleep(setup.feedback_ms * (correct ? 0.5 : 1))]);
  tell();
}

async function play(due) {
  // A module that failed to arrive is not asked for again until the page is loaded anew.
  const task = await import(`./tasks/${due.task}.js`).catch(() => null);
  if (!task) return sleep(RETRY_MS);
  await loadArt(["hand", ...task.drawings]);
  return new Round(due, task).play();
}

run(setup.due, play);
