// A task's own `play`, with a pointing hand in place of the player.
import { art, never, part, say, sleep, styled, tell } from "./page.js";
import { narrate } from "./speech.js";
import { Stage } from "./stage.js";

const READ_MS = 2200;
const AIM_MS = 900;
const REPEAT_MS = 280;

class ScriptedStage extends Stage {
  constructor(script, hand, signal) {
    super();
    const unlessStopped = () => (signal.aborted ? never : null);
    this.pause = (ms) => sleep(ms).then(unlessStopped);
    this.reveal = async (...nodes) => {
      await unlessStopped();
      this.show(...nodes);
      await this.pause(READ_MS);
    };
    Object.assign(this, { script, hand });
  }

  /** The buttons are only to be watched. */
  offer(choices) {
    super.offer(choices);
    for (const button of part("controls").children) button.tabIndex = -1;
  }

  /** The voice is busy with the caption. */
  announce() {}

  /** A stimulus stays for as long as its caption does. */
  show(...nodes) {
    if (nodes.length) super.show(...nodes);
  }

  async press({ only } = {}) {
    const value = this.script[this.presses.length];
    if (!value) return null;
    this.allow(only);
    const [box, frame] = [this.button(value), part("stage")].map((node) => node.getBoundingClientRect());
    const left = `${(100 * (box.x + box.width * 0.8 - frame.x)) / frame.width}%`;
    styled(this.hand, { left, bottom: `calc(${frame.bottom - box.bottom}px - 1.1rem)` });
    await this.pause(value === this.presses[this.presses.length - 1] ? REPEAT_MS : AIM_MS);
    this.presses.push(value);
    this.blink(value);
    return value;
  }
}

/** Play the examples until they end, or `signal` is aborted. */
export async function demonstrate(name, task, examples, signal) {
  const hand = art("hand");
  part("stage").append(hand);
  signal.addEventListener("abort", () => hand.remove());
  for (const [place, [trial, script]] of examples.entries()) {
    const [stage, caption] = [new ScriptedStage(script, hand, signal), say(`${name}_demo_${place + 1}`)];
    const picture = await task.load?.(trial);
    if (signal.aborted) return;
    tell(caption);
    await Promise.all([narrate(caption), task.play(stage, trial, picture)]);
    await stage.pause(1200);
  }
  hand.remove();
}
