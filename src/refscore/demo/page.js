// The controls' values. An example lies over the visitor's own, so it replaces none of them.
window.refscore = (() => {
  const all = (selector) => [...document.querySelectorAll(selector)], one = (selector) => all(selector)[0];
  const TEXTS = ["predictions", "references", "sources"];
  let own = {}, example, sent, download, isEdited, wasPressed;
  // Gradio reloads the page after a lost connection. A browser may deny storage to a page in a frame.
  try { ({ own, example } = JSON.parse(sessionStorage.refscore)); } catch {}
  const values = () => ({ metric: one("[data-for]")?.dataset.for, ...own, ...example });

  function show() {
    if (one("[data-example]")) example ??= JSON.parse(one("[data-example]").dataset.example);
    const now = values();
    for (const control of all(".refscore [name]")) {
      if (/radio|checkbox/.test(control.type)) control.checked = control.value === (now[control.name] ?? "");
      else if (control.value !== now[control.name]) control.value = now[control.name] ?? "";
    }
    for (const part of all("[data-for]")) part.hidden = part.dataset.for !== now.metric;
    for (const name of ["metric", "system"])
      for (const each of all(`[data-${name}]`)) each.ariaPressed = each.dataset[name] === now[name];
    try { sessionStorage.refscore = JSON.stringify({ own, example }); } catch {}
  }

  const say = (text) => { one("#status").textContent = text; };
  function edited() {
    isEdited = true;
    show();
    if (one("#explanation *")) say("The input has changed. Press Score for its score.");
  }

  function send() {
    say("Scoring… A metric's first score takes longer, because it loads what it needs.");
    [sent, download, isEdited] = [{ ...values(), download }, undefined, false];
    return JSON.stringify(sent);
  }

  function receive(reply) {
    const focused = one("#outcome button:focus")?.textContent;
    for (const id of ["table", "explanation"]) one(`#${id}`).innerHTML = reply[id];
    one("#explanation .code pre")?.insertAdjacentHTML("beforebegin", "<button data-copy>Copy</button>");
    all("#outcome button").find((each) => each.textContent === focused)?.focus({ preventScroll: true });
    say("");
    (isEdited ? edited : show)();
    // On a phone the answer is below the form.
    if (wasPressed) one(one("#table output") ? "#table" : "#explanation").scrollIntoView({ block: "nearest" });
    const href = reply.download && URL.createObjectURL(new Blob([reply.download]));
    if (href) Object.assign(document.createElement("a"), { href, download: sent.download }).click();
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.matches(".refscore [name]")) return;
    // An edited example becomes the visitor's text, and only the settings that they chose stay.
    if (TEXTS.includes(target.name)) for (const name of [...TEXTS, "origin"]) own[name] = values()[name];
    if (TEXTS.includes(target.name) || target.matches("[type=radio][value=files]")) example = {};
    own[target.name] = target.type === "checkbox" && !target.checked ? "" : target.value;
    if (target.name in example) example[target.name] = own[target.name];
    edited();
    if (target.matches("#options :is(input, select)")) one("#score").click();
  });

  document.addEventListener("click", ({ target, isTrusted }) => {
    if (isTrusted) wasPressed = target.matches("#score, [data-example]");
    if (!target.matches(".refscore button")) return;
    const data = target.dataset, copied = () => { target.textContent = "Copied"; };
    if ("copy" in data) return navigator.clipboard.writeText(target.nextSibling.textContent).then(copied);
    if (data.example) example = JSON.parse(data.example);
    for (const name of ["metric", "system"]) own[name] = data[name] ?? values()[name];
    download = data.download;
    edited();
    one("#score").click();
  });
  return { show, say, edited, send, receive };
})();
