import { art, element, say, styled } from "../page.js";
import { pressable } from "../stage.js";

export const drawings = ["tower", "disc-a", "disc-b", "disc-c"];
const PEGS = ["1", "2", "3"];

/** `pegs` holds each peg's discs as letters, from the bottom up. The top disc of the peg `lifted` is in the air. */
function board(pegs, room, lifted) {
  return PEGS.map((_, place) => {
    const discs = [...pegs[place]].map((disc) => art(`disc-${disc}`, "disc", say(`tower_disc_${disc}`)));
    const peg = element("div", place === lifted ? "peg lifted" : "peg", ...discs);
    return styled(peg, { "--room": room[place], "--held": discs.length });
  });
}

export async function play(stage, { start, goal, room, max_moves }) {
  stage.offer(PEGS.map((value) => ({ value, label: say("tower_peg", { peg: value }), key: value })));
  const pegs = [...start];
  let moves = 0;
  const scene = (lifted, news) => [
    element("div", "goal", element("p", "", say("tower_goal")), element("div", "board", ...board(goal, room))),
    element("div", "board own", ...board(pegs, room, lifted).map((peg, place) => pressable(peg, PEGS[place]))),
    element("p", "tag total", say("tower_moves", { moves })),
    ...(news ? [element("p", "tag news", say(news))] : []),
  ];
  const choose = async (fits) => PEGS.indexOf(await stage.press({ only: PEGS.filter((_, place) => fits(place)) }));
  const isSolved = () => pegs.join() === goal.join();

  await stage.reveal(...scene());
  while (!isSolved() && moves < max_moves) {
    const source = await choose((place) => pegs[place]);
    stage.show(...scene(source));
    const target = await choose((place) => place === source || pegs[place].length < room[place]);
    const disc = pegs[source].slice(-1);
    pegs[source] = pegs[source].slice(0, -1);
    pegs[target] += disc;
    if (target !== source) moves++;
    stage.show(...scene());
  }
  stage.allow([]);
  stage.show(...scene(null, isSolved() ? "tower_solved" : "tower_unsolved"));
}
