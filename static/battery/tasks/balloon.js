import { art, element, say, styled } from "../page.js";
import { pressable } from "../stage.js";

export const drawings = ["balloon", "burst", "sky", "coin"];

export async function play(stage, { burst_at, max_pumps, points }) {
  stage.offer([
    { value: "pump", label: say("balloon_pump"), key: " ", hint: say("battery_space_key"), icon: art("balloon", "icon") },
    { value: "bank", label: say("balloon_bank"), key: "Enter", hint: say("battery_enter_key"), icon: art("coin", "icon") },
  ]);
  const total = (banked) => element("p", "tag total", art("coin", "icon"), say("balloon_total", { points: banked }));
  const worth = element("p", "tag worth", say("balloon_worth", { points: 0 }));
  const balloon = pressable(art("balloon", "balloon", say("balloon_picture")), "pump");
  await stage.reveal(balloon, worth, total(points));

  let pumps = 0;
  while ((await stage.press()) === "pump") {
    if (++pumps === burst_at) {
      return stage.show(art("burst"), element("p", "tag news", say("balloon_burst")), total(points));
    }
    styled(balloon, { "--full": pumps / max_pumps });
    worth.textContent = say("balloon_worth", { points: pumps });
  }
  const news = element("p", "tag news", say("balloon_banked", { points: pumps }));
  stage.show(art("coin", "prize"), news, total(points + pumps));
}
