import { element, styled } from "../page.js";

export const drawings = ["palette"];

export async function play(stage, trial) {
  stage.offer(trial.colours.map(({ name, ink }, place) => (
    { value: name, label: name, key: `${place + 1}`, icon: styled(element("span", "icon swatch"), { background: ink }) }
  )));
  const word = styled(element("p", "word"), { color: trial.ink, "--letters": trial.word.length });
  word.dataset.word = trial.word; // the stylesheet draws it, so a translator finds no text to rewrite
  await stage.flash(trial, element("div", "spot"), word);
}
