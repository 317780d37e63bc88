// Sizes that the stylesheet cannot work out in every browser.
import { part, styled } from "./page.js";

/** Shrink the buttons' labels, all alike, until the longest word fits without a break. */
export function fitLabels() {
  const controls = styled(part("controls"), { "--fit": 1 });
  const shares = [...controls.querySelectorAll("span")].map((label) => {
    const room = label.parentNode.clientWidth - 2 * parseFloat(getComputedStyle(label.parentNode).paddingLeft);
    return label.offsetWidth ? room / label.offsetWidth : 1;
  });
  styled(controls, { "--fit": Math.min(1, ...shares) });
}

function measureScene([{ target }]) {
  styled(target, { "--w": `${target.clientWidth / 100}px`, "--h": `${target.clientHeight / 100}px` });
}

document.body.classList.add("games");
new ResizeObserver(measureScene).observe(part("scene"));
addEventListener("resize", fitLabels);
