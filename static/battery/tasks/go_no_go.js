import { art, element, say } from "../page.js";
import { pressable } from "../stage.js";

export const drawings = ["carrot", "eggplant", "garden"];

export async function play(stage, trial) {
  stage.offer([{ value: "tap", label: say("go_no_go_tap"), key: " ", hint: say("battery_space_key") }]);
  const patch = element("div", "patch", art(trial.plant, "plant", say(`go_no_go_${trial.plant}`)));
  await stage.flash(trial, "", pressable(patch, "tap"), trial.plant === "carrot");
}
