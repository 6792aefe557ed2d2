// The address holds the filters and the open finding, so a link, a reload and Back all show the same page.
const filters = document.getElementById("filters");
const items = [...document.querySelectorAll("[data-item]")];
const wordsOf = new Map(items.map((item) => [item, item.textContent.replace(/\s+/g, " ").toLowerCase()]));
const fromAddress = () => new URLSearchParams(location.hash.slice(1));

function matches(item, state) {
  const { areas = "", subject } = item.dataset;
  const words = (state.get("words") || "").toLowerCase().split(/\s+/);
  if (state.has("finding") && state.get("finding") === item.dataset.finding) return true;
  if (state.has("safety") && !("safety" in item.dataset)) return false;
  if (state.has("trouble") && !("trouble" in item.dataset)) return false;
  if (state.has("area") && !areas.split(" ").includes(state.get("area"))) return false;
  if (state.has("subject") && subject && subject !== state.get("subject")) return false;
  return words.every((word) => wordsOf.get(item).includes(word));
}

function filter(state) {
  for (const item of items) item.hidden = !matches(item, state);
  document.getElementById("nothing").hidden = items.some((item) => !item.hidden);
}

function show() {
  const state = fromAddress();
  for (const field of filters.elements) {
    if (field.type === "checkbox") field.checked = state.has(field.name);
    else field.value = state.get(field.name) || "";
  }
  filter(state);
  const finding = items.find((item) => item.dataset.finding === state.get("finding"));
  if (finding) {
    finding.open = true;
    finding.querySelector("summary").focus({ preventScroll: true });
    finding.scrollIntoView();
  }
}

function withFinding(name) {
  const state = fromAddress();
  if (name) state.set("finding", name);
  else state.delete("finding");
  return `#${state}`;
}

filters.onsubmit = () => false;
filters.oninput = () => {
  const state = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  history.replaceState(null, "", `#${state}`);
  filter(state);
};

document.onclick = (event) => {
  const link = event.target.closest("a[href^='#']");
  const finding = event.target.closest("[data-finding] > summary")?.parentElement;
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    // Back must return to this place, and not to a finding that was opened before.
    history.replaceState(null, "", withFinding(""));
    history.pushState(null, "", withFinding(new URLSearchParams(link.hash.slice(1)).get("finding")));
    show();
  } else if (finding) {
    history.replaceState(null, "", withFinding(finding.open ? "" : finding.dataset.finding));
  } else if (event.target.matches(".command button")) {
    const command = event.target.previousElementSibling;
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).then(() => (event.target.textContent = "Copied"));
  }
};

window.onhashchange = show;
show();
