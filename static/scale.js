// The probability scale: buttons or a slider, with nothing chosen until the participant chooses.
export class Scale {
  probability = null;

  constructor(root) {
    this.root = root;
    this.points = JSON.parse(root.dataset.points);
    this.labels = JSON.parse(root.dataset.labels);
    this.slider = root.querySelector("[type=range]");
    this.needed = root.querySelector("#scale-needed");
    root.addEventListener("input", ({ target }) => this.set(this.points[target.value]));
    // A click on the middle of the slider fires no input event, and nor does a tap beside its thumb on iOS.
    this.slider?.addEventListener("click", ({ offsetX, target }) => {
      if (this.probability !== null) return;
      const share = Math.min(Math.max(offsetX / target.clientWidth, 0), 1);
      this.set(this.points[Math.round((target.matches(":dir(rtl)") ? 1 - share : share) * target.max)]);
    });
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
