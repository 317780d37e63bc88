import { art, element, say, styled } from "../page.js";

export const drawings = ["tree", "sky", "coin", "shield", "sprout", "bolt"];
const ICONS = { grow: "sprout", protect: "shield", punish: "bolt" };
const MOST_COINS_DRAWN = 36;
const GOLDEN_ANGLE = 2.39996; // spreads coins over a crown as seeds are spread in a sunflower

function plot(owner, coins, shielded) {
  const fruit = Array.from({ length: Math.min(coins, MOST_COINS_DRAWN) }, (_, place) => {
    const [reach, turn] = [6.7 * Math.sqrt(place + 0.5), place * GOLDEN_ANGLE];
    return styled(art("coin"), { left: `${50 + reach * Math.cos(turn)}%`, top: `${39 + 0.8 * reach * Math.sin(turn)}%` });
  });
  const shield = shielded ? art("shield", "shield", say("point_subtraction_shielded")) : "";
  const label = element("p", "tag", say(`point_subtraction_${owner}`, { coins }));
  return element("div", "plot", element("div", "crown", art("tree"), ...fruit, shield), label);
}

export async function play(stage, { coins, rival_coins, shield, raid, taps, notice_ms }) {
  stage.offer(Object.entries(ICONS).map(([value, icon], place) => (
    { value, label: say(`point_subtraction_${value}`), key: `${place + 1}`, icon: art(icon, "icon") }
  )));
  const scene = (note) => [plot("you", coins, shield), plot("rival", rival_coins, false), note];
  const banner = (key, mood = "") => element("p", `tag banner ${mood}`, say(`point_subtraction_${key}`));
  if (raid) {
    stage.allow([]);
    stage.show(...scene(banner(raid, raid)));
    await Promise.all([stage.announce(say(`point_subtraction_${raid}`)), stage.pause(notice_ms)]);
  }
  await stage.reveal(...scene(raid ? banner(raid, raid) : banner("choose")));

  const choice = await stage.press();
  const meter = element("span", "meter");
  stage.show(...scene(element("p", "tag banner", say("point_subtraction_more"), meter)));
  for (let done = 1; done < taps[choice]; done++) {
    styled(meter, { "--full": done / taps[choice] });
    await stage.press({ only: [choice] });
  }
  if (choice === "grow") coins++;
  if (choice === "protect") shield = true;
  if (choice === "punish") rival_coins = Math.max(0, rival_coins - 1);
  stage.allow([]);
  stage.show(...scene(banner(`${choice}_done`)));
}
