import { loaded, say } from "../page.js";

export const drawings = ["eyes"];

export const load = ({ image }) => loaded(image);

export async function play(stage, { words }, picture) {
  const face = Object.assign(picture, { className: "face", alt: say("eyes_picture") });
  stage.offer(words.map((label, place) => ({ value: `${place + 1}`, label, key: `${place + 1}` })));
  await stage.reveal(face);
  stage.announce(words.join("\n"));
  await stage.press();
  stage.announce("");
  face.classList.add("answered");
}
