// Text from targets reaches the page only as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const coverage = JSON.parse(byId("coverage-data").textContent);
const PAGE_ROWS = 50;

function element(tag, attributes, ...children) {
  const isDrawing = ["svg", "line", "text", "polyline", "polygon"].includes(tag);
  const node = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const whole = (number) => Math.round(number).toLocaleString("en");
const compact = (number) => number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
const percent = (part, all) => (all ? `${Math.round((100 * part) / all)}%` : "-");

function duration(seconds) {
  const [unit, size] = [["d", 86400], ["h", 3600], ["min", 60]].find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  return `${+(seconds / size).toFixed(1)} ${unit}`;
}

function showTotals() {
  const last = data.history.at(-1);
  const live = data.bugs.filter((bug) => !bug.gone);
  const crashes = live.filter((bug) => bug.crash);
  const figures = [
    [whole(crashes.length), "distinct crashes"],
    [whole(crashes.filter((bug) => bug.verifies).length), "of them on valid input"],
    [whole(live.length - crashes.length), "other findings"],
  ];
  if (last) {
    figures.push([whole(last.runs), `cases in ${duration(last.seconds)}`]);
    figures.push([percent(last.valid, last.runs), "of programs verify"], [whole(last.blocks), "blocks covered"]);
  }
  byId("campaign").textContent = data.name;
  byId("subtitle").textContent = [data.target, `written ${new Date(data.written * 1000).toLocaleString()}`].filter(Boolean).join(" · ");
  byId("figures").append(...figures.map(([value, label]) =>
    element("div", { class: "card" }, element("b", {}, value), element("span", { class: "faint" }, label))));
}

function plot(title, points) {
  const [left, right, top, bottom] = [38, 276, 8, 118];
  const end = points.at(-1)[0] || 1;
  const highest = Math.max(2, ...points.map(([, value]) => value));
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(highest / 2)));
  const ceiling = Math.ceil(highest / step) * step;
  const x = (seconds) => left + ((right - left) * seconds) / end;
  const y = (value) => bottom - ((bottom - top) * value) / ceiling;
  const line = points.map(([seconds, value]) => `${x(seconds).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
  const drawing = element("svg", { viewBox: "0 0 280 134", role: "img", "aria-label": title });
  for (const [share, anchor] of [[0, "start"], [0.5, "middle"], [1, "end"]]) {
    const height = y(share * ceiling);
    drawing.append(
      element("line", { x1: left, x2: right, y1: height, y2: height }),
      element("text", { x: left - 5, y: height + 3, "text-anchor": "end" }, compact(share * ceiling)),
      element("text", { x: x(share * end), y: bottom + 14, "text-anchor": anchor }, duration(share * end)));
  }
  drawing.append(
    element("polygon", { points: `${x(points[0][0])},${bottom} ${line} ${right},${bottom}` }),
    element("polyline", { points: line }));
  byId("plots").append(element("div", { class: "card" }, element("h3", {}, title), drawing));
}

function showPlots() {
  const history = data.history;
  if (history.length < 2) return;
  // Rates over a sixtieth of the campaign: those between neighbouring samples are mostly noise.
  const span = Math.ceil(history.length / 60);
  const ratio = (part, all, scale) => history.slice(span).map((now, index) => {
    const before = history[index];
    return [now.seconds, Math.max(0, (scale * (now[part] - before[part])) / (now[all] - before[all] || 1))];
  });
  plot("Distinct crashes", history.map((sample) => [sample.seconds, sample.crashes]));
  plot("Blocks covered", history.map((sample) => [sample.seconds, sample.blocks]));
  plot("Cases a second", ratio("runs", "seconds", 1));
  plot("Programs that verify, %", ratio("valid", "runs", 100));
}

// A table that draws a page of rows at a time, and starts again when a control of its section changes.
function pagedTable(name, section, select, rowOf) {
  let items = [];
  let shown = 0;
  const more = () => {
    byId(`${name}-rows`).append(...items.slice(shown, (shown += PAGE_ROWS)).map(rowOf));
    byId(`${name}-more`).hidden = shown >= items.length;
  };
  const refresh = () => {
    const words = byId(`${name}-search`).value.toLowerCase().split(/\s+/);
    items = select((text) => words.every((word) => text.includes(word)));
    shown = 0;
    const nothing = element("tr", {}, element("td", { class: "faint", colspan: name === "bug" ? 5 : 3 }, "Nothing to show."));
    byId(`${name}-rows`).replaceChildren(...(items.length ? [] : [nothing]));
    byId(`${name}-count`).textContent = `${whole(items.length)} listed`;
    more();
  };
  byId(`${name}-more`).onclick = more;
  byId(section).querySelector(".controls").oninput = refresh;
  refresh();
  return refresh;
}

function actionRow(action, ...cells) {
  const row = element("tr", { tabindex: 0 }, ...cells);
  row.onclick = () => action(row);
  row.onkeydown = (event) => event.key === "Enter" && action(row);
  return row;
}

function details(bug) {
  const link = (file) => element("a", { href: [...bug.folder, file].map(encodeURIComponent).join("/") }, file);
  const program = element("pre", {}, bug.repro ?? "Too long for this page: see repro.mlir.");
  const copy = element("button", { class: "copy" }, "Copy reproducer");
  copy.hidden = bug.repro === null;
  copy.onclick = async () => {
    getSelection().selectAllChildren(program);
    try {
      await navigator.clipboard.writeText(bug.repro);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected: press Ctrl-C";
    }
  };
  const controls = element("div", { class: "controls" }, copy, ...["report.md", "repro.mlir", "stderr.txt"].map(link));
  const command = element("code", {}, bug.replay);
  return element("tr", { class: "details" }, element("td", { colspan: 5 }, program, controls, command));
}

function bugRow(bug) {
  const tag = (text, tone = "") => element("span", { class: `tag ${tone}` }, text);
  const tags = [tag(bug.kind), bug.verifies ? tag("valid", "good") : tag("unverified")];
  if (bug.flaky) tags.push(tag(`flaky ${bug.flaky.crashes}/${bug.flaky.runs}`, "warn"));
  if (bug.standing) tags.push(tag(bug.standing, "warn"));
  if (!bug.reduced) tags.push(tag("unreduced"));
  const toggle = (row) => {
    const wasOpen = row.ariaExpanded === "true";
    row.ariaExpanded = String(!wasOpen);
    if (wasOpen) row.nextSibling.remove();
    else row.after(details(bug));
  };
  return actionRow(toggle,
    element("td", { class: "number faint" }, bug.rank),
    element("td", {}, element("code", {}, bug.place), element("span", { class: "faint" }, bug.summary)),
    element("td", {}, ...bug.passes.map((pass) => element("code", {}, pass))),
    element("td", { class: "number" }, bug.ops),
    element("td", {}, ...tags));
}

function showBugs() {
  data.bugs.forEach((bug, index) => {
    bug.rank = index + 1;
    bug.text = [bug.place, bug.summary, ...bug.passes, ...bug.folder, bug.repro].join(" ").toLowerCase();
  });
  const offer = (id, names) => byId(id).append(...[...new Set(names)].sort().map((name) => element("option", {}, name)));
  offer("bug-kind", data.bugs.map((bug) => bug.kind));
  offer("bug-dialect", data.bugs.flatMap((bug) => bug.dialects));
  pagedTable("bug", "bugs", (matches) => {
    const [kind, dialect, validOnly] = [byId("bug-kind").value, byId("bug-dialect").value, byId("bug-valid").checked];
    return data.bugs.filter((bug) =>
      (!kind || bug.kind === kind) && (!dialect || bug.dialects.includes(dialect)) && (!validOnly || bug.verifies) && matches(bug.text));
  }, bugRow);
}

function showCoverage() {
  byId("coverage").hidden = !coverage?.functions.length;
  if (byId("coverage").hidden) return;
  const functions = coverage.functions.map(([name, hit, total, dialects, passes]) => ({ name, hit, total, dialects, passes }));
  const views = { functions };
  for (const view of ["dialects", "passes"]) {
    const groups = coverage[view].map((name, index) => ({ name, hit: 0, total: 0, view, index }));
    for (const { hit, total, [view]: index } of functions.filter((item) => item[view] !== null)) {
      groups[index].hit += hit;
      groups[index].total += total;
    }
    views[view] = groups.sort((a, b) => a.name.localeCompare(b.name));
  }
  let group = null;
  const choose = (chosen) => {
    group = chosen;
    byId("coverage-group").textContent = `${group?.name} ×`;
    byId("coverage-view").value = "functions";
    byId("coverage-search").value = "";
    refresh();
  };
  const select = (matches) => {
    const [view, neverOnly] = [byId("coverage-view").value, byId("coverage-never").checked];
    if (view !== "functions") group = null;
    byId("coverage-group").hidden = !group;
    return views[view].filter((item) =>
      (!group || item[group.view] === group.index) && (!neverOnly || !item.hit) && matches(item.name.toLowerCase()));
  };
  const rowOf = (item) => {
    const bar = element("span", { class: "bar" }, element("span", { style: `width: ${percent(item.hit, item.total)}` }));
    const cells = [
      element("td", {}, element("code", {}, item.name)),
      element("td", {}, ...(item.hit ? [bar, percent(item.hit, item.total)] : [element("span", { class: "tag warn" }, "never ran")])),
      element("td", { class: "number" }, `${whole(item.hit)} of ${whole(item.total)}`),
    ];
    return item.view ? actionRow(() => choose(item), ...cells) : element("tr", {}, ...cells);
  };
  const refresh = pagedTable("coverage", "coverage", select, rowOf);
  byId("coverage-group").onclick = () => choose(null);
}

showTotals();
showPlots();
showBugs();
showCoverage();
