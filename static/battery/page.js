// The page's parts, its words and its pictures.
import { element, fetchImage, leave, part } from "../engine.js";

export { element, never, part, sleep } from "../engine.js";
export const root = part("battery");
export const setup = JSON.parse(root.dataset.setup);
export const say = (key, values = {}) => setup.words[key].replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);

/** A battery with brief feedback is as brief in its other pauses. */
export const brief = (ms) => Math.min(ms, setup.feedback_ms);

export function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

/** An image that is ready to paint. No trial is shown without it. */
export async function loaded(address) {
  const image = (await fetchImage(address)) ?? (await leave());
  return Object.assign(image, { alt: "", draggable: false });
}

const drawings = new Map();

export async function loadArt(names) {
  const load = async (name) => drawings.set(name, await loaded(new URL(`art/${name}.svg`, import.meta.url).href));
  await Promise.all(names.filter((name) => !drawings.has(name)).map(load));
}

/** A copy of a drawing that `loadArt` has fetched. */
export const art = (name, className = name, alt = "") => Object.assign(drawings.get(name).cloneNode(), { className, alt });

/** The line under the game. `mood` is "right", "wrong" or "". */
export function tell(text = "", mood = "") {
  part("message").replaceChildren(text && element("strong", "", text));
  part("message").className = mood;
}
