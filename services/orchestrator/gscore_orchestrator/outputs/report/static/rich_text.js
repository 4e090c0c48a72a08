// Renders Markdown with markdown-it and LaTeX with KaTeX. The page is built from their tokens, never from HTML,
// and links, images and tags stay as they were written.

// Past these, rendering could hold up the page, and the source is shown.
const LONGEST_TEXT = 30_000;
const LONGEST_FORMULA = 4_000;

const WITHIN = `[^]{1,${LONGEST_FORMULA}}?`;
const BRACES = String.raw`\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`;
const FORMULA = new RegExp([
  "```[^]*?```|`[^`\\n]+`", // code, in which nothing is a formula
  String.raw`\$\$(?<display>${WITHIN})\$\$`, // $$x$$
  String.raw`\\\[(?<bracketed>${WITHIN})\\\]`, // \[x\]
  String.raw`\\\((?<enclosed>${WITHIN})\\\)`, // \(x\)
  String.raw`(?<!\\)\$(?!\d[^$\\^_=]*\$\d)(?<inline>(?:[^$\\\n]|\\[^]|\n(?!\n))+)\$`, // $x$, but not "$5 or $6"
  String.raw`(?<environment>\\begin\{(?<name>[a-zA-Z]+\*?)\}${WITHIN}\\end\{\k<name>\})`, // \begin{cases}…\end{cases}
  String.raw`(?<bare>\\[a-zA-Z]+(?:${BRACES})+)`, // \boxed{\frac{1}{2}}
].join("|"), "g");
const MAY_HOLD_FORMULA = /[$\\]/;
// A macro can multiply a formula's size without limit.
const DEFINES_MACRO = /\\(?:[gex]?def|(?:future)?let|(?:new|renew|provide)command)(?![a-zA-Z])/;
// While Markdown is parsed, a formula's number stands for it, between two private-use characters.
const PLACEHOLDER = /\uE000(\d+)\uE001/;

const loading = new Map();

function loadLibrary(name) {
  const load = async () => {
    document.head.append(element(name.endsWith(".css") ? "style" : "script", "", await unpack(byId(name)).text()));
  };
  if (!loading.has(name)) loading.set(name, load());
  return loading.get(name);
}

async function loadFormulas(texts) {
  if (texts.some((text) => MAY_HOLD_FORMULA.test(text ?? ""))) await Promise.all(["katex.js", "katex.css"].map(loadLibrary));
}

let markdown;

async function loadRendering(texts) {
  await Promise.all([loadLibrary("markdown-it.js"), loadFormulas(texts)]);
  if (markdown) return;
  markdown = markdownit({ html: false }).disable(["link", "image", "autolink", "reference", "code", "lheading"]);
  // CommonMark finds no bold in "**注意：**内容", and finds italics in "2*3*4". Models mean the opposite.
  markdown.inline.State = class extends markdown.inline.State {
    scanDelims(start, canSplitWord) {
      const run = super.scanDelims(start, canSplitWord);
      if (this.src[start] !== "*") return run;
      const before = this.src[start - 1] ?? " ", after = this.src[start + run.length] ?? " ";
      if (run.length === 1) return { ...run, can_open: run.can_open && /\s/.test(before) };
      const isPower = /[\w)]/.test(before) && /[\w(]/.test(after);
      return { ...run, can_open: !isPower && /\S/.test(after), can_close: !isPower && /\S/.test(before) };
    }
  };
}

function formula({ source, tex, isDisplay }) {
  if (tex.length > LONGEST_FORMULA || DEFINES_MACRO.test(tex)) return source;
  const holder = element("span", isDisplay ? "formula display" : "formula");
  try {
    katex.render(tex, holder, { displayMode: isDisplay, trust: false, strict: "ignore", maxSize: 10 });
  } catch {
    return source;
  }
  return holder;
}

function withoutFormulas(text) {
  const formulas = [];
  const rest = text.replace(/[\uE000\uE001]/g, "\uFFFD").replace(FORMULA, (source, ...others) => {
    const { display, bracketed, environment, enclosed, inline, bare } = others.at(-1);
    const block = display ?? bracketed ?? environment;
    const tex = block ?? enclosed ?? inline ?? bare;
    return tex ? `\uE000${formulas.push({ source, tex, isDisplay: Boolean(block) }) - 1}\uE001` : source;
  });
  // Odd pieces are the numbers. A text can spell a placeholder with entities, so one may stand for nothing.
  const restored = (piece, ofText, ofFormula) => piece.split(PLACEHOLDER)
    .map((each, at) => (at % 2 && formulas[each] ? ofFormula(formulas[each]) : ofText(each)));
  return { rest, restored };
}

// One line, with its formulas and no Markdown.
function mathsLine(text, length = LONGEST_FORMULA) {
  const { rest, restored } = withoutFormulas(text.slice(0, LONGEST_FORMULA));
  const start = rest.slice(0, length).replace(/\uE000\d*$/, "");
  return restored(start, String, (each) => formula({ ...each, isDisplay: false }));
}

function richText(text, shared) {
  if (text.length > LONGEST_TEXT) return sourceText(text, shared);
  const { rest, restored } = withoutFormulas(text);
  const open = [element("div", "text rich")];
  const add = (token) => {
    const parent = open.at(-1);
    if (token.hidden) return;
    if (token.children) token.children.forEach(add);
    else if (token.nesting > 0) {
      open.push(parent.appendChild(element(token.tag)));
      if (token.attrGet("start")) open.at(-1).start = Number(token.attrGet("start"));
      if (token.type === "list_item_open" && token.info) open.at(-1).value = Number(token.info);
    } else if (token.nesting < 0) open.pop();
    else if (token.tag === "code") {
      parent.append(element(token.block ? "pre" : "code", "", restored(token.content, String, (each) => each.source).join("")));
    } else if (token.tag) parent.append(element(token.tag));
    else parent.append(...restored(token.content, (piece) => highlighted(piece, shared), formula));
  };
  markdown.parse(rest, {}).forEach(add);
  return open[0];
}

const sourceText = (text, shared) => element("div", "text source", highlighted(text, shared));

