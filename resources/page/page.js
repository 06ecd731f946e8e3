"use strict";
const PER_PAGE = 5;
const byId = (id) => document.getElementById(id);
const studies = JSON.parse(byId("data").textContent);
let first = 0;

// Strings become text nodes, so a report is never read as HTML.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function reportRow(name, className, sentences, stated, sides, { findings: truth, unlabelled }) {
  const text = sentences.flatMap(([sentence, mark, retrieved]) => [
    element("span", `sentence ${mark} ${retrieved ? "retrieved" : ""}`, sentence),
    " ",
  ]);
  const chip = (finding, mark) => element("span", `finding ${mark}`, finding);
  if (!text.length) {
    text.push(element("span", "note", className === "reference" ? "Labels alone" : "Empty report"));
  }
  const found = (finding) => (sides.includes(finding) ? "side" : "right");
  const verdict = (finding) =>
    unlabelled.includes(finding) ? "unlabelled" : truth.includes(finding) ? found(finding) : "wrong";
  const findings = [
    ...stated.map((finding) => chip(finding, verdict(finding))),
    ...sides.filter((finding) => !stated.includes(finding)).map((finding) => chip(finding, "side")),
    ...truth.filter((finding) => !stated.includes(finding)).map((finding) => chip(finding, "missed")),
  ];
  const cells = [element("th", "", name), element("td", "", ...text), element("td", "", ...findings)];
  return element("tr", className, ...cells);
}

function studyCard(study) {
  const films = study.films.map((src, view) =>
    Object.assign(new Image(), { src, alt: `${["Frontal", "Lateral"][view]} film` }),
  );
  const rows = [
    reportRow("reference", "reference", study.reference, study.findings, [], study),
    ...study.reports.map((report) =>
      reportRow(report.system, "", report.sentences, report.findings, report.sides, study),
    ),
  ];
  const fold = study.fold === null ? [] : [element("p", "note fold", `Fold ${study.fold}`)];
  const side = element("div", "", element("h3", "", study.id), ...fold, ...films);
  return element("article", "study", side, element("table", "", ...rows));
}

function show(from) {
  const observation = byId("observation").value;
  const writer = byId("writer").value;
  const stated = (study) => (study.reports.find((own) => own.system === writer) ?? study).findings;
  const matching = studies.filter((study) => !observation || stated(study).includes(observation));
  const shown = matching.slice(from, from + PER_PAGE);
  first = from;
  byId("shown").replaceChildren(...shown.map(studyCard));
  byId("count").textContent = shown.length
    ? `${first + 1} to ${first + shown.length} of ${matching.length}`
    : "No such study";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PER_PAGE >= matching.length;
}

byId("writer").append(...studies[0].reports.map((report) => new Option(report.system)));
byId("observation").onchange = byId("writer").onchange = () => show(0);
byId("previous").onclick = () => show(first - PER_PAGE);
byId("next").onclick = () => show(first + PER_PAGE);
show(0);
