/* Uses a report as a reader would, and replaces its body by "passed" or by the first fault.
 * test_report.c and test_campaign.c hold the inputs, and append this script to the pages. */
/* exported runChecks */

/** @param {string} selector */
function all(selector) {
  return /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {string} selector @param {string} part */
function expectText(selector, part) {
  const text = all(selector).map((element) => element.textContent).join("|");
  if (!text.includes(part)) {
    throw new Error(`${selector} lacks "${part}" in "${text.slice(0, 300)}"`);
  }
}

/** @param {string} selector @param {number} least */
function expectCount(selector, least, most = least) {
  const count = all(selector).length;
  if (count < least || count > most) {
    throw new Error(`${count} of ${selector}`);
  }
}

/** @param {string} key */
function press(key) {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

/** @param {string} selector @param {string} value */
function enter(selector, value) {
  all(selector)[0].value = value;
  all(selector)[0].dispatchEvent(new Event("input"));
}

function checkRing() {
  expectText(".verdict", "satisfied|violated|satisfied");
  expectText("#position", "Step 0 of 10000");
  expectCount("figure .current", 51);
  expectCount("img", 0);
  expectText("figcaption .note", "<img src=x>");

  all("#next")[0].click();
  press("ArrowRight");
  expectText("#step", "Wait 1, then P(1): on → on, P(2): on → on on pass[2]");
  expectText("figure.moving b", "P(1)|P(2)");
  expectCount(".taken", 2);
  expectText(".changed td", "count|12|x|10");

  enter("#slider", "7025");
  press("ArrowLeft");
  expectText("#position", "Step 7024 of 10000, at time 7024");
  expectText("#values td", "y|7024");
  expectText("#chart-view .now .label", "pass[24]");
  expectCount("#chart-view *", 50, 600);

  enter("#process-filter", "P(23), p(24)");
  expectCount("figure", 2);
  expectCount("#chart-view .lifeline", 2);

  press("End");
  expectText("#ending[open].reached", "no action is possible");
  expectText("#explanation", "P(49)");

  all("#results button")[0].click();
  all("#last")[0].click();
  expectText("#values td", "x|1/2|y|3/2");
}

function checkLasso() {
  expectText("#ending", "repeat for ever");
  expectCount("#chart-view .looping", 1);
  press("End");
  press("ArrowRight");
  expectCount("#last:enabled", 1);
  expectCount("#first:enabled", 1);
}

function checkCampaign() {
  expectText("#facts", "4 passed, 3 failed, 0 unfinished");
  expectCount("img", 0);
  expectText(".failure[open] pre", "P(1): waiting → cs");
  expectText(".failure summary", "<img src=x>.xta");
  expectText("#rows tr:nth-child(-n+4) .verdict", "violated|violated|violated|satisfied");
  expectText("#change-list td", "verdict: satisfied → violated");
  expectText("#change-list td", "N=10 · explore|new");
  expectText("#change-list td", "N=5 · explore|removed");
  expectText("figcaption", "Time against N|Memory against N");
  expectCount(".sweep circle", 2 * 7);

  enter("#filter", "EXPLORE");
  expectCount("#failures:not([hidden])", 0);
  expectCount(".sweep polyline", 2);
  all("th button")[1].click();
  all("th button")[1].click();
  expectText("#rows td:nth-child(2)", "N=10|N=3|N=2|N=1");
  all("th button")[4].click();
  expectText("#rows .note", "4 discrete states|18 discrete states|65 discrete states");

  enter("#filter", "explore n=1");
  expectCount("#rows tr", 1);
}

function checkScans() {
  expectText(".failure[open] pre", "scan 1 at 0 ms: n = 1\nscan 2 at 10 ms: n = 2");
}

/** @param {"ring" | "lasso" | "campaign" | "scans"} scenario */
function runChecks(scenario) {
  let outcome = "passed";
  try {
    const own = { ring: checkRing, lasso: checkLasso, campaign: checkCampaign, scans: checkScans };
    own[scenario]();
  } catch (fault) {
    outcome = `${fault}`;
  }
  const body = document.createElement("body");
  body.textContent = outcome;
  document.documentElement.replaceChildren(body);
}
