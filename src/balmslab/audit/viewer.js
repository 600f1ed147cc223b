(() => {
  "use strict";
  const root = document.getElementById("viewer");
  const find = (selector) => root.querySelector(selector);
  const entries = JSON.parse(find("script[type='application/json']").textContent);
  const [system, fault] = [find("[name=system]"), find("[name=fault]")];
  const ANY = "any fault";
  const [WIDTH, HEIGHT, LEFT] = [460, 78, 46];
  let position = 0;
  let shown; // the entry
  let kept = null; // the claims that were clicked

  // Text only ever enters the page as text nodes.
  function make(tag, attributes, ...children) {
    const drawn = ["svg", "path", "circle", "rect", "text", "title"].includes(tag);
    const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  const tone = (claim) => ({ supported: "true", unverifiable: "unsure" })[claim.verdict] ?? "false";

  const name = (claim) => (claim.verdict === "unverifiable" ? "unread" : claim.verdict.replaceAll("_", " "));

  const reason = (claim) => `: ${claim.reason}${claim.counted ? "" : " (counted with an earlier claim)"}`;

  function chart(entry, channel, claims) {
    const days = entry.dates.length;
    const width = (WIDTH - LEFT) / days;
    const known = channel.values.filter((value) => value !== null);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    const x = (day) => LEFT + (day - 0.5) * width;
    const y = (value) => HEIGHT - 8 - (high > low ? (value - low) / (high - low) : 0.5) * (HEIGHT - 32);
    const svg = make("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": channel.label, "data-channel": channel.name });
    const faultsLast = [...claims].sort((a, b) => (tone(a) === "false") - (tone(b) === "false"));
    for (const claim of faultsLast.filter((each) => each.about.includes(channel.name))) {
      if (claims.length > 1 && (claim.days.length === days || tone(claim) === "unsure")) continue; // only when pointed at
      for (const day of claim.days) {
        const box = { x: x(day) - width / 2, y: 17, width, height: HEIGHT - 19 };
        svg.append(make("rect", { ...box, class: tone(claim), "data-day": day }));
      }
    }
    const moves = channel.values.map((value, i) =>
      value === null ? "" : `${i && channel.values[i - 1] !== null ? "L" : "M"}${x(i + 1)},${y(value)}`);
    svg.append(make("path", { d: moves.join("") }));
    channel.values.forEach((value, i) => {
      if (value === null) return;
      const title = make("title", {}, `Day ${i + 1}, ${entry.dates[i]}: ${value}`);
      svg.append(make("circle", { cx: x(i + 1), cy: y(value), r: Math.min(3, width / 2) }, title));
    });
    const unit = ["", "count", channel.label.toLowerCase()].includes(channel.unit ?? "") ? "" : ` (${channel.unit})`;
    svg.append(make("text", { x: LEFT, y: 12 }, channel.label + unit));
    for (const value of known.length ? new Set([low, high]) : []) {
      svg.append(make("text", { x: LEFT - 5, y: y(value) + 4, "text-anchor": "end" }, value));
    }
    return svg;
  }

  function dayAxis(days) {
    const svg = make("svg", { viewBox: `0 0 ${WIDTH} 16` }, make("text", { x: LEFT - 5, y: 12, "text-anchor": "end" }, "day"));
    for (let day = days; day > 0; day -= Math.ceil(days / 15)) {
      svg.append(make("text", { x: LEFT + ((day - 0.5) * (WIDTH - LEFT)) / days, y: 12, "text-anchor": "middle" }, day));
    }
    return svg;
  }

  function drawCharts(entry, claims) {
    const cited = (channel) => entry.claims.some((claim) => claim.about.includes(channel.name));
    const channels = [...entry.channels].sort((a, b) => cited(b) - cited(a));
    find(".charts").replaceChildren(dayAxis(entry.dates.length), ...channels.map((each) => chart(entry, each, claims)));
  }

  const claimsOf = new WeakMap();

  function keep(claims) {
    kept = claims;
    for (const node of root.querySelectorAll("[role=button]")) {
      node.setAttribute("aria-pressed", Boolean(kept?.some((claim) => claimsOf.get(node).includes(claim))));
    }
    drawCharts(shown, kept ?? shown.claims);
  }

  // Pointing at a claim, or tabbing to it, marks its days alone. A click keeps them marked, and a second lets go.
  function linked(node, entry, claims) {
    const toggle = () => keep(kept?.length === claims.length && claims.every((claim) => kept.includes(claim)) ? null : claims);
    claimsOf.set(node, claims);
    node.setAttribute("role", "button");
    node.tabIndex = 0;
    for (const event of ["mouseenter", "focus"]) node.addEventListener(event, () => drawCharts(entry, claims));
    for (const event of ["mouseleave", "blur"]) node.addEventListener(event, () => drawCharts(shown, kept ?? shown.claims));
    node.addEventListener("click", toggle);
    node.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      toggle();
    });
    return node;
  }

  function rationale(entry) {
    const letters = Array.from(entry.text); // offsets count code points
    const cuts = [...new Set([0, letters.length, ...entry.claims.flatMap((c) => [c.start, c.end])])].sort((a, b) => a - b);
    return cuts.slice(1).map((end, i) => {
      const words = letters.slice(cuts[i], end).join("");
      const here = entry.claims.filter((claim) => claim.start <= cuts[i] && end <= claim.end);
      if (!here.length) return words;
      // The narrowest finding colours the words, so that an unread figure shows inside a confirmed comparison.
      const size = (claim) => claim.end - claim.start;
      const narrowest = here.filter((claim) => tone(claim) === "false" || size(claim) === Math.min(...here.map(size)));
      const worst = ["false", "true", "unsure"].find((each) => narrowest.some((claim) => tone(claim) === each));
      const attributes = { class: worst, title: here.map((claim) => claim.reason).join("\n") };
      return linked(make("mark", attributes, words), entry, here);
    });
  }

  function show() {
    const matching = entries.filter((entry) =>
      (!system.value || entry.system === system.value) &&
      (!fault.value || (fault.value === ANY ? entry.faults.length : entry.faults.includes(fault.value))));
    position = (position + matching.length) % matching.length || 0;
    const entry = matching[position];
    find("[name=position]").value = entry ? `${position + 1} of ${matching.length}` : "No case matches.";
    find(".panes").style.display = entry ? "" : "none";
    if (!entry) return;
    [shown, kept] = [entry, null];
    find("h4").textContent = [entry.system, entry.title].filter(Boolean).join(" on ");
    find(".rationale").replaceChildren(...rationale(entry));
    find(".verdicts").replaceChildren(...entry.claims.map((claim) =>
      make("li", { class: tone(claim) }, linked(make("span", {}, make("b", {}, name(claim)), reason(claim)), entry, [claim]))));
    find(".steps").replaceChildren(...entry.steps.map((step) => make("pre", {}, step)));
    keep(null);
  }

  function offer(select, values) {
    select.append(new Option("all", ""), ...[...new Set(values)].filter(Boolean).map((value) => new Option(value, value)));
    select.addEventListener("change", () => { position = 0; show(); });
  }

  offer(system, entries.map((entry) => entry.system));
  offer(fault, [ANY, ...entries.flatMap((entry) => entry.faults).sort()]);
  const move = (step) => { position += step; show(); };
  find("[name=previous]").addEventListener("click", () => move(-1));
  find("[name=next]").addEventListener("click", () => move(1));
  root.addEventListener("keydown", (event) => {
    if (event.target.tagName === "SELECT" || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape" && shown) keep(null);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    // The claim that has the focus is about to go, and the keys would go dead with it.
    if (find(".panes").contains(event.target)) find(".panes").focus({ preventScroll: true });
    move(step);
  });
  root.classList.remove("waiting");
  show();
})();
