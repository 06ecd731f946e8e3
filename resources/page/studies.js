// The browser of studies. The address's query holds its whole state, and all else follows from it.
const PER_PAGE = 5;
const studies = JSON.parse(byId("data").textContent);
const controls = byId("controls");
const filters = [...controls.elements].filter((control) => control.name);

// Each finding that a report or its reference has, with what the report made of it.
function outcomes({ findings: stated, sides }, { findings: truth, unlabelled }) {
  const found = (finding) => (sides.includes(finding) ? "side" : "right");
  const outcome = (finding) =>
    unlabelled.includes(finding) ? "unlabelled" : truth.includes(finding) ? found(finding) : "wrong";
  return [
    ...stated.map((finding) => [finding, outcome(finding)]),
    ...sides.filter((finding) => !stated.includes(finding)).map((finding) => [finding, "side"]),
    ...truth.filter((finding) => !stated.includes(finding)).map((finding) => [finding, "missed"]),
  ];
}

const reference = (study) => ({ sentences: study.reference, findings: study.findings, sides: [] });

function reportRow(name, className, report, study) {
  const text = report.sentences.flatMap(([sentence, mark, retrieved]) => [
    element("span", `sentence ${mark} ${retrieved ? "retrieved" : ""}`, sentence),
    " ",
  ]);
  if (!text.length) {
    text.push(element("span", "note", className === "reference" ? "Labels alone" : "Empty report"));
  }
  if (report.not_assessed?.length) {
    const unseen = report.not_assessed.join(", ").replaceAll("_", " ");
    text.push(element("div", "note not-assessed", `Not assessed: ${unseen}.`));
  }
  const chips = outcomes(report, study).map(([finding, mark]) => element("span", `finding ${mark}`, finding));
  const cells = [element("th", "", name), element("td", "", ...text), element("td", "", ...chips)];
  return element("tr", className, ...cells);
}

function studyCard(study, chosenSystem) {
  const link = Object.assign(element("a", "", study.id), { title: "Link to this study" });
  link.href = address({ study: study.id });
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ study: study.id });
    byId("studies").scrollIntoView();
  };
  const rows = [
    reportRow("reference", "reference", reference(study), study),
    ...study.reports.map((report) =>
      reportRow(report.system, report.system === chosenSystem ? "chosen" : "", report, study),
    ),
  ];
  const fold = study.fold === null ? [] : [element("p", "note fold", `Fold ${study.fold}`)];
  const why = study.indication ? [element("p", "note indication", `Indication: ${study.indication}`)] : [];
  const side = element("div", "beside", element("h3", "", link), ...fold, ...why, filmViewer(study));
  const className = study.films.length ? "study with-films" : "study";
  return element("article", className, side, element("table", "", ...rows));
}

function matchingStudies({ study: linked, search, system, outcome, observation, finding, error }) {
  if (linked) return studies.filter((study) => study.id === linked);
  const wanted = search.trim().toLowerCase();
  const fits = ([finding, mark]) =>
    (!observation || finding === observation) && (outcome ? mark === outcome : mark !== "missed");
  const hasError = (report) =>
    (!system || report.system === system) &&
    Object.entries(report.errors).some(([name, made]) => name === (finding || name) && made === (error || made));
  const isExact = (study) => study.id.toLowerCase() === wanted;
  return studies
    .filter((study) => study.id.toLowerCase().includes(wanted))
    .filter((study) => {
      const report = study.reports.find((other) => other.system === system) ?? reference(study);
      return !(outcome || observation) || outcomes(report, study).some(fits);
    })
    .filter((study) => !(finding || error) || study.reports.some(hasError))
    .sort((a, b) => isExact(b) - isExact(a));
}

const filterValues = () => Object.fromEntries(filters.map(({ name, value }) => [name, value]));

function address(state) {
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  return Object.assign(new URL(location), { search: query, hash: "studies" }).href;
}

function go(state, inPlace = false) {
  if (address(state) === location.href) return;
  history[inPlace ? "replaceState" : "pushState"](null, "", address(state));
  show();
}

let shownQuery = null;

function show() {
  const query = new URLSearchParams(location.search);
  for (const control of filters) {
    const value = query.get(control.name) ?? "";
    if (control.value !== value) control.value = value;
    if (control.selectedIndex < 0) control.value = ""; // An address from another page.
  }
  if (!controls.elements.system.value) controls.elements.outcome.value = "";
  // A link to another section must not redraw the cards, which would drop their maps.
  if (shownQuery === location.search) return;
  shownQuery = location.search;

  const state = filterValues();
  const matching = matchingStudies({ ...state, study: query.get("study") });
  const perPage = state.show === "all" ? studies.length : Number(state.show) || PER_PAGE;
  const pages = Math.ceil(matching.length / perPage);
  const page = Math.max(1, Math.min(pages, parseInt(query.get("page"), 10) || 1));
  const first = (page - 1) * perPage;
  const shown = matching.slice(first, first + perPage);
  byId("shown").replaceChildren(...shown.map((study) => studyCard(study, state.system)));
  byId("count").textContent = shown.length
    ? `${first + 1} to ${first + shown.length} of ${matching.length}`
    : "No such study";
  for (const [id, to] of [["previous", page - 1], ["next", page + 1]]) {
    byId(id).disabled = to < 1 || to > pages;
    byId(id).onclick = () => go({ ...state, page: to > 1 && to });
  }
  byId("clear").disabled = !location.search;
}

function filterChanged({ target }) {
  const state = filterValues();
  // Only a system can be right or wrong.
  if (state.outcome && !state.system) {
    if (target.name === "system") state.outcome = "";
    else state.system = studies[0].reports[0].system;
  }
  // Typing an id is one step for Back, and not one for each letter.
  go(state, target.name === "search" && new URLSearchParams(location.search).has("search"));
}

for (const control of filters) {
  control.addEventListener(control.name === "search" ? "input" : "change", filterChanged);
}
controls.onsubmit = (event) => event.preventDefault();
byId("clear").onclick = () => go({});
addEventListener("popstate", () => {
  byId("enlarged").close();
  show();
});
addEventListener("pageshow", show);
show();
