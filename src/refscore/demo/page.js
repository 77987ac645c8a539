// An answer carries a stamp of the input that it is for. A style rule marks every answer that has another
// stamp than the present input's, so it does not matter whether an edit or an answer comes first.
window.refscore = {
  stamp(name, values) {
    const text = JSON.stringify(values, (_, value) => value?.path ?? (value?.length === 0 ? null : value));
    let hash = 0;
    for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 1000003) + text.charCodeAt(at)) | 0;
    const stamp = `${text.length}_${hash}`;
    const id = `stamp-${name}`;
    const rule = document.getElementById(id) ?? Object.assign(document.createElement("style"), { id });
    rule.textContent =
      `#outcome-${name} [data-stamp]:not([data-stamp="${stamp}"]) { --notice: block; --fade: .3; }`;
    document.head.append(rule);
    return stamp;
  },

  // On a phone the answer is below the form. Beside a long form, its top may be above the window.
  reveal(name) {
    const outcome = document.getElementById(`outcome-${name}`);
    const { top } = outcome.getBoundingClientRect();
    const isBelow = outcome.closest(".row").getBoundingClientRect().top < top - 100;
    if (isBelow || top < 0) outcome.scrollIntoView({ block: "start" });
  },
};
