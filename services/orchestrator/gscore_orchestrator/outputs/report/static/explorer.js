// Filters, sorts and pages the questions.

const PAGE_SIZE = 15;
const TYPING_PAUSE_MS = 150;
const byId = (id) => document.getElementById(id);
const filters = byId("filters").elements;
const list = byId("list");

let matches = [];
let page = 0;
// Each change takes a new ticket, and work under an older one is dropped.
let ticket = 0;

const shownModels = () => (filters.model.value ? [Number(filters.model.value)] : [...models.keys()]);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function changesOf(question, shown) {
  const shownPairs = pairs.filter((pair) => pair.some((model) => shown.includes(model)));
  return shownPairs.map(([base, changed]) => question.scores[changed] - question.scores[base]);
}

const SORT_KEYS = {
  lowest: (question, shown) => mean(shown.map((model) => question.scores[model])),
  highest: (question, shown) => -SORT_KEYS.lowest(question, shown),
  spread: (question) => Math.min(...question.scores) - Math.max(...question.scores),
  drop: (question, shown) => Math.min(...changesOf(question, shown)),
  gain: (question, shown) => -Math.max(...changesOf(question, shown)),
};

function sorted(found, shown) {
  const sortKey = SORT_KEYS[filters.sort.value];
  if (!sortKey) return found;
  const keyed = found.map((each) => [each.scores[0] === null ? Number.MAX_VALUE : sortKey(each, shown), each]);
  return keyed.sort((a, b) => a[0] - b[0]).map(([, question]) => question);
}

function passes(question, shown) {
  const outcome = filters.outcome.value;
  return ["category", "subject", "type"].every((name) => !filters[name].value || filters[name].value === question[name])
    && (!outcome || shown.some((model) => question.outcomes[model].includes(outcome)));
}

function mentions(question, texts, shown, wanted) {
  const answers = shown.flatMap((model) => texts.answers[model].flatMap(({ text, raw }) => [text, raw]));
  return [question.id, texts.text, ...texts.references, texts.final_answer, ...answers].some((text) => text && wanted.test(text));
}

async function update(only) {
  const mine = ++ticket;
  const shown = shownModels();
  const search = filters.search.value.trim();
  list.ariaBusy = "true";
  let found = (only ?? questions).filter((question) => passes(question, shown));
  if (search && !only) {
    byId("found").textContent = t("searching");
    const wanted = new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "i");
    const mentioning = [];
    for (const question of found) {
      const texts = await textsOf(question);
      if (mine !== ticket) return;
      if (mentions(question, texts, shown, wanted)) mentioning.push(question);
    }
    found = mentioning;
  }
  found = sorted(found, shown);
  matches = [...found.filter(({ id }) => id === search), ...found.filter(({ id }) => id !== search)];
  await showPage(0);
}

async function showPage(wanted) {
  const mine = ++ticket;
  const shown = shownModels();
  const visible = matches.slice(wanted * PAGE_SIZE, (wanted + 1) * PAGE_SIZE);
  const rows = await Promise.all(visible.map(async (each) => questionRow(each, await textsOf(each), shown)));
  if (mine !== ticket) return;
  page = wanted;
  const pages = Math.ceil(matches.length / PAGE_SIZE);
  list.replaceChildren(...(rows.length ? rows : [element("p", "empty", t("nothing_found"))]));
  if (matches.length === 1) rows[0].open = true;
  byId("found").textContent = t("found", { count: matches.length, total: questions.length });
  byId("legend").replaceChildren(...shown.map(modelName));
  byId("page").textContent = `${page + 1} / ${pages}`;
  byId("page").parentElement.hidden = pages < 2;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page + 1 >= pages;
  list.ariaBusy = "false";
}

function offer(select, values, label = (value) => value) {
  const chosen = select.value;
  select.length = 1;
  for (const value of new Set(values)) select.add(new Option(label(value), value, false, value === chosen));
}

function offerSubjects() {
  const within = questions.filter(({ category }) => !filters.category.value || category === filters.category.value);
  offer(filters.subject, within.map(({ subject }) => subject));
}

function reset(chosen = {}, only = undefined) {
  byId("filters").reset();
  offerSubjects();
  for (const [name, value] of Object.entries(chosen)) filters[name].value = value;
  update(only);
}

offer(filters.category, questions.map(({ category }) => category));
offer(filters.type, questions.map(({ type }) => type), (type) => t(`type_${type}`));
offer(filters.model, models.keys(), (model) => models[model]);
offer(filters.outcome, index.outcomes.flat(2), outcomeName);

let typing;
byId("filters").addEventListener("input", ({ target }) => {
  if (target === filters.category) offerSubjects();
  clearTimeout(typing);
  ticket++;
  list.ariaBusy = "true";
  typing = setTimeout(update, target === filters.search ? TYPING_PAUSE_MS : 0);
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => reset());
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).addEventListener("click", async () => {
    if (list.ariaBusy === "true") return;
    await showPage(page + step);
    if (list.getBoundingClientRect().top < 0) byId("questions").scrollIntoView();
  });
}
document.addEventListener("click", ({ target }) => {
  const cell = target.closest(".heat .cell");
  const link = target.closest("[data-key]");
  if (cell) {
    reset({ subject: cell.parentElement.dataset.subject, model: cell.cellIndex - 2, sort: "lowest" });
    byId("questions").scrollIntoView();
  } else if (link) {
    const [subject, type, id] = JSON.parse(link.dataset.key);
    reset({ subject, type, search: id }, questions.filter((question) => question.id === id));
  }
});
reset();
