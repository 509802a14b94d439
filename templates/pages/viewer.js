// The viewer's page: its state, its requests, the sliders, and the views that follow them.
"use strict";

const POLL_MS = 600;
const MOST_LISTED_RULES = 100;
const byId = (id) => document.getElementById(id);
const page = { tab: "Inference", values: new Map(), varied: [], filter: "", view: { turn: 0.4 }, error: "", state: {}, queue: Promise.resolve() };

async function ask(action, request) {
  const answer = await fetch(action, { method: "POST", body: JSON.stringify(request) }).catch(() => {
    throw new Error("fuzzgen view has stopped.");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

// While one call runs, only the latest of those that follow is kept.
function latestOnly(work) {
  let running = false, waiting = null;
  return async (...given) => {
    waiting = given;
    if (running) return;
    for (running = true; waiting; ) {
      const now = waiting;
      waiting = null;
      await work(...now).catch((error) => showStatus(error.message));
    }
    running = false;
  };
}

// Changes and polls take turns, so that each knows the revision that it is for.
const inTurn = (work) => (page.queue = page.queue.then(work).catch((error) => showStatus((page.error = error.message))));

function edit(action, details = {}) {
  return inTurn(async () => {
    const state = await ask("edit", { action, revision: page.state.revision, ...details });
    page.error = "";
    receive(state);
  });
}

async function poll() {
  await inTurn(async () => receive(await ask("state", { revision: page.state.revision, compile: !page.frozen })));
  setTimeout(poll, POLL_MS);
}

function receive(state) {
  const compiled = state.compiled !== page.state.compiled;
  page.state = state;
  if (state.model) {
    page.model = state.model;
    showSliders();
    show(page.tab);
  } else if (compiled) {
    update();
  }
  showStatus();
}

function showStatus(message = page.error || page.state.notice) {
  const { file, unsaved, outdated, can_undo, build } = page.state;
  byId("name").textContent = document.title = page.model?.name ?? "";
  byId("file").textContent = file + (unsaved ? ", edited" : "");
  byId("build").textContent = build;
  byId("undo").disabled = !can_undo;
  byId("reload").hidden = !outdated;
  Object.assign(byId("notice"), { textContent: message, hidden: !message });
}

const givenInputs = () => page.model.variables.filter((variable) => !isOutput(variable) && !variable.source);
const spanOf = ({ range }) => range[1] - range[0];
const gradeText = (grade) => [...new Set(grade.map((end) => String(Number(end.toPrecision(2)))))].join(" – ");
const shortGrade = (grade) => (grade[1] < 1e-3 ? grade[1].toExponential(0) : gradeText(grade.map((end) => (end < 1e-3 ? 0 : end))));

function showSliders() {
  byId("sliders").replaceChildren(...givenInputs().map((variable) => {
    const { name, range: [low, high], categories } = variable;
    const within = (value) => Math.min(Math.max(categories ? Math.round(value) : value, low), high);
    page.values.set(name, within(page.values.get(name) ?? rounded(low + 0.45 * (high - low), high - low)));
    const slider = html("input", { type: "range", min: 0, max: categories ? high : 1000, "aria-label": name });
    const typed = html("input", { class: "number", readonly: Boolean(categories), "aria-label": `${name}, as a number` });
    const move = (value) => {
      if (Number.isFinite(value)) page.values.set(name, within(value));
      slider.value = (slider.max * (page.values.get(name) - low)) / (high - low);
      typed.value = categories ? categories[page.values.get(name)] : page.values.get(name);
    };
    slider.oninput = () => update(move(rounded(low + (slider.value / slider.max) * (high - low), high - low, 10000)));
    typed.onchange = () => update(move(parsed(typed.value.trim())));
    move();
    return html("div", { class: "slider" }, name, typed, slider, html("small"));
  }));
}

function showResults(account) {
  const text = (result, value) => {
    const variable = page.model.variables.find(({ name }) => name === result.name);
    return value === null ? "…" : String(variable ? rounded(value, spanOf(variable), 10000) : value);
  };
  const row = (result) => html("tr", {}, html("td", {}, result.name), html("td", {}, text(result, result.label ?? result.value)), html("td", {}, text(result, result.fixed)));
  const idle = account.results.filter(({ fired }) => !fired).map(({ name }) => html("p", { class: "warn" }, `No rule fires for ${name}, so it has its default.`));
  byId("results").replaceChildren(html("table", {}, html("tr", {}, ["", "float", "fixed point"].map((head) => html("th", {}, head))), account.results.map(row)), ...idle);
  givenInputs().forEach(({ name }, k) => {
    const grades = account.inputs.find((input) => input.name === name).grades.toSorted((a, b) => b[1][1] - a[1][1]);
    byId("sliders").children[k].lastChild.textContent = grades.slice(0, 3).map(([term, grade]) => `${term} ${shortGrade(grade)}`).join(", ");
  });
}

function showStrengths(account) {
  const strengths = new Map(account.rules);
  for (const row of document.querySelectorAll(".rule")) {
    const grade = strengths.get(Number(row.dataset.rule)), text = grade ? shortGrade(grade) : "";
    if (!grade && !row.children[2].textContent) continue;
    row.children[2].textContent = text;
    fill(row.children[1], { style: { "--lower": `${100 * (grade?.[0] ?? 0)}%`, "--upper": `${100 * (grade?.[1] ?? 0)}%` } }, []);
  }
}

function showInference(account) {
  const texts = page.model.blocks.flatMap((block) => block.rules), variable = (name) => page.model.variables.find((one) => one.name === name);
  const marked = (pairs) => html("div", { class: pairs.length > 1 && "tiles" }, pairs.map(([chart, { name, value }]) =>
    drawChart(chart, { range: variable(name).range, marks: [{ x: value, label: name }], width: pairs.length > 1 ? 520 : 1040, height: 170 })));
  const listed = account.rules.slice(0, MOST_LISTED_RULES), more = account.rules.length - listed.length;
  byId("view").replaceChildren(
    card("Aggregated outputs", marked(account.results.filter(({ chart }) => chart).map((result) => [result.chart, result]))),
    card(`${account.rules.length} of ${texts.length} rules fire`,
      html("div", { class: "rules" }, listed.map(([index]) => ruleRow(index, html("span", {}, texts[index])))),
      more > 0 && html("p", { class: "quiet" }, `${more} weaker ones are left out.`),
      !texts.length && button("Write the first rule", () => show("Rules"))),
    card("Input terms", marked(account.inputs.filter(({ name }) => variable(name).terms.length).map((input) => [variable(input.name).chart, input]))));
}

const currentInputs = () => givenInputs().map(({ name }) => page.values.get(name));

const updateSurface = latestOnly(async () => {
  const plots = await ask("surface", { varied: page.varied, inputs: currentInputs() });
  const size = plots.length > 1 ? {} : { width: 1000, height: 560 };
  byId("surfaces")?.replaceChildren(html("div", { class: plots.length > 1 && "tiles" }, plots.map((plot) => drawPlot(plot, { ...size, view: page.view }))));
});

function surfaceView() {
  const names = givenInputs().map(({ name }) => name);
  page.varied = names.slice(0, 2).map((name, k) => (names.includes(page.varied[k]) ? page.varied[k] : name));
  const choice = (name, k) => choiceField(k ? "second input" : "first input", name, names, (other) => show("Surface", { varied: page.varied.with(k, other) }));
  return [card("", html("div", { class: "row item" }, page.varied.map(choice)), html("div", { id: "surfaces" }))];
}

const update = latestOnly(async () => {
  const model = page.model;
  const account = await ask("explain", { inputs: currentInputs() }).catch((error) => {
    if (model === page.model) throw error;
  });
  if (model !== page.model) return;
  showResults(account);
  if (page.tab === "Inference") showInference(account);
  if (page.tab === "Surface") updateSurface();
  showStrengths(account);
});

const VIEWS = { System: systemEditor, Terms: termEditor, Rules: ruleEditor, Inference: () => [...byId("view").children], Surface: surfaceView };

// Drawing a view anew keeps the place of the cursor and of each list.
function show(tab, choices = {}) {
  const controls = () => [...byId("view").querySelectorAll("input, select, button")], lists = () => [...document.querySelectorAll(".rules")];
  const focused = tab === page.tab ? controls().indexOf(document.activeElement) : -1, scrolls = lists().map((list) => list.scrollTop);
  Object.assign(page, choices, { tab });
  byId("tabs").replaceChildren(...Object.keys(VIEWS).map((name) => html("button", { role: "tab", "aria-selected": String(name === tab), onclick: () => show(name) }, name)));
  for (const control of controls()) control.onchange = null;
  byId("view").replaceChildren(...VIEWS[tab](page.model).filter(Boolean));
  lists().forEach((list, k) => (list.scrollTop = scrolls[k] ?? 0));
  controls()[focused]?.focus({ preventScroll: true });
  update();
}

for (const action of ["save", "undo", "reload"]) byId(action).onclick = () => edit(action);
document.onkeydown = (event) => {
  const action = (event.ctrlKey || event.metaKey) && { s: "save", z: !event.target.matches("input:not([type=range])") && "undo" }[event.key];
  if (!action) return;
  event.preventDefault();
  event.target.blur();
  edit(action);
};
poll();
