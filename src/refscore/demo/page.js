// The controls' values. An example lies over the visitor's own, so it replaces none of them.
window.refscore = (() => {
  const all = (selector) => [...document.querySelectorAll(selector)], byId = (id) => document.getElementById(id);
  const TEXTS = ["predictions", "references", "sources"];
  let own = {}, example, isEdited, download, sent, wasPressed;
  // Gradio reloads the page after a lost connection. A browser may deny storage to a page in a frame.
  try { ({ own, example } = JSON.parse(sessionStorage.refscore)); } catch {}
  const values = () => ({ metric: all("[data-for]")[0]?.dataset.for, ...own, ...example });

  function show() {
    if (!example && all("[data-example]").length) example = JSON.parse(all("[data-example]")[0].dataset.example);
    const now = values();
    for (const control of all(".refscore [name]")) {
      const value = now[control.name] ?? "";
      if (/radio|checkbox/.test(control.type)) control.checked = control.value === value;
      else if (control.value !== value) control.value = value;
    }
    for (const part of all("[data-for]")) part.hidden = part.dataset.for !== now.metric;
    for (const name of ["metric", "system"])
      for (const each of all(`[data-${name}]`)) each.ariaPressed = each.dataset[name] === now[name];
    try { sessionStorage.refscore = JSON.stringify({ own, example }); } catch {}
  }

  function say(text) {
    byId("status").textContent = text;
    byId("outcome").classList.toggle("outdated", text !== "");
  }

  function edited() {
    isEdited = true;
    if (byId("explanation").firstChild) say("The input has changed. Press Score for its score.");
  }

  function send() {
    say("Scoring… A metric's first score takes longer, because it loads what it needs.");
    [sent, download, isEdited] = [{ ...values(), download }, undefined, false];
    return JSON.stringify(sent);
  }

  function receive(reply) {
    const focused = document.activeElement.closest("#outcome button")?.textContent;
    for (const id of ["table", "explanation"]) byId(id).innerHTML = reply[id];
    for (const code of all("#explanation pre")) code.insertAdjacentHTML("beforebegin", "<button data-copy>Copy</button>");
    all("#outcome button").find((each) => each.textContent === focused)?.focus({ preventScroll: true });
    say("");
    show();
    if (isEdited) edited();
    // On a phone the answer is below the form, and a message may be below the options.
    if (wasPressed) (all("#table output").length ? byId("table") : byId("explanation")).scrollIntoView({ block: "nearest" });
    if (!reply.download) return;
    const href = URL.createObjectURL(new Blob([reply.download]));
    Object.assign(document.createElement("a"), { href, download: sent.download }).click();
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.matches(".refscore [name]")) return;
    if ([...TEXTS, "origin"].includes(target.name)) {  // An edited example is the visitor's text, without its settings.
      if (target.value !== "files") for (const name of [...TEXTS, "origin"]) own[name] = values()[name];
      example = {};
    }
    delete example[target.name];
    own[target.name] = target.type === "checkbox" && !target.checked ? "" : target.value;
    show();
    edited();
    if (target.matches("#options :is(input, select)")) byId("score").click();
  });

  document.addEventListener("click", ({ target, isTrusted }) => {
    const button = target.closest("button"), data = button?.dataset ?? {};
    if (isTrusted) wasPressed = button?.id === "score" || "example" in data;
    if (!button?.closest(".refscore")) return;
    if ("copy" in data) return navigator.clipboard.writeText(button.nextSibling.textContent).then(() => button.textContent = "Copied");
    if (data.example) example = JSON.parse(data.example);
    for (const name of ["metric", "system"]) own[name] = data[name] ?? values()[name];
    download = data.download;
    show();
    edited();
    byId("score").click();
  });
  return { show, say, edited, send, receive };
})();
