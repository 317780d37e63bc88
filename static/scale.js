// The probability scale: buttons or a slider, with nothing chosen until the participant chooses.
export class Scale {
  probability = null;

  constructor(root) {
    this.root = root;
    this.points = JSON.parse(root.dataset.points);
    this.labels = JSON.parse(root.dataset.labels);
    this.slider = root.querySelector("[type=range]");
    this.needed = root.querySelector("#scale-needed");
    // A click on the middle of the slider changes no value, so it fires no input event.
    for (const type of ["input", "click"]) {
      root.addEventListener(type, ({ target }) => target.matches("input") && this.set(this.points[target.value]));
    }
  }

  set(probability) {
    const index = this.points.indexOf(probability);
    this.probability = index < 0 ? null : probability;
    this.needed.textContent = "";
    for (const radio of this.root.querySelectorAll("[type=radio]")) radio.checked = Number(radio.value) === index;
    if (!this.slider) return;
    const output = this.root.querySelector("output");
    output.textContent = this.slider.ariaValueText = this.labels[index] ?? output.dataset.unset;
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
