// Runs first, in any browser, so it is written in the JavaScript of 2009.
// It turns away a browser that is too old before consent, and owns up to an error in our own scripts.
(function () {
  var ownFiles = document.getElementById("guard").src.replace(/guard\.js.*/, "");
  var consent = document.getElementById("consent");

  function turnAway() {
    if (!consent) return;
    consent.insertAdjacentHTML("beforeend", '<input type="hidden" name="browser" value="unfit">');
    consent.submit();
  }

  function ownUp(error, file) {
    var source = (file || "") + (error && error.stack ? error.stack : "");
    if (source && source.indexOf(ownFiles) < 0) return; // an extension's, or an app's
    if (consent && error instanceof SyntaxError) turnAway();
    else document.getElementById("broken").removeAttribute("hidden");
  }

  addEventListener("error", function (event) {
    if (event.filename) ownUp(event.error, event.filename);
  });
  addEventListener("unhandledrejection", function (event) {
    ownUp(event.reason);
  });

  var hasScripts = "noModule" in document.createElement("script") && window.PointerEvent && document.body.replaceChildren;
  if (!hasScripts || !CSS.supports("aspect-ratio", "1")) turnAway();
})();
