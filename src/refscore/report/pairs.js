// Shows the segments of the two systems that are chosen. Names and texts are set as text. The only markup
// is that of the explanations, which were escaped when the page was written.
const packed = Uint8Array.from(atob(document.getElementById("pairs").textContent), (each) => each.charCodeAt(0));
const data = new Response(new Response(packed).body.pipeThrough(new DecompressionStream("gzip"))).json();
let systems, metrics;
const choices = ["first", "second", "metric"].map((id) => document.getElementById(id));

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function segment({ rows, cells, views }, pair, row, open) {
  const [label, subject, source] = rows[row];
  const sides = pair.map((system) => [systems[system], ...cells[`${system} ${row}`]]);
  const title = `${label} · ${sides.map(([, score]) => score).join(" against ")}`;
  const side = ([name, score, view]) =>
    element("div", {}, element("h4", {}, `${name}: ${score}`), element("div", { innerHTML: views[view] }));
  return element(
    "details",
    { open },
    element("summary", {}, element("b", {}, title), " ", element("span", { className: "quiet" }, subject)),
    element("div", { innerHTML: source }),
    element("div", { className: "pair" }, ...sides.map(side)),
  );
}

function wins(metric, pair) {
  const [, count, rows] = metric.pairs[pair.join(" ")];
  const heading = `${systems[pair[0]]} is better on ${count} segment${count === "1" ? "" : "s"}`;
  return [element("h3", {}, heading), ...rows.map((row, at) => segment(metric, pair, row, at === 0))];
}

async function show() {
  ({ systems, metrics } = await data);
  const [first, second, chosen] = choices.map((choice) => choice.selectedIndex);
  const metric = metrics[chosen];
  const place = document.getElementById("differences");
  if (first === second) return place.replaceChildren(element("p", {}, "Choose two different systems."));
  if (!metric.pairs[`${first} ${second}`])
    return place.replaceChildren(element("p", {}, "These two systems do not both have this language."));
  place.replaceChildren(
    element("p", {}, metric.pairs[`${first} ${second}`][0]),
    element("p", { className: "note" }, metric.remark),
    ...wins(metric, [first, second]),
    ...wins(metric, [second, first]),
  );
}

for (const choice of choices) choice.addEventListener("change", show);
addEventListener("pageshow", show);
