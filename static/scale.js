// The probability scale: buttons or a slider, with nothing chosen until the participant chooses.
const DRAG_PX = 10; // a finger that moves less is tapping
const THUMB_PX = 28;

export class Scale {
  probability = null;
  isTouched = false;

  constructor(root) {
    this.root = root;
    this.points = JSON.parse(root.dataset.points);
    this.labels = JSON.parse(root.dataset.labels);
    this.slider = root.querySelector("[type=range]");
    this.needed = root.querySelector("#scale-needed");
    root.addEventListener("input", ({ target }) => this.set(this.isTouched ? this.probability : this.points[target.value]));
    if (this.slider) this.followPointers();
  }

  /** A browser's own slider takes a value from a scroll that starts on it, and none from a tap on its hidden thumb. */
  followPointers() {
    const on = (type, listener) => this.slider.addEventListener(type, listener, { passive: true });
    let start = null;
    let isDrag = false;
    on("pointerdown", (event) => {
      this.isTouched = event.pointerType === "touch";
      start = event;
      isDrag = false;
    });
    on("pointermove", (event) => {
      if (!start || !this.isTouched) return;
      isDrag ||= Math.abs(event.screenX - start.screenX) > Math.max(DRAG_PX, Math.abs(event.screenY - start.screenY));
      if (isDrag) this.setAt(event);
    });
    on("pointerup", (event) => {
      const isTap = start && Math.abs(event.screenY - start.screenY) <= DRAG_PX;
      if (this.isTouched ? isTap || isDrag : start && this.probability === null) this.setAt(event);
      start = null;
    });
    on("pointercancel", () => (start = null));
    for (const type of ["touchend", "touchcancel"]) on(type, () => setTimeout(() => (this.isTouched = false)));
  }

  setAt({ clientX }) {
    if (this.slider.matches(":disabled")) return;
    const { left, width } = this.slider.getBoundingClientRect();
    const fromLeft = Math.min(Math.max((clientX - left - THUMB_PX / 2) / (width - THUMB_PX), 0), 1);
    const share = document.dir === "rtl" ? 1 - fromLeft : fromLeft;
    this.set(this.points[Math.round(share * this.slider.max)]);
  }

  set(probability) {
    const index = this.points.indexOf(probability);
    this.probability = index < 0 ? null : probability;
    this.needed.textContent = "";
    for (const radio of this.root.querySelectorAll("[type=radio]")) radio.checked = Number(radio.value) === index;
    if (!this.slider) return;
    const output = this.root.querySelector("output");
    output.textContent = this.labels[index] ?? output.dataset.unset;
    this.slider.setAttribute("aria-valuetext", output.textContent);
    this.slider.value = index < 0 ? this.slider.max / 2 : index;
    this.slider.classList.toggle("unset", index < 0);
  }

  /** Whether there is a choice. If not, ask for one. */
  require() {
    if (this.probability !== null) return true;
    this.needed.textContent = this.needed.dataset.text;
    this.root.querySelector("input").focus();
    return false;
  }
}
