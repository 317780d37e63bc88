"""Play the battery in Chromium, from what is on the screen."""

from tests.battery.studies import solve

TABLET = {"width": 1024, "height": 768}
KEYS = {"left": "ArrowLeft", "right": "ArrowRight", "pump": "Space", "bank": "Enter", "tap": "Space"}
KEYS |= {"grow": "1", "protect": "2", "punish": "3", "red": "1", "blue": "2", "yellow": "3", "white": "4"}
INKS = {"rgb(255, 90, 71)": "red", "rgb(77, 163, 255)": "blue", "rgb(255, 232, 31)": "yellow"}

# Resolves once the page wants something of the player, to what a player can see.
LOOK = """() => {
  const root = document.getElementById("battery"), all = (query, from = root) => [...from.querySelectorAll(query)];
  if (!root) return document.querySelector('[action$="/survey"]') && { screen: "over" };
  if (root.dataset.screen === "play" ? !("awaiting" in root.dataset) : onward.ariaDisabled !== "false") return false;
  const pegs = (board) => all(`${board} .peg`).map((peg) => all("img", peg).map((disc) => disc.alt[0]).join(""));
  return {
    ...root.dataset, setup: null, text: scene.innerText, alts: all("#scene img").map((image) => image.alt),
    ink: all(".word").map((word) => word.style.color)[0], own: pegs(".own"), goal: pegs(".goal"),
  };
}"""


class Tablet:
    """`by` is "touch" or "key"."""

    def __init__(self, page, by):
        self.page, self.by = page, by

    def look(self):
        return self.page.wait_for_function(LOOK).json_value()

    def touch(self, selector):
        box = self.page.locator(selector).bounding_box()
        self.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def has(self, selector):
        return self.page.locator(selector).count() > 0

    def press(self, value):
        if self.by == "key":
            self.page.keyboard.press(KEYS.get(value, value))
        else:
            self.touch(f'#controls [data-press="{value}"]')

    def go_on(self):
        self.page.keyboard.press("Enter") if self.by == "key" else self.touch("#onward")

    def to_trial(self):
        return self.play(until=lambda seen: seen["screen"] == "play")

    def play_trial(self, seen):
        """Play rightly, except that every plant is picked, and the first word is chosen for the eyes."""
        for value in self._presses(seen):
            self.press(value)

    def _presses(self, seen):
        match seen["task"]:
            case "flanker":
                yield seen["alts"][2].lower()
            case "balloon":
                yield from ["pump", "pump"]
                if self.has("#scene .balloon"):
                    yield "bank"
            case "go_no_go":
                yield "tap"
            case "point_subtraction":
                yield from ["punish" if "stole" in seen["text"] else "grow"] * 2
            case "eyes":
                yield "1"
            case "stroop":
                yield INKS.get(seen["ink"], "white")
            case "tower":
                yield from solve(seen["own"], seen["goal"])

    def play(self, until=lambda seen: False, on_screen=lambda seen: None):
        """Go on until the games are over, or `until` holds of what is seen."""
        while (seen := self.look())["screen"] != "over" and not until(seen):
            on_screen(seen)
            self.play_trial(seen) if seen["screen"] == "play" else self.go_on()
        return seen
