import { art, element, say } from "../page.js";

export const drawings = ["fish", "sea", "arrow"];

export async function play(stage, trial) {
  stage.offer([
    { value: "left", label: say("flanker_left"), key: "ArrowLeft", hint: "←", icon: art("arrow", "icon left") },
    { value: "right", label: say("flanker_right"), key: "ArrowRight", hint: "→", icon: art("arrow", "icon right") },
  ]);
  const school = element("div", "school", ...trial.fish.map((way) => art("fish", way, say(`flanker_${way}`))));
  await stage.flash(trial, element("div", "spot"), school);
}
