// Adds the theme switch, search and the stepper. Every page is whole without it, and it writes no markup.
"use strict";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const shortcuts = new Map();

// A browser may deny storage to a page that is opened from disk.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function offerThemes(button) {
  const other = () =>
    (root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches)
      ? "light"
      : "dark";
  const label = () => (button.textContent = other() === "dark" ? "Dark" : "Light");
  button.addEventListener("click", () => {
    root.dataset.theme = other();
    stored((storage) => storage.setItem("tdab-theme", root.dataset.theme));
    label();
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", label);
  label();
}

function offerSearch(search) {
  const scenarios = all(".scenario");
  const texts = new Map();
  const textOf = (scenario) => {
    if (!texts.has(scenario)) {
      const headers = [".feature", ".rule"].map((part) => scenario.closest(part).querySelector(":scope > header"));
      const parts = [...headers, ...all(".name, .prose, .gherkin, .reason", scenario)];
      texts.set(scenario, parts.map((part) => part?.textContent ?? "").join(" ").toLowerCase());
    }
    return texts.get(scenario);
  };
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const verdict = byId("verdict")?.value;
    const tag = byId("tag")?.value;
    for (const scenario of scenarios) {
      scenario.hidden = !(
        (!verdict || scenario.dataset.verdict === verdict) &&
        (!tag || scenario.dataset.tags.split(" ").includes(tag)) &&
        words.every((word) => textOf(scenario).includes(word))
      );
    }
    for (const group of all(".rule, .feature")) group.hidden = !group.querySelector(".scenario:not([hidden])");
    for (const link of all(".contents a")) link.hidden = byId(link.hash.slice(1)).hidden;
    const shown = scenarios.filter((scenario) => !scenario.hidden).length;
    const count = shown ? `${shown} of ${scenarios.length} scenarios` : "No scenario matches";
    byId("found").textContent = words.length || verdict || tag ? count : "";
  };
  search.closest(".tools").addEventListener("input", filter);
  // Going back to the page restores the fields without an input event.
  addEventListener("pageshow", () => all(".tools :is(input, select)").some((field) => field.value) && filter());

  const expand = byId("expand");
  const allOpen = () => scenarios.every((scenario) => scenario.open);
  const label = () => (expand.textContent = allOpen() ? "Close all" : "Open all");
  expand.addEventListener("click", () => {
    const open = !allOpen();
    for (const scenario of scenarios) scenario.open = open;
  });
  document.addEventListener("toggle", label, true);
  shortcuts.set("/", () => search.focus());
}

function offerStepper(place) {
  const actions = all(".event.call");
  const chips = all(".stepper .strip a");
  const step = (forward) => {
    const current = document.querySelector(".event.current");
    const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const ahead = actions.filter((action) => !current || current.compareDocumentPosition(action) & side);
    const next = ahead.at(forward ? 0 : -1);
    if (!next) return;
    history.replaceState(null, "", `#${next.id}`);
    reveal(next);
  };
  const show = () => {
    const at = actions.findIndex((action) => action.classList.contains("current"));
    const number = (chip) => parseInt(chip.textContent, 10);
    const last = number(chips.at(-1));
    place.textContent = at < 0 ? `${last} action${last === 1 ? "" : "s"}` : `Action ${number(chips[at])} of ${last}`;
    chips.forEach((chip, index) => (chip.ariaCurrent = index === at ? "step" : null));
    const strip = chips[0].closest(".strip");
    if (at >= 0) strip.scrollLeft = chips[at].offsetLeft - strip.clientWidth / 2;
  };
  byId("back").addEventListener("click", () => step(false));
  byId("forward").addEventListener("click", () => step(true));
  for (const key of ["k", "ArrowLeft"]) shortcuts.set(key, () => step(false));
  for (const key of ["j", "ArrowRight"]) shortcuts.set(key, () => step(true));
  document.addEventListener("revealed", show);
  show();
}

// Open what a link points to, and make it the stepper's place.
function reveal(target) {
  if (!target?.matches(".event, .scenario")) return;
  const fold = target.matches("details") ? target : target.querySelector(":scope > details");
  if (fold) fold.open = true;
  document.querySelector(".current")?.classList.remove("current");
  target.classList.add("current");
  target.scrollIntoView();
  document.dispatchEvent(new Event("revealed"));
}

function openForPrinting() {
  let closed = [];
  addEventListener("beforeprint", () => {
    closed = all("details:not([open], .aside)");
    for (const fold of closed) fold.open = true;
  });
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)));
}

root.classList.add("js");
const theme = stored((storage) => storage.getItem("tdab-theme"));
if (theme) root.dataset.theme = theme;

document.addEventListener("DOMContentLoaded", () => {
  offerThemes(byId("theme"));
  if (byId("search")) offerSearch(byId("search"));
  if (byId("place")) offerStepper(byId("place"));
  openForPrinting();
  const follow = () => reveal(byId(location.hash.slice(1)));
  addEventListener("hashchange", follow);
  if (location.hash) follow();
  document.addEventListener("keydown", (event) => {
    const busy = event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey;
    if (busy || !shortcuts.has(event.key)) return;
    event.preventDefault();
    shortcuts.get(event.key)();
  });
});
