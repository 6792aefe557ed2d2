// Text from agents and models is only ever added to the page as text nodes, never as markup.

const REFRESH_MS = 1000;
const $ = (selector, within = document) => within.querySelector(selector);
const chosenId = () => location.hash.slice(1);
let agents = new Map();
let modes = [];

async function api(path, { headers, ...options } = {}) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(path, { ...options, headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) } });
  if (response.status === 401) {
    sessionStorage.removeItem("token");
    $("#sign-in").hidden = false;
    $("main").hidden = true;
    throw new Error(token ? "The token is wrong." : "");
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `The service answered with HTTP ${response.status}.` }));
  throw new Error(detail[0]?.msg ?? detail);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A part is drawn again only when its data have changed, so that focus and selected text stay.
function draw(holder, data, children) {
  const key = JSON.stringify(data);
  if (holder.drawn !== key) holder.replaceChildren(...children());
  holder.drawn = key;
}

function showProblem(text) {
  $("#problem").textContent = text;
  $("#problem").hidden = !text;
}

function title(id) {
  const letters = [...(agents.get(id)?.definition.text ?? `${id} (deleted)`)];
  return letters.length > 60 ? letters.slice(0, 60).join("") + "…" : letters.join("");
}

const link = (id) => element("a", { href: `#${id}` }, title(id));
const links = (words, ids) => (ids.length ? [` · ${words} `, ...ids.flatMap((id, at) => [at ? ", " : "", link(id)])] : []);
const repeats = ({ definition }) => definition.intervalMs !== null && !definition.runOnce;

function facts(agent) {
  const { intervalMs, targetOnly, smartMode, handoffTargets } = agent.definition;
  let when = targetOnly ? "only when handed to" : "once";
  if (repeats(agent)) when = `every ${intervalMs / 1000} s${agent.paused ? ", paused" : ""}`;
  return [`${when} · ${smartMode}`, ...links("child of", agent.parentId ? [agent.parentId] : []), ...links("hands to", handoffTargets)];
}

function agentItem(agent) {
  const name = link(agent.id);
  if (agent.id === chosenId()) name.ariaCurrent = "true";
  return element("li", {}, element("b", {}, name), element("p", { className: "quiet" }, ...facts(agent)));
}

function runItem(run) {
  const seconds = `${(run.finishedAt - run.startedAt).toFixed(1)} s`;
  const tokens = run.inputTokens === null ? null : `${run.inputTokens} tokens in, ${run.outputTokens} out`;
  const about = [new Date(run.finishedAt * 1000).toLocaleString(), seconds, run.model, run.stop && `stop: ${run.stop}`, tokens];
  const sources = run.inputFrom.length ? run.inputFrom : [run.sourceId].filter(Boolean);
  const stopped = [...run.stoppedAtDepth, ...run.stoppedAtLimit];
  const routes = [...links("input from", sources), ...links("handed to", run.handedOff), ...links("stopped before", stopped)];
  const calls = run.toolCalls.map((call) =>
    element("p", { className: call.isError === false ? "quiet" : "quiet bad" }, `tool ${call.name}(${call.arguments})`),
  );
  const outcome = run.code ? element("pre", { className: "bad" }, `${run.code}: ${run.error}`) : element("pre", {}, run.result);
  return element("li", {}, element("p", { className: "quiet" }, about.filter(Boolean).join(" · "), ...routes), ...calls, outcome);
}

async function showHealth() {
  const { workers } = await (await api("health")).json();
  $("#health").textContent = workers ? `${workers} ${workers > 1 ? "workers are" : "worker is"} alive` : "No worker is alive, so jobs wait.";
  $("#health").className = workers ? "quiet" : "bad";
}

async function showAgents() {
  const found = [];
  for (let path = "agents"; path; ) {
    const response = await api(path);
    found.push(...(await response.json()));
    path = response.headers.get("link")?.match(/<\/(.*)>/)[1];
  }
  agents = new Map(found.map((agent) => [agent.id, agent]));
  $("#no-agents").hidden = found.length > 0;
  draw($("#agents"), [found, chosenId()], () => found.map(agentItem));
  document.querySelectorAll("[name=targets]").forEach(offerTargets);
}

async function showChosen() {
  const agent = agents.get(chosenId());
  const runs = agent ? await (await api(`agents/${agent.id}/runs`)).json() : [];
  if (agent && agent.id !== chosenId()) return;
  $("#chosen").hidden = !agent;
  if (!agent) return;
  draw($("#chosen code"), agent.id, () => [agent.id]);
  draw($(".task"), agent.id, () => [agent.definition.text]);
  draw($(".facts"), agent, () => facts(agent));
  $("[data-action=run]").hidden = agent.definition.targetOnly;
  $("[data-action=pause]").hidden = !repeats(agent) || agent.paused;
  $("[data-action=resume]").hidden = !agent.paused;
  $("#no-runs").hidden = runs.length > 0;
  draw($("#runs"), runs, () => runs.toReversed().map(runItem));
}

async function refresh() {
  await showHealth();
  if (!modes.length) {
    modes = await (await api("modes")).json();
    $("#create h2").after(definitionFields({ isChild: false }));
  }
  await showAgents();
  $("main").hidden = false;
  await showChosen();
}

function offerTargets(select) {
  const chosen = [...select.selectedOptions].map((option) => option.value);
  draw(select, [...agents.keys()], () => [...agents.keys()].map((id) => new Option(title(id), id, false, chosen.includes(id))));
}

function definitionFields({ isChild }) {
  const fields = $("#definition").content.firstElementChild.cloneNode(true);
  const { when, seconds, mode, targets, noTools, add, remove } = fields.elements;
  const children = $(".children", fields);
  mode.append(...modes.map((name) => new Option(name, name, false, name === "balanced")));
  offerTargets(targets);
  when.onchange = () => (seconds.parentElement.hidden = when.value !== "interval");
  add.onclick = () => children.append(definitionFields({ isChild: true }));
  remove.onclick = () => fields.remove();
  remove.hidden = !isChild;
  fields.definition = () => ({
    text: $("textarea", fields).value,
    ...{ once: { runOnce: true }, interval: { intervalMs: Math.round(seconds.value * 1000) }, target: { targetOnly: true } }[when.value],
    smartMode: mode.value,
    handoffTargets: [...targets.selectedOptions].map((option) => option.value),
    ...(noTools.checked && { noTools: true }),
    spawnAgents: [...children.children].map((child) => child.definition()),
  });
  return fields;
}

// The button is off meanwhile, so that a double click does the work once.
async function act(button, work) {
  button.disabled = true;
  try {
    await work();
    showProblem("");
    await refresh();
  } catch (error) {
    showProblem(error.message);
  } finally {
    button.disabled = false;
  }
}

$("#create").onsubmit = (event) => {
  event.preventDefault();
  act($("#create > button"), async () => {
    const fields = $("#create > fieldset");
    const body = JSON.stringify(fields.definition());
    const response = await api("agents", { method: "POST", body, headers: { "content-type": "application/json" } });
    location.hash = (await response.json()).id;
    fields.replaceWith(definitionFields({ isChild: false }));
  });
};

$(".actions").onclick = ({ target }) => {
  const { action } = target.dataset;
  if (!action || (action === "delete" && !confirm("Delete this agent and its runs?"))) return;
  const path = `agents/${chosenId()}`;
  act(target, () => (action === "delete" ? api(path, { method: "DELETE" }) : api(`${path}/${action}`, { method: "POST" })));
};

$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  act($("#sign-in button"), () => {
    sessionStorage.setItem("token", $("#sign-in input").value.trim());
    $("#sign-in").reset();
    $("#sign-in").hidden = true;
  });
};

async function poll() {
  try {
    await refresh();
  } catch (error) {
    if (error.message) Object.assign($("#health"), { textContent: `The service can't be read: ${error.message}`, className: "bad" });
  }
}

window.onhashchange = () => poll().then(() => $("#chosen").scrollIntoView({ block: "nearest" }));
while (true) {
  if ($("#sign-in").hidden && !document.hidden) await poll();
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}
