// What is filled in but not yet sent outlives a reload. It stays in this tab, and only for one set of questions.
import { notice, noticed } from "./noticed.js";
import { recall, store } from "./tab.js";

const KEY = "unsent";

export const forget = () => store(KEY, null);

/** Restore the fields of `group`, and keep each change. `asking` tells these questions from any others. */
export function keep(group, asking) {
  const inputs = [...group.querySelectorAll("input:not([type=hidden]), textarea")];
  const property = (input) => (["radio", "checkbox"].includes(input.type) ? "checked" : "value");
  const kept = recall(KEY);
  if (kept?.asking === asking) {
    inputs.forEach((input, place) => (input[property(input)] = kept.values[place]));
    kept.flags.forEach(notice);
  } else {
    forget();
  }
  group.oninput = () => store(KEY, { asking, values: inputs.map((input) => input[property(input)]), flags: noticed() });
}
