// The view lives in the address, as in #questions?subject=…&open=…, so that Back, reload and links work.

function readAddress(hash = location.hash) {
  const [, section, query] = hash.match(/^#?([^?]*)\??(.*)$/);
  return { section, view: new URLSearchParams(query) };
}

function writeAddress(section, view, { replace = false } = {}) {
  const hash = `#${section}${view.size ? `?${view}` : ""}`;
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
}

