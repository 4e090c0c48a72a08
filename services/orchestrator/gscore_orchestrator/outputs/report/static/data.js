// The report's data, as data.py packs it. These four scripts are joined into one module.

const { phrases, models, pairs } = JSON.parse(document.getElementById("settings").textContent);

function t(key, values = {}) {
  return phrases[key].replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString("en"));
}

async function unpack(element) {
  const binary = atob(element.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const index = await unpack(document.getElementById("index"));
const questions = index.questions.map(([category, subject, type, id], position) => ({
  category, subject, type, id, position,
  scores: index.scores.gscore.map((scores) => scores[position]),
  outcomes: index.outcomes.map((outcomes) => outcomes[position]),
}));

for (const element of document.querySelectorAll("script[data-first]")) {
  const chunk = { element, first: Number(element.dataset.first), entries: null };
  questions[chunk.first].chunk = chunk;
}
for (const question of questions) question.chunk ??= questions[question.position - 1].chunk;

async function textsOf({ chunk, position }) {
  chunk.entries ??= unpack(chunk.element);
  return (await chunk.entries)[position - chunk.first];
}

