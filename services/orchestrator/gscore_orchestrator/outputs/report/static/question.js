// Draws one question. Strings enter the page through `append` alone, which never reads them as HTML.

const SERIES = 8;
const SNIPPET_CHARS = 200;
const MEASURES = ["bleu4", "rouge2", "chrf", "similarity", "step_chrf"];
const TONES = { right: "good", wrong: "bad", missing: "bad", failed: "bad", truncated: "warn", refused: "warn" };

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const points = (score, places = 2) => (score === null ? "–" : (100 * score).toFixed(places));
const outcomeName = (outcome) => phrases[`status_${outcome}`] ?? phrases[`outcome_${outcome}`];
const swatch = (model) => element("i", `swatch s${model % SERIES}`);
const modelName = (model) => element("span", "model", swatch(model), element("bdi", "", models[model]));
const isMaths = (question) => !["term", "short_answer"].includes(question.type);

function questionRow(question, texts, shownModels) {
  const scores = shownModels.map((model) => {
    const score = element("span", `s${model % SERIES}`, points(question.scores[model], 0));
    score.title = `${models[model]}: ${points(question.scores[model])}`;
    return score;
  });
  const key = [element("bdi", "", question.subject), ` · ${t(`type_${question.type}`)} · `, element("bdi", "", question.id)];
  const label = element("span", "label", element("small", "", ...key), element("span", "", texts.text.slice(0, SNIPPET_CHARS)));
  const row = element("details", "question", element("summary", "", label, element("span", "scores", ...scores)));
  row.addEventListener("toggle", () => {
    const answers = shownModels.flatMap((model) => texts.answers[model].map((each) => answerCard(question, texts, model, each)));
    row.append(element("div", "body", texts.text && element("div", "text asked", texts.text), ...answers));
  }, { once: true });
  return row;
}

function answerCard(question, texts, model, answer) {
  const best = texts.references[(answer.best_reference ?? 1) - 1];
  const text = answer.text ?? "";
  const chips = answer.outcomes
    .filter((outcome) => outcome !== "scored")
    .map((outcome) => element("span", `chip ${TONES[outcome] ?? ""}`, outcomeName(outcome)));
  const measures = MEASURES
    .filter((name) => name in answer && question.type !== "arithmetic")
    .map((name) => element("span", "", `${t(name)} ${points(answer[name], 1)}`));
  if ("human_score" in answer) measures.push(element("span", "", `${t("human_score")} ${+answer.human_score.toFixed(2)}`));

  const reference = side(t("reference"), best, text, texts.asked && t("asked", { count: texts.asked }));
  const answered = side(t("answer"), text, best, text && t("characters", { count: [...text].length }));
  if (isMaths(question) && texts.final_answer) reference.append(finalAnswer(texts.final_answer));
  if ("reason" in answer) answered.append(finalAnswer(answer.extracted, answer));
  if ("raw" in answer) answered.append(element("details", "raw", element("summary", "", t("raw")), element("div", "text", answer.raw)));

  const score = element("b", "", points(answer.gscore ?? null));
  const heading = element("header", "", modelName(model), score, ...chips, element("span", "measures", ...measures));
  return element("article", "answer", heading, element("div", "sides", reference, answered));
}

function side(title, text, other, remark) {
  const body = text ? element("div", "text", highlighted(text, other)) : element("div", "text muted", t("nothing"));
  return element("div", "", element("h4", "", title, remark && element("span", "", remark)), body);
}

function finalAnswer(value, verdict) {
  const line = element("p", "final", element("span", "muted", t("final_answer")), element("code", "", value || t("nothing")));
  if (verdict) {
    line.classList.add(verdict.equivalent ? "good" : "bad");
    const reason = element("span", "toned", phrases[`reason_${verdict.reason}`] ?? verdict.reason);
    reason.title = verdict.reason;
    line.append(reason);
  }
  return line;
}

